"""The row that every reader yields, its checks, and rows gathered into conversations."""

import math
import re
import sys
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from dialact.core.conversation import Conversation, Links, Segment
from dialact.core.errors import DialactError
from dialact.core.extra import JOINER, NO_EXTRA, Extra, joined
from dialact.core.record import ESTIMATES, FIELDS
from dialact.core.spelling import commonest, is_word
from dialact.core.tagsets import GROUPS, identified
from dialact.core.words import Word, spaced_as, split_words, squeezed

UNKNOWN = "Unknown"  # the speaker of words that a file gives to none of its speakers

_CLOCK = re.compile(r"(?:(\d{1,6}):)?(\d{1,6}):(\d\d(?:\.\d+)?)")
_INVISIBLE = re.compile("[\u200b\u200e\u200f\u202a-\u202c\u2066-\u2069\ufeff]")
_TIME = "seconds (12.5) or a time (0:00:12.5)"
_MISSING = ("", "na", "n/a", "nan", "null")  # as R, pandas and databases write an empty cell
_TRUTH = {
    **dict.fromkeys(("true", "yes", "1", "1.0"), True),
    **dict.fromkeys(("false", "no", "0", "0.0", *_MISSING), False),
}
# The other columns that dialact itself writes.
_LINK_TYPES = int, bool, int, str, float, str, float
TYPED = {"checked": bool} | dict(zip(Links._fields, _LINK_TYPES, strict=True))


class Part(NamedTuple):
    """Some of a row's words and their act. If `continued`, the segment began in the row before."""

    size: int
    act: str | None
    resumed: bool = False
    continued: bool = False
    checked: bool | None = None  # where the file says whether a person chose the act
    name: str | None = None
    group: str | None = None
    confidence: float | None = None


class Row(NamedTuple):
    """A record, cue or annotation. Rows are far smaller than words, so a whole file's are kept."""

    line: int  # 0 in a format without lines
    conversation: str
    speaker: str
    text: str
    act: str | None = None
    act_name: str | None = None
    confidence: float | None = None
    start: float | None = None
    end: float | None = None
    resumed: bool = False
    doubt: str | None = None  # a warning, where the file may have meant something else
    timed: tuple[Word, ...] = ()  # its words, where they have times of their own
    parts: tuple[Part, ...] = ()  # in place of `act`, where the row is not one whole segment
    ref: int = 0  # where the reader's own writer finds the row again
    file: int = 0  # among files that were merged
    act_group: str | None = None
    extra: Mapping[str, Any] = NO_EXTRA  # its other columns or keys
    estimates: str = ""  # which times of its first words are, in the letters of `ESTIMATES`
    tagset: str | None = None
    model: str | None = None
    ends_message: bool | None = None  # where a record says that it is from a chat

    def words(self) -> tuple[Word, ...]:
        if not (words := spaced_as(self.text, self.timed)):
            words = split_words(self.text, self.speaker, self.start, self.end)
        if words and words[0].speaker != self.speaker:
            words = tuple(replace(word, speaker=self.speaker) for word in words)
        if not self.estimates:
            return words
        return (*map(_marked, words, self.estimates), *words[len(self.estimates) :])

    def with_words(self, words: Iterable[Word]) -> "Row":
        """With these timed words, which spell its text."""
        timed = tuple(words)
        return self._replace(timed=timed, start=timed[0].start, end=timed[-1].end)

    def without_times(self) -> "Row":
        return self._replace(start=None, end=None, timed=(), estimates="")


def _marked(w: Word, letter: str) -> Word:
    start, end = ESTIMATES[letter]
    start = w.start_estimated or (start and w.start is not None)
    end = w.end_estimated or (end and w.end is not None)
    return Word(w.text, w.speaker, w.start, w.end, start, end, w.spaced)


class RowError(DialactError):
    """A fault on one line of a file whose name the caller will add."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line}: {problem}" if line else problem)
        self.line = line


def _text(line: int, record: Mapping[str, object], key: str) -> str:
    if type(value := record.get(key)) is str:
        return value.strip()
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        raise RowError(line, f'"{key}" must be text, not {value!r:.40}')
    return str(value).strip()


def _name(line: int, record: Mapping[str, object], key: str) -> str:
    if record.get(key) is None:
        return ""
    return sys.intern(squeezed(_text(line, record, key)))


def _number(line: int, record: Mapping[str, object], key: str, wanted: str) -> float | None:
    if (given := record.get(key)) is None or (type(given) is float and math.isfinite(given)):
        return given
    if (value := (text := _text(line, record, key)).replace(",", ".")).lower() in _MISSING:
        return None
    if ":" in value and (clock := _CLOCK.fullmatch(value)):
        hours, minutes, seconds = (float(part or 0) for part in clock.groups())
        return round(hours * 3600 + minutes * 60 + seconds, 6)
    try:
        if math.isfinite(parsed := float(value)):
            return parsed
    except ValueError:
        pass
    raise RowError(line, f'"{key}" is {text!r:.40}, but must be {wanted}, or empty')


def is_time(text: str) -> bool:
    """Whether it is a number or a clock's reading."""
    return bool(re.fullmatch(r"(?:\d+:){0,2}\d+(?:[.,]\d+)?", text.strip()))


