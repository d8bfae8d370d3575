"""Acts on a file's own rows, which need not be its segments, and how they are spelled there.

A row that is one segment has just its act: `qy`. Otherwise brackets give each part's number of
words and how it joins what went before: `sd (2, continued) | qy (5)`. Where people have
checked only some acts, the others say so: `qy (unchecked)`.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from dialact.core.conversation import Conversation, Segment
from dialact.core.extra import Extra
from dialact.core.words import count_words, squeezed
from dialact.formats.rows import Part, Row

SEPARATOR = " | "

_PART = re.compile(r"(.+) \((?=\w)(\d{1,9})?(?:, )?(resumed|continued)?(?:, )?(unchecked)?\)")


class Placed(NamedTuple):
    """A row after tagging: its parts, and the segment that each belongs to."""

    row: Row
    parts: list[Part]
    segments: list[Segment]
    tagset: str | None = None
    model: str | None = None

    @property
    def acts(self) -> str:
        return SEPARATOR.join(spell(part, counted=len(self.parts) > 1) for part in self.parts)

    @property
    def plain_acts(self) -> str:
        """For a table, in which `checked` is a column of its own."""
        return self._replace(parts=[part._replace(checked=None) for part in self.parts]).acts

    @property
    def names(self) -> str:
        return SEPARATOR.join(segment.act_name or "" for segment in self.segments)

    @property
    def groups(self) -> str:
        groups = [segment.act_group or "" for segment in self.segments]
        return SEPARATOR.join(groups) if any(groups) else ""


def place(rows: Iterable[Row], tagged: Conversation) -> Iterator[Placed]:
    """Lay a tagged conversation's segments over the rows that its words came from."""
    following = iter(tagged)
    left = 0
    for row in rows:
        placed = Placed(row, [], [], tagged.stated_tagset, tagged.model)
        wanted = count_words(row.text)
        while wanted:
            continued = left > 0
            if not continued:
                segment = next(following)
                left = len(segment.words)
            size = min(left, wanted)
            resumed = segment.resumed and not continued
            placed.parts.append(Part(size, segment.act, resumed, continued, checked(segment)))
            placed.segments.append(segment)
            left, wanted = left - size, wanted - size
        yield placed


def checked(segment: Segment) -> bool | None:
    return segment.checked if "checked" in segment.extra else None


def with_checked_marks(rows: list[Row]) -> list[Row]:
    """Where some acts say that they are unchecked, the others are checked."""
    if not any(part.checked is False for row in rows for part in row.parts):
        return rows

    def marked(row: Row) -> Row:
        if "checked" in row.extra and all(part.checked is None for part in row.parts):
            return row
        parts = tuple(p._replace(checked=bool(p.act) and p.checked is not False) for p in row.parts)
        some = bool(row.act) or any(part.checked for part in parts)
        return row._replace(parts=parts, extra=Extra({**row.extra, "checked": some}))

    return list(map(marked, rows))


def spell(part: Part, counted: bool = False) -> str:
    notes = [str(part.size)] * counted + ["resumed"] * part.resumed + ["continued"] * part.continued
    notes += ["unchecked"] * (part.checked is False)
    return f"{part.act} ({', '.join(notes)})" if notes else part.act or ""


def parse(label: str, size: int) -> Sequence[Part]:
    """The parts that a label gives a row of `size` words. Any other text is one act."""
    matches = [_PART.fullmatch(piece.strip()) for piece in label.split(SEPARATOR)]
    parts = [
        Part(int(match[2] or size), match[1], *joins, False if match[4] else None)
        for match in matches
        if match and bool(match[2]) == (len(matches) > 1)
        for joins in [(match[3] == "resumed", match[3] == "continued")]
    ]
    return parts if len(parts) == len(matches) else [Part(size, label)]


def with_label(row: Row, label: str | None) -> Row:
    """The row with the acts that `label` spells, if they still fit its words."""
    if not (label := squeezed(label or "")):
        return row
    parts = parse(label, size := count_words(row.text))
    if parts == [Part(size, label)]:
        return row._replace(act=label)
    if size != sum(part.size for part in parts) == len(spaced := row.text.split()):
        counts = map(count_words, spaced)  # the label counts what lies between spaces
        parts = [part._replace(size=sum(islice(counts, part.size))) for part in parts]
    if sum(part.size for part in parts) != size or not all(part.size for part in parts):
        doubt = f"the acts {label!r:.60} were left out, as {row.text!r:.40} has {size} words."
        return row._replace(act=None, doubt=doubt)
    return row._replace(act=None, parts=tuple(parts))
