"""Reads CSV and TSV files, and gives them back with acts."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from dialact.formats import limits
from dialact.formats.delimited import escaped, unescaped
from dialact.formats.labels import Placed
from dialact.formats.rows import RowError
from dialact.formats.source import Document, Options, Source
from dialact.formats.tables import table

SEPARATORS = ",;\t|"


class _BadQuotes(RowError):
    """The quotation marks do not follow the rules of CSV."""


def find_header(lines: Sequence[str], options: Options) -> tuple[table.Header, str] | None:
    """The header, and the separator with which it can be read."""
    found = (
        (header, separator)
        for separator in SEPARATORS
        if (header := table.find_header(top(lines, separator), options))
    )
    return min(found, key=lambda pair: (pair[0].line, -len(pair[0].names)), default=None)


def read(source: Source) -> Document:
    lines = source.lines
    if not (found := find_header(lines, source.options)):
        raise table.no_header(tops(lines), source.options)
    header, separator = found
    # Only a program that needs a byte order mark to know UTF-8 saves anything but plain UTF-8.
    encoding = "utf-8" if source.plain_utf8 else "utf-8-sig"
    titles = top(lines[: header.line], separator)
    limits.VALUES.check(max(source.text.count(separator), len(lines) * len(header.names)))
    del source.text, source.short_text  # a copy of the lines, which may be large
    quoted = separator != "\t" or _quotes_cells(lines[header.line :], header, source.doubts)
    if header.written_by_us:
        header = header._replace(titles=[unescaped(title) for title in header.titles])

    def records() -> Iterator[table.Record]:
        yield from titles
        yield from body(lines[header.line :], header, separator, quoted)

    def annotate(placed: Sequence[Placed], target: Path) -> None:
        grid = dict(records())
        width = max(len(cells) for line, cells in grid.items() if line >= header.line)
        lines = header.line, *(item.row.line for item in placed)
        added = dict(zip(lines, table.added_cells(header, width, placed), strict=True))
        blank = dict.fromkeys(added[header.line], "")
        with target.open("w", encoding=encoding, newline="") as stream:
            writer = csv.writer(stream, delimiter=separator, lineterminator="\n")
            for line, own in grid.items():
                cells: dict[int, object] = dict(enumerate(own))
                if line >= header.line and own:
                    cells |= added.get(line, blank)
                writer.writerow(escaped(cells.get(i)) for i in range(max(cells, default=-1) + 1))

    rows = limits.ROWS.listed(table.rows(records(), header, source))
    copy = None if header.only_fields else annotate
    return Document(rows, copy, header.is_chat, header.layout, header.is_records)


def _quotes_cells(lines: Sequence[str], header: table.Header, doubts: list[str]) -> bool:
    """Spreadsheets put a TSV's cells in quotes as in CSV, but most programs write them bare."""
    if not any('"' in line for line in lines):
        return True
    try:
        joined = [n for n, cells in body(lines, header, "\t") if "\n" in "".join(cells)]
    except RowError as error:
        return not isinstance(error, _BadQuotes) and not _has_a_row_a_line(lines, header)
    if joined and _has_a_row_a_line(lines, header):
        doubts.append(
            f"line {joined[0]}: a quoted cell would run over lines that look like rows, so "
            "quotation marks were read as part of the text."
        )
        return False
    return True


def _has_a_row_a_line(lines: Sequence[str], header: table.Header) -> bool:
    return {line.count("\t") + 1 for line in lines if line.strip()} == {len(header.names)}


def tops(lines: Sequence[str]) -> Iterator[table.Record]:
    """The first lines, under every separator."""
    return (record for separator in SEPARATORS for record in top(lines, separator))


def top(lines: Sequence[str], separator: str) -> list[table.Record]:
    """The first lines, each split on its own, since a title may hold a stray quotation mark."""
    return [
        (number, next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True), []))
        for number, line in enumerate(lines[: table.MOST_TITLE_LINES], 1)
    ]


def body(
    lines: Iterable[str],
    header: table.Header,
    separator: str,
    quoted: bool = True,
) -> Iterator[table.Record]:
    """Each row below the header, with the number of its first line."""
    csv.field_size_limit(2**31 - 1)
    quote = '"' if quoted else None
    reader = csv.reader(
        lines, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True
    )
    text = header.fields["text"]
    text_is_last = not any(header.names[text + 1 :])
    ours = header.written_by_us
    # The cells before the text are short, and in prose a space or a digit follows a comma.
    cell = rf"[^\n{separator}]{{0,40}}[{separator}]"
    inner_row = re.compile(rf"\n(?:{cell}){{{max(text, 1)}}}[^\s\d]")
    number, width = header.line + 1, 0
    try:
        for cells in reader:
            # Cells under no name could be the rest of a text that was split at a separator.
            if "".join(cells[text + 1 if text_is_last else len(header.names) :]).strip():
                raise RowError(
                    number,
                    "more cells than the header has names. Name every column, and put text "
                    f"that holds {separator!r} in double quotes.",
                )
            if "".join(cells).strip():
                if len(cells) <= text:
                    raise RowError(
                        number,
                        f"no text cell. Separate cells with {separator!r} as the header "
                        "does, and put text that runs over several lines in double quotes.",
                    )
                if width not in (0, len(cells)) and not text_is_last and separator != "\t":
                    raise RowError(
                        number,
                        "it and the row above it have different numbers of cells. Put text that "
                        f"holds {separator!r} in double quotes, and give every row all its cells.",
                    )
                if "\n" in cells[text] and separator != "\t" and inner_row.search(cells[text]):
                    raise RowError(
                        number,
                        "a quoted cell runs over lines that look like rows. Put cells with a "
                        'quotation mark in quotes, and double it (""), or save the table as .xlsx.',
                    )
                width = len(cells)
            yield number, list(map(unescaped, cells)) if ours else cells
            number = header.line + reader.line_num + 1
    except csv.Error as error:
        raise _BadQuotes(
            number,
            f"a quotation mark is unmatched or misplaced ({error}). Put the whole cell in "
            'double quotes, and double those inside it ("").',
        ) from None
