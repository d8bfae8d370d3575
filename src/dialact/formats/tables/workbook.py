"""Excel workbooks."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.drawing.spreadsheet_drawing import SpreadsheetDrawing
from openpyxl.worksheet._writer import WorksheetWriter
from openpyxl.writer.excel import ExcelWriter

from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError, warn
from dialact.formats import limits
from dialact.formats.labels import Placed
from dialact.formats.markup import xml_safe
from dialact.formats.rows import Row, RowError
from dialact.formats.source import Document, Source, damaged
from dialact.formats.tables import table
from dialact.formats.tables.grid import as_grid
from dialact.formats.tables.package import with_cells

_LONGEST_CELL, _MOST_ROWS = 32_767, 1_048_576  # Excel's own limits
_BLANKS = limits.Cost(20, "cells, counting empty ones")
_SPARE_ROWS = table.MOST_TITLE_LINES
_LONGEST_ROW = 2**21  # bytes
_ROW_OR_STRING = re.compile(rb"</(?:\w+:)?(?:row|si|worksheet|sst)>|<(?:\w+:)?row ")
_CONTROL = re.compile("_x(00[01][0-9A-Fa-f])_")  # as Excel stores a carriage return, say
_FORMULA = re.compile(r"=.*(?:\w\(|\b[A-Z]{1,3}\$?\d)", re.DOTALL)  # a chat's =) is none


class _Uncomputed(str):
    """A formula whose result the workbook does not store."""


def read(source: Source) -> Document:
    """Each sheet with a header is read; several become a conversation each."""
    data = source.package().getvalue()
    sheets = read_sheets(data)
    headers = {name: table.find_header(grid, source.options) for name, grid in sheets.items()}
    if not any(headers.values()):
        top = (record for grid in sheets.values() for record in grid[: table.MOST_TITLE_LINES])
        raise table.no_header(top, source.options)
    several = sum(map(bool, headers.values())) > 1
    rows: list[Row] = []
    for number, (name, header) in enumerate(headers.items()):
        if header:
            _check_computed(sheets[name], header, name)
            for row in table.rows(sheets[name], header, source):
                limits.ROWS.check(len(rows))
                rows.append(
                    row._replace(conversation=row.conversation or name * several, ref=number)
                )
        elif any("".join(cells) for _, cells in sheets[name]):
            source.set_aside(0, "sheet without a header", name)
            source.doubts.append(
                f"the sheet {name!r} was skipped: it has no speaker and text header."
            )

    def annotate(placed: Sequence[Placed], target: Path) -> None:
        added = {}
        for number, (name, header) in enumerate(headers.items()):
            if header:
                own = [item for item in placed if item.row.ref == number]
                width = max(len(cells) for _, cells in sheets[name])
                lines = header.line, *(item.row.line for item in own)
                added[name] = dict(zip(lines, table.added_cells(header, width, own), strict=True))
        with damaged("Excel workbook"):
            filled = with_cells(data, added)
        target.write_bytes(filled)

    first = next(filter(None, headers.values()))
    return Document(rows, annotate, first.is_chat, first.layout, first.is_records)


def read_sheets(package: bytes) -> dict[str, list[table.Record]]:
    with damaged("Excel workbook"):
        _check_parts(package)
        return _sheets(package)


def write(conversations: Iterable[Conversation], target: Path) -> None:
    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    sheet.title, sheet.freeze_panes = "Segments", "A2"
    with as_grid(conversations) as (header, rows):
        _fill(sheet, 1, range(len(header)), header)
        for line, cells in enumerate(rows, 2):
            if (
                "word_times" in header
                and len(str(cells[header.index("word_times")])) > _LONGEST_CELL
            ):
                warn(f"row {line} has too many words for their times to fit an Excel cell")
                cells[header.index("word_times")] = None
            _fill(sheet, line, range(len(header)), cells)
    _save(book, target)


class _InMemory(ExcelWriter):
    """openpyxl's own writer spools each sheet to disk, and cannot unwind if the disk is full."""

    def write_worksheet(self, ws: Any) -> None:
        ws._drawing = SpreadsheetDrawing()
        ws._drawing.charts, ws._drawing.images = ws._charts, ws._images
        writer: Any = WorksheetWriter(ws, io.BytesIO())
        writer.write()
        ws._rels = writer._rels
        self._archive.writestr(ws.path[1:], writer.read())  # type: ignore[attr-defined]
        self.manifest.append(ws)