def parse_row(line: int, record: Mapping[str, object]) -> Row:
    """Check a record from JSON or a table, and convert its fields."""
    start, end = _number(line, record, "start", _TIME), _number(line, record, "end", _TIME)
    if start and end is not None and start - end > 23 * 3600 and ":" in str(record["end"]):
        end += 24 * 3600  # it runs over midnight
    if start is not None and end is not None and end < start:
        raise RowError(line, f'"end" ({end:g}) is before "start" ({start:g}). Correct or empty one')
    resumed = _TRUTH.get(str(record.get("resumed") or "").strip().lower())
    if resumed is None:
        raise RowError(line, f'"resumed" is {record["resumed"]!r:.40}, but must be true or false')
    group, doubt = sys.intern(_name(line, record, "act_group").lower()), None
    if group not in _MISSING and group not in GROUPS:
        doubt = f"the act group {group!r:.40} was left out. The groups are {', '.join(GROUPS)}."
    return Row(
        line,
        _name(line, record, "conversation") or _name(line, record, "conversation_id"),
        _name(line, record, "speaker"),
        _text(line, record, "text"),
        _name(line, record, "act") or None,
        _name(line, record, "act_name") or None,
        _number(line, record, "confidence", "a number"),
        start,
        end,
        resumed,
        doubt,
        act_group=group if group in GROUPS else None,
    )


def kept_name(name: str) -> str:
    """The name under which another column is kept, since a record field's own is taken."""
    return f"input_{name}" if name.lower() in FIELDS else name


def other_keys(record: Mapping[str, Any], used: Collection[str]) -> Mapping[str, Any]:
    kept = [(kept_name(key), value) for key, value in record.items() if key not in used]
    return Extra(kept) if kept else NO_EXTRA


def is_missing(cell: str) -> bool:
    return cell.lower() in _MISSING


def typed(name: str, cell: str) -> object:
    """A table's cell in one of the `TYPED` columns, with the type that it has in JSON."""
    if is_missing(cell) and name != "checked":
        return None
    if (kind := TYPED[name]) is bool:
        return _TRUTH.get(cell.lower(), cell)
    if kind is int and (whole := re.fullmatch(r"([0-9]{1,9})(?:\.0)?", cell)):
        return int(whole[1])
    return float(cell) if kind is float and re.fullmatch(r"-?[0-9]{1,9}(\.[0-9]+)?", cell) else cell


def links_in(extra: Mapping[str, Any]) -> Links | None:
    """The link fields among a row's other keys, unless a column of the user's has their name."""
    if "responds_to" not in extra and "got_response" not in extra:
        return None
    links = Links(*map(extra.get, Links._fields))
    kinds = ((type(v), TYPED[name]) for name, v in links._asdict().items() if v is not None)
    return links if all(own is kind or (own, kind) == (int, float) for own, kind in kinds) else None


def in_seconds(row: Row, fields: Collection[str] = ("start", "end")) -> Row:
    """The row, of whose times these were read as milliseconds."""
    start, end = (
        time / 1000 if time and key in fields else time
        for key, time in (("start", row.start), ("end", row.end))
    )
    timed = (
        replace(w, start=w.start and w.start / 1000, end=w.end and w.end / 1000) for w in row.timed
    )
    return row._replace(start=start, end=end, timed=tuple(timed))


def renamed(rows: list[Row], names: Mapping[str, str]) -> list[Row]:
    if not names:
        return rows
    return [
        row._replace(speaker=names[row.speaker]) if row.speaker in names else row for row in rows
    ]


def tidy_names(rows: list[Row]) -> list[Row]:
    """Take out of names the marks of writing direction, which make one speaker two."""
    marked = filter(_INVISIBLE.search, {row.speaker for row in rows})
    return renamed(rows, {name: squeezed(_INVISIBLE.sub("", name)) for name in marked})


def spelled_alike(rows: list[Row]) -> list[Row]:
    """Speakers, or acts, that differ only in their capitals are one, in its commonest spelling."""
    rows = renamed(rows, commonest(row.speaker for row in rows))
    if acts := commonest(row.act for row in rows if row.act and is_word(row.act)):
        return [row._replace(act=acts.get(row.act or "", row.act)) for row in rows]
    return rows


def name_unknown(rows: list[Row]) -> list[Row]:
    """Where some rows have a speaker, give the others to `UNKNOWN`."""
    if not any(row.speaker for row in rows):
        return rows
    return [row if row.speaker else row._replace(speaker=UNKNOWN) for row in rows]


def conversation_of(name: str, rows: Sequence[Row], rows_bind: bool = False) -> Conversation:
    """A conversation whose segments are the rows or, where these are labelled, their parts."""
    rows_bind = rows_bind or any(row.ends_message is not None for row in rows)
    segments: list[Segment] = []
    going_on: dict[int, list[Segment]] = {}  # what later rows add to a segment
    for row in rows:
        words, start = row.words(), 0
        if not row.parts:
            label = row.act, row.act_name, row.confidence, row.resumed, row.act_group
            links = links_in(row.extra) if row.extra else None
            segments.append(Segment(words, *label, row.extra, links, row.ends_message is False))
        for part in row.parts:
            own, start = words[start : start + part.size], start + part.size
            extra = row.extra if part.checked is None else {**row.extra, "checked": part.checked}
            mid = rows_bind and (start < len(words) or row.ends_message is False)
            if part.continued and segments and segments[-1].speaker == row.speaker:
                going_on.setdefault(len(segments) - 1, []).append(Segment(own, extra=extra))
            else:
                resumed = part.resumed or part.continued
                label = part.act, part.name, part.confidence, resumed, part.group
                segments.append(Segment(own, *label, extra, None, mid))
    for at, more in going_on.items():
        pieces = [segments[at], *more]
        words = tuple(word for piece in pieces for word in piece.words)
        segments[at] = replace(pieces[0], words=words, extra=joined(p.extra for p in pieces))
    about = _stated(row.tagset for row in rows), _stated(row.model for row in rows)
    return identified(Conversation(name, tuple(segments), rows_bind, *about))


def _stated(values: Iterable[str | None]) -> str | None:
    return JOINER.join(filter(None, dict.fromkeys(values))) or None
