"""Whether a file runs from its newest turn to its oldest."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import pairwise

from dialact.formats.rows import Row

_SAMPLE = 2000  # rows
_WHEN = re.compile(r"time|date|^ts$|created|sent_?at", re.IGNORECASE)
_TIME_OF_DAY = re.compile(r"(?<!\d)(\d\d?):(\d\d)(?::(\d\d))?(?=(\s?[ap]\.?m)?)", re.IGNORECASE)
_NUMBER = re.compile(r"\d{10,19}(?:\.\d+)?")  # since 1970; a smaller one may be a length

Moment = tuple[str, float]  # only those with the same text can be compared


def backwards(rows: Sequence[Row]) -> Iterator[str]:
    rows = rows[:_SAMPLE]
    columns = {
        "times": [None if row.start is None else ("", row.start) for row in rows],
        **{
            f"times in {key!r:.40}": [_moment(row.extra.get(key)) for row in rows]
            for key in rows[0].extra
            if _WHEN.search(key) and rows[0].start is None
        },
    }
    for name, moments in columns.items():
        timed = ((row.conversation, *at) for row, at in zip(rows, moments, strict=True) if at)
        steps = [b[2] - a[2] for a, b in pairwise(timed) if a[:2] == b[:2] and a[2] != b[2]]
        back = sum(step < 0 for step in steps)
        if back > 1 and back >= 0.9 * len(steps):
            yield f"its {name} run backwards. Put its turns in order, with the oldest first."


def _moment(value: object) -> Moment | None:
    """A date such as 3/9/24 has two meanings, so only times of the same day are compared."""
    if _NUMBER.fullmatch(text := str(value)[:60]):
        return "", float(text)
    try:
        return "", (
            datetime.fromisoformat(text).replace(tzinfo=None) - datetime.min
        ).total_seconds()
    except ValueError:
        if not (time := _TIME_OF_DAY.search(text)):
            return None
    hour = int(time[1]) % 12 if time[4] else int(time[1])
    seconds = 3600 * hour + 60 * int(time[2]) + int(time[3] or 0)
    return text[: time.start()] + text[time.end() :], seconds