def _save(book: Any, target: Path) -> None:
    _InMemory(book, zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED)).save()
    target.write_bytes(saved.getbuffer())


def _fill(sheet: Any, line: int, columns: Iterable[int], values: Iterable[object]) -> None:
    for column, value in zip(columns, values, strict=True):
        if line > _MOST_ROWS or (isinstance(value, str) and len(value) > _LONGEST_CELL):
            raise DialactError(
                f"Excel holds at most {_MOST_ROWS:,} rows and {_LONGEST_CELL:,} characters a cell. "
                "Write CSV or JSONL instead."
            )
        cell = sheet.cell(line, column + 1)
        cell.value = xml_safe(value) if isinstance(value, str) else value
        if isinstance(value, str):
            cell.data_type = "s"  # never a formula
            cell.quotePrefix = value[:1] in ("=", "+", "-", "@")  # nor once it is edited


def _open(data: bytes, **options: bool) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return openpyxl.load_workbook(io.BytesIO(data), **options)


def _check_parts(data: bytes) -> None:
    """openpyxl holds a whole row or string in memory at once, and the whole of any other part.

    It is also slow, so the rows and the cells that hold something are counted first.
    """
    package = zipfile.ZipFile(io.BytesIO(data))
    rows = cells = 0
    for member in package.infolist():
        if member.file_size > _LONGEST_ROW and member.filename.endswith((".xml", ".rels")):
            xml = package.read(member)
            limits.ROWS.check(rows := rows + max(0, xml.count(b"</c></row>") - _SPARE_ROWS))
            limits.VALUES.check(cells := cells + xml.count(b"</c>"))
            for at in range(0, len(xml), _LONGEST_ROW):
                if not _ROW_OR_STRING.search(xml, at, at + _LONGEST_ROW):
                    limits.check_xml(xml)
                    break


def _sheets(data: bytes) -> dict[str, list[table.Record]]:
    """Each sheet's cells as text: a formula's result where one is stored, or else the formula."""
    typed = dict(_grids(data))
    results = None
    for name, grid in typed.items():
        if with_formulas := {n: row for n, row in grid if any(cell[:1] == "=" for cell in row)}:
            results = results or _open(data, read_only=True, data_only=True)
            results[name].reset_dimensions()
            for line, stored in enumerate(results[name].iter_rows(), 1):
                cells = with_formulas.get(line, [])
                cells[: len(stored)] = map(_result, cells, stored)
    return typed


def _result(typed: str, stored: Any) -> str:
    if stored.value is not None or stored.data_type == "str" or typed[:1] != "=":
        return _text(stored.value)
    return _Uncomputed(typed)


def _check_computed(grid: list[table.Record], header: table.Header, sheet: str) -> None:
    for line, cells in grid:
        for cell in (cells[at] for at in header.fields.values() if at < len(cells)):
            if type(cell) is _Uncomputed and _FORMULA.match(cell):
                raise RowError(
                    line,
                    f"the sheet {sheet!r} has the formula {cell:.40}, but not its result. Open "
                    "the workbook in a spreadsheet program, and save it.",
                )


def _grids(data: bytes) -> Iterator[tuple[str, list[table.Record]]]:
    cells = blanks = lines = 0
    for sheet in _open(data, read_only=True).worksheets:
        sheet.reset_dimensions()  # some programs state them wrongly
        grid = []
        with warnings.catch_warnings(action="ignore"):
            for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
                width = len(values)
                _BLANKS.check(blanks := blanks + width)
                if values and values[-1] is None:  # formatted, but empty
                    width = max((at for at, v in enumerate(values, 1) if v is not None), default=0)
                if width:
                    limits.VALUES.check(cells := cells + width)
                    limits.LINES.check(lines := lines + 1)
                    grid.append((line, [_text(value) for value in values[:width]]))
                elif line > _MOST_ROWS:
                    raise DialactError(f"it has more than Excel's limit of {_MOST_ROWS:,} rows")
        yield sheet.title, grid


def _text(value: object) -> str:
    if isinstance(value, str):
        return _CONTROL.sub(lambda match: chr(int(match[1], 16)), value) if "_x" in value else value
    if isinstance(value, datetime.timedelta):
        return str(value.total_seconds())
    if isinstance(value, datetime.time):
        return value.isoformat()
    return "" if value is None else str(value)
