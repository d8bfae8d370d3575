"""CSV and TSV tables."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple, TextIO

from dialact.core.conversation import FIELDS, Conversation
from dialact.core.errors import DialactError
from dialact.formats.rows import Row, RowError, parse_row

_SEPARATORS = ",;\t|"
_MOST_TITLE_LINES = 30
_SYNONYMS = {
    **dict.fromkeys(("utterance", "sentence", "transcript"), "text"),
    "conversation_id": "conversation",
}

# A spreadsheet runs a cell that starts like a formula. A leading apostrophe keeps it text, and
# is doubled where the text itself starts so, which lets the reader undo it exactly.
_FORMULA = re.compile(r"'*[=+\-@]")


class Header(NamedTuple):
    line: int
    separator: str
    columns: list[str]


def find_header(lines: Sequence[str]) -> Header | None:
    """The first line that names a speaker and a text column, whatever separates them."""
    for number, line in enumerate(lines[:_MOST_TITLE_LINES], 1):
        for separator in _SEPARATORS:
            columns = _columns(line, separator)
            if {"speaker", "text"} <= set(columns):
                return Header(number, separator, columns)
    return None


def read(lines: Sequence[str]) -> Iterator[Row]:
    header = find_header(lines)
    if header is None:
        raise DialactError(_missing_columns(lines))
    for name in FIELDS:
        if header.columns.count(name) > 1:
            raise RowError(header.line, f'two columns are named "{name}". Rename one of them.')
    ours = set(FIELDS) <= set(header.columns)
    above = {"conversation": "", "speaker": ""}
    width = 0
    for number, cells in _records(lines, header):
        if ours:
            cells = [c[1:] if c[:1] == "'" and _FORMULA.match(c) else c for c in cells]
        record = dict(zip(header.columns, cells, strict=False))
        # In a sheet, a blank or merged cell means "as above".
        if record.get("conversation", "").strip() not in ("", above["conversation"]):
            above["speaker"] = ""
        above = {key: record.get(key, "").strip() or value for key, value in above.items()}
        row = parse_row(number, record | above)
        doubt = _doubt(row, header, ragged=width not in (0, len(cells)))
        if not width:
            doubt = doubt or _rows_above(lines, header)
        width = len(cells)
        yield row._replace(doubt=doubt) if doubt else row


def write(conversations: Iterable[Conversation], stream: TextIO, separator: str = ",") -> None:
    writer = csv.writer(stream, delimiter=separator, lineterminator="\n")
    writer.writerow(FIELDS)
    for conversation in conversations:
        writer.writerows(map(_cell, record.values()) for record in conversation.records())


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return str(value).lower()
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def _records(lines: Sequence[str], header: Header) -> Iterator[tuple[int, list[str]]]:
    """Each row below the header that has content, with the number of its first line."""
    csv.field_size_limit(2**31 - 1)
    reader = csv.reader(
        lines[header.line :], delimiter=header.separator, skipinitialspace=True, strict=True
    )
    width = max(i for i, name in enumerate(header.columns, 1) if name)
    text_is_last = header.columns[width - 1] == "text"
    needed = header.columns.index("text") + 1
    number = header.line + 1
    try:
        for cells in reader:
            # Cells under no name could be the rest of a text that was split at a separator.
            if "".join(cells[width if text_is_last else len(header.columns) :]).strip():
                raise RowError(
                    number,
                    "more cells than the header has names. Name every column, and put text "
                    f"that holds {header.separator!r} in double quotes.",
                )
            if "".join(cells).strip() and _names(cells) != header.columns:
                if len(cells) < needed:
                    raise RowError(
                        number,
                        f"no text cell. Separate cells with {header.separator!r} as the header "
                        "does, and put text that runs over several lines in double quotes.",
                    )
                yield number, cells
            number = header.line + reader.line_num + 1
    except csv.Error as error:
        raise RowError(
            number,
            f"a quotation mark is unmatched or misplaced ({error}). Put the whole cell in "
            'double quotes, and double those inside it ("").',
        ) from None


def _doubt(row: Row, header: Header, ragged: bool) -> str | None:
    if ragged and header.columns[-1] != "text":
        return (
            f"line {row.line} and the row above it have different numbers of cells. Text that "
            f"holds {header.separator!r} must be in double quotes, or it loses words."
        )
    if "\n" in row.text and re.search(rf"\n.*\S{re.escape(header.separator)}\S", row.text):
        return (
            f"line {row.line}: a quoted cell runs over lines that look like rows. If they are, "
            'put each cell with a quotation mark in double quotes, and double the mark ("").'
        )
    return None


def _rows_above(lines: Sequence[str], header: Header) -> str | None:
    for number, line in enumerate(lines[: header.line - 1], 1):
        if sum(map(bool, _columns(line, header.separator))) >= sum(map(bool, header.columns)):
            return (
                f"line {number} was skipped as a title. If it is a row, move the header above it."
            )
    return None


def _columns(line: str, separator: str) -> list[str]:
    return _names(next(csv.reader([line[:10_000]], delimiter=separator, skipinitialspace=True), []))


def _names(cells: list[str]) -> list[str]:
    names = ["_".join(cell.strip("\ufeff").lower().split()) for cell in cells]
    return [name if _SYNONYMS.get(name) in names else _SYNONYMS.get(name, name) for name in names]


def _missing_columns(lines: Sequence[str]) -> str:
    top = [line for line in lines[:_MOST_TITLE_LINES] if line.strip()]
    likeliest = max(
        (_columns(line, separator) for line in top[:5] for separator in _SEPARATORS),
        key=lambda names: ("speaker" in names or "text" in names, len(names)),
        default=[],
    )
    missing = " or ".join(f'"{name}"' for name in ("speaker", "text") if name not in likeliest)
    return (
        f"no {missing} column; the file starts with {top[0].strip()!r:.80}. "
        'Start the table with a header that names the columns "speaker" and "text".'
    )
