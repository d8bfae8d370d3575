"""People's labels, from a file or a workspace. What nobody has checked is only context."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

from dialact.core.conversation import Conversation, Segment
from dialact.core.errors import DialactError, warn
from dialact.core.extra import NO_EXTRA, Extra, is_true
from dialact.core.tagsets import UNCHECKED
from dialact.core.words import Word
from dialact.formats.rows import RowError, typed
from dialact.formats.source import Options
from dialact.formats.transcript import (
    Transcript,
    check_labelled,
    in_file,
    open_transcript,
)
from dialact.review.results import Results
from dialact.review.schema import workspace_at
from dialact.review.store import Store

_MARKS = NO_EXTRA, Extra({"checked": True})


def _truth(value: object) -> object:
    return typed("checked", str(value or ""))


def only(conversation: Conversation, wanted: Callable[[Segment], object]) -> Conversation:
    """The conversation with the act `UNCHECKED` on all other segments."""
    segments = (
        s if wanted(s) else Segment(s.words, UNCHECKED, resumed=s.resumed) for s in conversation
    )
    return replace(conversation, segments=tuple(segments))


def only_checked(conversation: Conversation) -> Conversation:
    return only(conversation, lambda segment: segment.checked)


def has_labels(conversations: Iterable[Conversation]) -> bool:
    return any(s.act != UNCHECKED for conversation in conversations for s in conversation)


def says_what_is_checked(transcript: Transcript) -> bool:
    return any("checked" in row.extra for row in transcript.rows)


def read_labels(path: Path | str, reading: Options | None) -> list[Conversation]:
    """For training, where a row without an act is context."""
    return list(each_labelled(path, reading, partly=True))


def each_labelled(
    path: Path | str, reading: Options | None, partly: bool = False, lean: bool = False
) -> Iterator[Conversation]:
    """A workspace's or a file's checked acts, or all the acts of a file that does not say.

    There, every word needs an act unless it may be `partly` labelled.
    """
    if file := workspace_at(Path(path)):
        with Store(file) as store, store.snapshot() as snapshot:
            results = Results(snapshot)
            for doubt in results.doubts():
                warn(doubt)
            yield from map(only_checked, results)
        return
    transcript = open_transcript(path, reading, lean=lean)
    if says_what_is_checked(transcript):
        _check_marks(transcript)
        yield from map(only_checked, transcript.drain())
    elif partly and transcript.acts:
        yield from (only(talk, lambda segment: segment.act) for talk in transcript.drain())
    else:
        check_labelled(transcript)
        yield from transcript.drain()


def for_scoring(conversations: Iterable[Conversation]) -> list[Conversation]:
    """Without times and columns, and with one object for each word, which takes little memory."""
    shared = cache(Word)

    def bare(s: Segment) -> Segment:
        words = tuple(shared(word.text, word.speaker) for word in s.words)
        return Segment(words, s.act, None, s.confidence, s.resumed, None, _MARKS[s.checked])

    return [replace(c, segments=tuple(map(bare, c))) for c in conversations]


def read_reference(path: str, reading: Options | None, field: str = "") -> list[Conversation]:
    """With `field`, only the segments in which that is true are labels. There must be some."""
    found = each_labelled(path, reading, lean=True)
    if field:
        found = (only(c, lambda segment: is_true(segment.extra.get(field))) for c in found)
    if has_labels(references := for_scoring(found)):
        return references
    if not field:
        raise DialactError(f'{path} has no record with "checked": true, so nothing can be scored')
    raise DialactError(
        f'{path} has no record with "{field}": true. Check some with `dialact review`'
        + (" in random order." if field == "checked_sample" else ".")
    )


def _check_marks(transcript: Transcript) -> None:
    with in_file(transcript.name):
        for row in transcript.rows:
            if not isinstance(_truth(value := row.extra.get("checked")), bool):
                raise RowError(
                    row.line,
                    f'"checked" is {value!r:.40}, but must be true or false. If it does not say '
                    "whether a person checked the act, rename it.",
                )
    checked = [row for row in transcript.rows if _truth(row.extra.get("checked"))]
    check_labelled(replace(transcript, rows=checked))
