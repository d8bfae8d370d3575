"""Times whose unit a file does not state. The pace of the talk tells."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from statistics import median

from dialact.core.errors import DialactError
from dialact.core.words import count_words
from dialact.formats.rows import Row, in_seconds

# Seconds for each word. People take about a third of one.
_FASTEST, SLOWEST, _LONGEST_WAIT = 0.02, 20, 60
_USUAL = 0.08, 3
_LATEST = 1e11  # after the year 5000, even as a Unix time
_DATED, _DAY = 1e9, 86_400
_SAMPLE, _FEWEST_TO_REFUSE = 200, 3  # rows

_IGNORE = "To do without them, give --column start= --column end=."


def with_seconds(rows: list[Row], named: Collection[str] = ()) -> list[Row]:
    """Convert what can only be milliseconds, and refuse what cannot be times of talk.

    `named` are the fields whose columns the user gave.
    """
    sample = [row for row in rows[:_SAMPLE] if row.start is not None]
    if not sample:
        return rows
    paces = [(r.end - (r.start or 0)) / _size(r) for r in sample if r.end and r.end != r.start]
    pace, latest = median(paces) if paces else None, max(row.start or 0 for row in sample)
    if _is_unix_ms(latest) or (pace and _USUAL[0] <= pace / 1000 <= _USUAL[1]):
        return list(map(in_seconds, rows))
    if latest > _LATEST:
        raise DialactError(f"its times, such as {latest:.0f}, are not seconds. {_IGNORE}")
    if pace and len(paces) >= _FEWEST_TO_REFUSE and not _FASTEST <= pace <= SLOWEST:
        raise DialactError(
            f"its times cannot be seconds, as a word would take {pace:.3g} s. Convert them, or "
            f"name columns of milliseconds with --column start_ms=NAME. {_IGNORE}"
        )
    dated = latest > _DATED or "input_start" in rows[0].extra  # a chat may pause for days
    if not (pace or dated or {"start", "start_ms"} & {*named}) and _waits_long(sample):
        raise DialactError(
            "its times are either milliseconds, or the seconds of a slow chat. Say which, with "
            "--column start_ms=NAME or --column start=NAME."
        )
    return rows if dated or not _DAY / 2 < latest < _DAY else list(_past_midnight(rows))


def _past_midnight(rows: list[Row]) -> Iterator[Row]:
    """Times of day that start again from zero are the next day's."""
    latest: dict[str, float] = {}
    for row in rows:
        if row.start is not None and not row.timed:
            days = max(0, round((latest.get(row.conversation, 0) - row.start) / _DAY))
            start, end = row.start + days * _DAY, row.end and row.end + days * _DAY
            row, latest[row.conversation] = row._replace(start=start, end=end), start
        yield row


def with_unix_seconds(row: Row) -> Row:
    """For a row that comes alone, where only milliseconds since 1970 can be told."""
    return in_seconds(row) if _is_unix_ms(row.start or 0) else row


def _is_unix_ms(time: float) -> bool:
    return _LATEST < time < 1000 * _LATEST


def _size(row: Row) -> int:
    return count_words(row.text) or 1


def _waits_long(rows: Sequence[Row]) -> bool:
    waits = [((b.start or 0) - (a.start or 0)) / _size(a) for a, b in pairwise(rows)]
    waits = [wait for wait in waits if wait > 0]
    whole = all((row.start or 0) % 1 == 0 for row in rows)
    return whole and len(waits) > 1 and _LONGEST_WAIT < median(waits) <= 1000 * _USUAL[1]
