"""The row that every reader yields, its checks, and rows gathered into conversations."""

import math
import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from dialact.core.conversation import Conversation, Segment, split_words
from dialact.core.errors import DialactError

_CLOCK = re.compile(r"(?:(\d+):)?(\d+):(\d\d(?:\.\d+)?)")
_MISSING = ("", "na", "n/a", "nan", "null")  # as R, pandas and databases write an empty cell
_TRUTH = {
    **dict.fromkeys(("true", "yes", "1"), True),
    **dict.fromkeys(("false", "no", "0", *_MISSING), False),
}


class Row(NamedTuple):
    """A segment record as read. Rows are far smaller than words, so a whole file's are kept."""

    line: int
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


class RowError(DialactError):
    """A fault on one line of a file whose name the caller will add."""

    def __init__(self, line: int, problem: str) -> None:
        super().__init__(f"line {line}: {problem}")


def parse_row(line: int, record: Mapping[str, object]) -> Row:
    """Check a record from JSON or a table, and convert its fields."""

    def text(key: str) -> str:
        value = record.get(key)
        if isinstance(value, bool) or not isinstance(value, str | int | float | None):
            raise RowError(line, f'"{key}" must be text, not {value!r:.40}')
        missing = value is None or (isinstance(value, float) and math.isnan(value))
        return "" if missing else str(value).strip()

    def name(key: str) -> str:
        return sys.intern(" ".join(text(key).split()))

    def number(key: str, wanted: str) -> float | None:
        if (value := text(key).replace(",", ".")).lower() in _MISSING:
            return None
        if clock := _CLOCK.fullmatch(value):
            hours, minutes, seconds = (float(part or 0) for part in clock.groups())
            return round(hours * 3600 + minutes * 60 + seconds, 6)
        try:
            if math.isfinite(parsed := float(value)):
                return parsed
        except ValueError:
            pass
        raise RowError(line, f'"{key}" is {text(key)!r:.40}, but must be {wanted}, or empty')

    start, end = (number(key, "seconds (12.5) or a time (0:00:12.5)") for key in ("start", "end"))
    if start is not None and end is not None and end < start:
        raise RowError(
            line, f'"end" ({end:g}) is before "start" ({start:g}). Correct or empty one.'
        )
    resumed = _TRUTH.get(str(record.get("resumed") or "").strip().lower())
    if resumed is None:
        raise RowError(line, f'"resumed" is {record["resumed"]!r:.40}, but must be true or false')
    return Row(
        line,
        name("conversation") or name("conversation_id"),
        name("speaker"),
        text("text"),
        name("act") or None,
        name("act_name") or None,
        number("confidence", "a number"),
        start,
        end,
        resumed,
    )


def conversations(rows: Iterable[Row], default_id: str) -> Iterator[Conversation]:
    """Gather rows by conversation, in order of first appearance, making words only on demand."""
    groups: dict[str, list[Row]] = {}
    for row in rows:
        groups.setdefault(row.conversation or default_id, []).append(row)
    for name, group in groups.items():
        segments = (
            Segment(
                split_words(row.text, row.speaker, row.start, row.end),
                row.act,
                row.act_name,
                row.confidence,
                row.resumed,
            )
            for row in group
        )
        yield Conversation(name, tuple(segments))
