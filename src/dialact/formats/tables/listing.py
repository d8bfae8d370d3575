"""A table that is not a transcript, such as a codebook or metadata, from a text file or Excel."""

import csv
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path

from dialact.core.errors import warn
from dialact.core.words import squeezed
from dialact.formats.rows import RowError
from dialact.formats.source import Source
from dialact.formats.tables.separated import SEPARATORS, top
from dialact.formats.tables.table import MOST_TITLE_LINES, Record

# How well a row's cells would serve as the header: 0 if not at all.
Fit = Callable[[list[str]], int]


def read_listing(path: Path, fit: Fit) -> list[Record]:
    """The header and then the rows, or nothing if no row fits. Titles above it are passed over."""
    if path.is_file() and not path.stat().st_size:
        return []
    source = Source(path)
    if source.data.startswith(b"PK\x03\x04"):
        from dialact.formats.tables.workbook import read_sheets

        grids = read_sheets(source.package().getvalue()).values()
        return next(filter(None, (from_header(grid, fit) for grid in grids)), [])
    tops = (
        (fit(_tidied(cells)), 1 - line, separator)
        for separator in SEPARATORS
        for line, cells in top(source.lines, separator)
    )
    best, above, separator = max(tops, key=lambda own: own[:2])
    for doubt in source.doubts:
        warn(f"{path}: {doubt}")
    return from_header(_rows(source.lines, -above, separator), fit) if best else []


def from_header(records: Iterable[Record], fit: Fit) -> list[Record]:
    """Without blank rows, Markdown's fences and repeats of the header, and all of its width."""
    rows = [(line, own) for line, cells in records if "".join(own := _tidied(cells)).strip("`")]
    fits = [fit(cells) for _, cells in islice(rows, MOST_TITLE_LINES)]
    if not any(fits):
        return []
    (line, titles), *below = rows[fits.index(max(fits)) :]
    names = [title.lower() for title in titles]
    if twice := next((name for name in names if name and names.count(name) > 1), None):
        raise RowError(line, f'two columns are named "{twice}". Rename one.')
    width = max(at for at, title in enumerate(titles, 1) if title)
    for number, cells in below:
        if any(cells[width:]):
            raise RowError(
                number,
                "more cells than the header has names. Name every column, and put text that "
                "holds the separator in double quotes.",
            )
    whole = [(number, [*cells, *[""] * width][:width]) for number, cells in below]
    return [(line, titles[:width]), *(row for row in whole if row[1] != titles[:width])]


def _tidied(cells: Iterable[str]) -> list[str]:
    return [squeezed(cell) for cell in cells]


def _rows(lines: Sequence[str], above: int, separator: str) -> Iterator[Record]:
    rows = csv.reader(lines[above:], delimiter=separator, skipinitialspace=True, strict=True)
    try:
        yield from ((above + rows.line_num, cells) for cells in rows)
    except csv.Error as error:
        problem = f"{error}. Put the cell in double quotes, and double those inside it."
        raise RowError(above + rows.line_num, problem) from None
