"""Writes CSV and TSV in which no cell is a formula."""

import csv
import re
from collections.abc import Iterable, Sequence
from typing import TextIO

from dialact.core.conversation import Conversation
from dialact.formats.markup import printable
from dialact.formats.tables.grid import as_grid

# A spreadsheet runs a cell that starts like a formula. A leading apostrophe keeps it text, and
# is doubled where the text itself starts so, which lets the reader undo it exactly.
_FORMULA = re.compile(r"'*\s*[=+\-@]")
_NUMBER = re.compile(r"-\d+(?:[.,]\d+)?")


def write(conversations: Iterable[Conversation], stream: TextIO, separator: str = ",") -> None:
    with as_grid(conversations) as (header, rows):
        write_rows(header, rows, stream, separator)


def write_tsv(conversations: Iterable[Conversation], stream: TextIO) -> None:
    write(conversations, stream, "\t")


def write_rows(
    header: Sequence[str], rows: Iterable[Iterable[object]], stream: TextIO, separator: str = ","
) -> None:
    writer = csv.writer(stream, delimiter=separator, lineterminator="\n")
    cell = _for_a_terminal if stream.isatty() else escaped
    writer.writerow(map(cell, header))
    writer.writerows(map(cell, row) for row in rows)


def _for_a_terminal(value: object) -> object:
    return escaped(printable(value) if isinstance(value, str) else value)


def escaped(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    risky = isinstance(value, str) and _FORMULA.match(value) and not _NUMBER.fullmatch(value)
    return f"'{value}" if risky else value


def unescaped(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell
