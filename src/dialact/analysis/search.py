"""Finds segments by act, group, speaker, text, or as unanswered or a follow-up."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from dialact.analysis.acts import Act
from dialact.analysis.analysed import Analysed, linking
from dialact.analysis.columns import Columns
from dialact.analysis.countable import without_copies
from dialact.analysis.links import FollowUp
from dialact.analysis.tables import Table
from dialact.core.conversation import Conversation, Links, Segment
from dialact.core.errors import DialactError, warn
from dialact.core.extra import as_text
from dialact.core.record import FIELDS, KNOWN
from dialact.core.tagsets import GROUPS
from dialact.core.words import join_texts, squeezed
from dialact.formats.speakers import fits

_APOSTROPHES = str.maketrans("\u2019", "'")
_COLUMNS = (
    *("file", "conversation", "index", *FIELDS, *Links._fields[:5], "response", "before", "after"),
    *Links._fields[5:],
)


@dataclass(frozen=True)
class Query:
    """A segment must meet every part that is given, and one of the values of each."""

    acts: Sequence[str] = ()  # tags or names
    groups: Sequence[str] = ()
    speakers: Sequence[str] = ()
    text: str | re.Pattern[str] | None = None
    unanswered: bool = False
    follow_ups: bool = False

    def __post_init__(self) -> None:
        if unknown := [group for group in self.groups if group not in GROUPS]:
            raise DialactError(f"unknown group {unknown[0]!r}. Choose from {', '.join(GROUPS)}.")

    def matches(self, item: Analysed, act: Act) -> bool:
        return (
            self.describes(item, act)
            and (not self.unanswered or act.index in item.links.unanswered)
            and (not self.follow_ups or act.index in item.links.follow_ups)
        )

    def describes(self, item: Analysed, act: Act) -> bool:
        """By all that needs no links."""
        segment = act.segment
        return (
            (not self.acts or any(_is_called(segment, name) for name in self.acts))
            and (not self.groups or segment.act_group in self.groups)
            and (not self.speakers or any(_is_named(act.speaker, own) for own in self.speakers))
            and (self.text is None or _has(self.text, _text(item, act)))
        )


def _plain(text: str) -> str:
    return squeezed(text.casefold().translate(_APOSTROPHES))


def _is_named(speaker: str, pattern: str) -> bool:
    return fits(_plain(speaker), _plain(pattern))


def _is_called(segment: Segment, name: str) -> bool:
    return name == segment.act or name.casefold() == (segment.act_name or "").casefold()


def _text(item: Analysed, act: Act) -> str:
    return join_texts(item.conversation[piece].text for piece in act.pieces)


def _has(wanted: str | re.Pattern[str], text: str) -> bool:
    return _plain(wanted) in _plain(text) if isinstance(wanted, str) else bool(wanted.search(text))


@dataclass(frozen=True)
class Match:
    """A matching segment, with only as much of its conversation as is shown."""

    file: str
    conversation: Conversation  # without its segments
    index: int
    passage: dict[int, Segment]  # it and its context
    links: Links
    response: str | None
    follow_up: FollowUp | None

    def record(self) -> dict[str, object]:
        """As its file holds it, except that any links there are brought up to date."""
        own = self.passage[self.index]
        own = replace(own, links=self.links) if own.links else own
        [record] = replace(self.conversation, segments=(own,)).records()
        return record

    def findings(self, query: Query) -> dict[str, object]:
        """What a list of unanswered questions or of follow-ups says beside the record."""
        found: dict[str, object] = {}
        if query.unanswered:
            found["unanswered_confidence"] = self.links.unanswered_confidence
        if query.follow_ups:
            confidence, when = self.follow_up or (None, None)
            found |= {"response": self.response, "response_stance": self.links.response_stance}
            found |= {"when": when, "follow_up_confidence": confidence}
        return found

    def record_with(self, added: dict[str, object]) -> dict[str, object]:
        """A column of the user's that has such a name is kept under another."""
        record = self.record()
        theirs = (key for key in added if key in record and key not in Links._fields)
        return record | {f"input_{key}": record[key] for key in theirs} | added


def search(
    items: Iterable[Analysed], query: Query, columns: Columns, context: int
) -> Iterator[Match]:
    """All pieces of an interrupted act match together. It warns of names that are nowhere."""
    acts: dict[str | None, Segment] = {}
    speakers: dict[str, None] = {}
    tags: dict[str, set[str]] = {}  # that play each role
    monologues = []

    def may_match(item: Analysed) -> bool:
        return any(query.describes(item, act) for act in item.with_notes)

    for item in linking(without_copies(items), may_match):
        if query.groups or query.unanswered or query.follow_ups:
            item.need_groups()
        if query.unanswered and item.is_monologue:
            monologues.append(item.place)
        acts |= {segment.act: segment for segment in item.conversation}
        speakers |= dict.fromkeys(segment.speaker for segment in item.conversation)
        for act in item.acts if query.acts else ():
            tags.setdefault(act.role.name, set()).add(act.segment.act or "")
        chosen = columns.chosen(item)
        matching = (
            act for act in item.with_notes if chosen[act.index] and query.matches(item, act)
        )
        for index in sorted(piece for act in matching for piece in act.pieces):
            near = range(max(0, index - context), min(len(chosen), index + max(0, context) + 1))
            passage = {at: item.conversation[at] for at in (*near, index)}
            response = item.links.responses.get(index)
            said = _text(item, response) if response else None
            about = replace(item.conversation, segments=())
            links = item.links.of(index), said, item.links.follow_ups.get(index)
            yield Match(item.file, about, index, passage, *links)
    columns.finish()
    if monologues:
        warn(
            f"{len(monologues):,} of the conversations have one speaker, so nothing in them counts "
            f"as unanswered. See {monologues[0]}."
        )
    for name in query.acts:
        if not any(_is_called(segment, name) for segment in acts.values()):
            hint = f" To find a group, give --group {name}." * (name in GROUPS)
            if not hint and (alike := tags.get(name.upper())):
                hint = f" For that kind, give --act {' --act '.join(sorted(alike))}."
            used = ", ".join(sorted(map(str, acts)))
            warn(f"no segment has the act {name!r}. The inputs have {used:.400}.{hint}")
    for name in query.speakers:
        if not any(_is_named(speaker, name) for speaker in speakers):
            warn(f"nobody is called {name!r}. The speakers are {', '.join(speakers):.300}.")


def as_table(found: Iterable[Match], query: Query) -> Table:
    """Each match with its links, its context and its kept columns."""
    records = []
    for match in found:
        added = {
            "file": match.file,
            "index": match.index,
            "response": match.response,
            "before": _said([s for at, s in match.passage.items() if at < match.index]),
            "after": _said([s for at, s in match.passage.items() if at > match.index]),
        }
        records.append(match.record_with(added | match.links._asdict() | match.findings(query)))
    own = [*_COLUMNS, *("when", "follow_up_confidence") * query.follow_ups]
    header = list(dict.fromkeys((*own, *(key for record in records for key in record))))
    header.sort(key=KNOWN.__contains__)
    return Table(header, [[_cell(record.get(name)) for name in header] for record in records])


def _said(segments: Sequence[Segment]) -> str:
    return " / ".join(f"{s.speaker}: {s.text}" if s.speaker else s.text for s in segments)


def _cell(value: object) -> object:
    return as_text(value) if isinstance(value, list | dict) else value
