"""A conversation's words as JSON can hold them, and the way back to labelled segments."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from dialact.core.conversation import Conversation, Links, Segment
from dialact.core.extra import inherited, joined
from dialact.core.tagsets import GROUPS, TagSet
from dialact.core.words import Word, gaps, has_unspaced, words_in
from dialact.review.spans import Span, index_at, most_of

_OF_THE_MODEL = "model_act", "model_confidence"


@dataclass(frozen=True)
class Text:
    words: str  # joined by spaces, or by tabs where the text has no space
    clock: list[tuple[int, float]]  # for the page: each timed row's first word and start
    rows: list[tuple[int, str, dict[str, Any]]]  # each row's size, speaker and other columns
    times: list[tuple[float | None, float | None, bool, bool]]  # and whether they are estimates
    rows_bind: bool
    mid_message: Sequence[int] = ()  # the rows after which a chat's message goes on
    model: str | None = None  # that gave the file its own acts

    @classmethod
    def of(cls, conversation: Conversation) -> "Text":
        words = conversation.words
        firsts = accumulate((len(row.words) for row in conversation), initial=0)
        starts = zip(firsts, (row.start for row in conversation), strict=False)
        timed = any(word.start is not None or word.end is not None for word in words)
        return cls(
            _stored(words),
            [(first, start) for first, start in starts if start is not None],
            [(len(row.words), row.speaker, dict(row.extra)) for row in conversation],
            [(w.start, w.end, w.start_estimated, w.end_estimated) for w in words if timed],
            conversation.rows_bind,
            [number for number, row in enumerate(conversation) if row.mid_message],
            conversation.model,
        )

    def row_spans(self) -> list[Span]:
        stops = accumulate(size for size, *_ in self.rows)
        both = zip(self.rows, stops, strict=True)
        return [Span(stop - size, stop, speaker) for (size, speaker, _), stop in both]

    def spoken(self, spans: Sequence[Span]) -> Iterator[tuple[Word, ...]]:
        texts = words_shown(self.words)

        def word(at: int, speaker: str) -> Word:
            times = self.times[at] if self.times else (None, None, False, False)
            return Word(texts[at].lstrip(" "), speaker, *times, texts[at][0] == " ")

        return (tuple(word(at, s.speaker) for at in range(s.start, s.stop)) for s in spans)

    def unlabelled(self, name: str) -> Conversation:
        """The rows as they were read, for a model to tag."""
        rows, going_on = enumerate(self.spoken(self.row_spans())), set(self.mid_message)
        segments = tuple(Segment(words, mid_message=at in going_on) for at, words in rows)
        return Conversation(name, segments, self.rows_bind)


def _stored(words: Sequence[Word]) -> str:
    if not has_unspaced(text := " ".join(word.text for word in words)):
        return text
    between = zip(words, [*(gap or "\t" for gap in gaps(words)), ""], strict=True)
    return "".join(word.text + gap for word, gap in between)


def words_shown(stored: str) -> list[str]:
    """Each after its space, if it has one."""
    return re.findall(r" ?[^ \t]+", stored)


def labelled(
    name: str,
    text: Text,
    spans: Sequence[Span],
    proposed: Sequence[Span],
    tagset: TagSet,
    in_sample: Callable[[Span], bool] | None = None,
    model: str | None = None,
) -> Conversation:
    """The segments with their rows' columns, and the fields that say who chose each act.

    `proposed` is what the coders started from. `in_sample` knows the random sample.
    `model` proposed whatever acts the file did not bring.
    """
    rows, names, groups = text.row_spans(), tagset.names, tagset.groups
    extras = [extra for *_, extra in text.rows]
    kept = list(map(inherited, extras))
    linked = any("responds_to" in extra for extra in extras)
    ends = {row.stop for row in rows} - {rows[at].stop for at in text.mid_message}
    segments: list[Segment] = []
    unspaced = has_unspaced(text.words)
    for span, words in zip(spans, text.spoken(spans), strict=True):
        first, last = index_at(rows, span.start), index_at(rows, span.stop - 1)
        extra = {**joined(kept[first : last + 1]), "checked": span.checked}
        if span.checked:
            extra |= _provenance(span, most_of(span, proposed), extras[first])
            if in_sample:
                extra["checked_sample"] = in_sample(span)
        links = None
        if linked:  # it counts segments, so cuts and joins move it
            to = extras[first].get("responds_to") if rows[first].start == span.start else None
            known = type(to) is int and 0 <= to < len(rows)
            at = index_at(spans, rows[to or 0].start) if known else None
            links = Links(None if at == len(segments) else at)
        act = span.act or ""
        group = groups.get(act) if groups.get(act) in GROUPS else None
        label = span.act, names.get(act), span.confidence, span.resumed, group
        mid = text.rows_bind and span.stop not in ends
        if unspaced:  # a workspace of version 1 has what lies between spaces as one word
            words = tuple(word for entry in words for word in words_in(entry))
        segments.append(Segment(words, *label, extra, links, mid))
    model = model if any(span.guesses for span in proposed) else text.model
    return Conversation(name, tuple(segments), text.rows_bind, tagset.name, model)


def _provenance(span: Span, proposed: Span, row: dict[str, Any]) -> dict[str, Any]:
    """Who checked an act and what the model had said, which an earlier download may tell."""
    fields = {key: row[key] for key in (*_OF_THE_MODEL, "proposed_act") if key in row}
    if proposed.by is None and proposed.act:
        fields = dict(zip(_OF_THE_MODEL, (proposed.act, proposed.confidence), strict=True))
    elif proposed.act and not proposed.checked and not fields:  # a copy gives no confidence
        fields = {"proposed_act": proposed.act}
    coder = row.get("checked_by") if span == proposed else span.by
    return {"checked_by": coder} | fields if coder else fields
