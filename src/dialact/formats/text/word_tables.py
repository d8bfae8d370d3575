"""Tables in Word documents, whose cells may be merged and whose rows may be numbered."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from dialact.core.words import squeezed
from dialact.formats import limits
from dialact.formats.source import Document, Source
from dialact.formats.tables import table
from dialact.formats.text.prefixes import CLOCK, find_prefix

Cells = list[str | None]  # None where the cell to the left goes on

_NUMBER = re.compile(r"\(?(\d{1,6})[.)]?")
_TIME = re.compile(rf"[\[(]?({CLOCK}(?: ?(?:-|-->|\u2013) ?{CLOCK})?)[\])]?")


@dataclass
class Table:
    rows: list[Cells]


def read_headed(blocks: Sequence[str | Table], source: Source) -> Document | None:
    """The tables as one, if a header names its columns."""
    grid = [row for block in blocks if isinstance(block, Table) for row in block.rows]
    records = [(number, [cell or "" for cell in row]) for number, row in enumerate(grid, 1)]
    if not (header := table.find_header(records, source.options)):
        return None
    if around := [block for block in blocks if isinstance(block, str) and block.strip()]:
        source.doubts.append("only its table was read, not the text around it.")
        for block in around:
            source.set_aside(0, "outside the table", block)
    text, speaker = header.fields["text"], header.fields.get("speaker")
    for row, (number, cells) in zip(grid[header.line :], records[header.line :], strict=True):
        first = _first_column(row, text)
        if first == text or not cells[first].strip():
            continue
        if speaker is not None and _first_column(row, speaker) == first:
            _set_aside(number, cells[first], source)
            cells.clear()
        elif text < len(cells):
            cells[first], cells[text] = "", cells[first]
    rows = limits.ROWS.listed(table.rows(records, header, source))
    return Document(rows, layout=header.layout)


def as_lines(block: Table, source: Source) -> str:
    """A table without a header, as the lines of a text."""
    width = max((len(row) - row.count(None) for row in block.rows), default=0)
    if width < 2:
        return "".join(cell or "" for row in block.rows for cell in row)
    rows = [[None if cell is None else squeezed(cell) for cell in row] for row in block.rows]
    return "".join(f"{line}\n" for line in _lines(rows, source))


def _lines(rows: list[Cells], source: Source) -> Iterator[str]:
    whole = [row for row in rows if len(row) - row.count(None) > 1]
    columns: dict[int, list[str]] = {}
    for row in whole:
        for at, cell in enumerate(row):
            if cell:
                columns.setdefault(at, []).append(cell)
    times = [at for at, cells in sorted(columns.items()) if _are_times(cells)]
    numbers = [at for at, cells in columns.items() if _count_up(cells, len(columns) > 2)]
    if not (others := sorted(columns.keys() - {*times, *numbers})):
        yield from (" ".join(filter(None, row)) for row in rows)
        return
    text = max(reversed(others[1:] or others), key=lambda at: sum(map(len, columns[at])))
    who = [at for at in others if at < text]
    names = {_name(row, who) for row in whole}
    above = ""
    for row in rows:
        first = _first_column(row, text)
        words, name = row[first] or "" if row else "", _name(row, [at for at in who if at < first])
        stamps = [m[1] for at in times[:2] if (m := _TIME.fullmatch(_cell(row, at)))]
        prefix = find_prefix(words)
        titles = row is whole[0] and any(map(str.isalpha, _name(row, [*numbers, *times])))
        if titles:
            source.set_aside(0, "heading", " | ".join(filter(None, row)))
        elif who and first <= who[0] and not (prefix and prefix.name in names):
            _set_aside(0, words, source)
        elif words:
            name = name or (above if prefix and who and first == text else "")
            above = name or above
            yield f"[{' - '.join(stamps)}] " * bool(stamps) + f"{name}: " * bool(name) + words
            source.set_aside(0, "other column", _name(row, [at for at in others if at > text]))


def _cell(row: Cells, column: int) -> str:
    return row[column] or "" if column < len(row) else ""


def _name(row: Cells, columns: Sequence[int]) -> str:
    return " ".join(_cell(row, at) for at in columns).strip().removesuffix(":")


def _first_column(row: Cells, column: int) -> int:
    """Where the cell that covers this column starts. A row's only cell covers all."""
    if column >= len(row):
        return 0 if len(row) - row.count(None) == 1 else column
    return next((at for at in range(column, 0, -1) if row[at] is not None), 0)


def _are_times(cells: list[str]) -> bool:
    return all(map(_TIME.fullmatch, cells[1:] or cells))


def _count_up(cells: list[str], spare: bool) -> bool:
    """Whether they number the rows. Unless a column is `spare`, 1 and 2 may be two speakers."""
    titled = not _NUMBER.fullmatch(cells[0]) and len(cells) > 2
    matches = [_NUMBER.fullmatch(cell) for cell in cells[titled:]]
    numbers = [int(match[1]) for match in matches if match]
    rising = all(a < b for a, b in pairwise(numbers))
    return len(numbers) == len(matches) and rising and (spare or len(numbers) > 2)


def _set_aside(number: int, text: str, source: Source) -> None:
    if text.strip():
        source.set_aside(number, "merged cell", text)
        source.doubts.append(
            f"{text.strip()[:50]!r} was skipped, as its cell is merged with the speaker's. "
            "If it was said, give it a row like the others."
        )
