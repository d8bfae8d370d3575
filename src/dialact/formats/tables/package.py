"""Adds cells to a workbook's sheets, and leaves every other byte of it as it is.

A library that opens and saves the whole workbook would lose its formulas' values and its charts.
"""

import io
import posixpath
import zipfile
from collections.abc import Mapping
from typing import Any

from lxml import etree
from openpyxl.utils.cell import coordinate_to_tuple, get_column_letter

from dialact.formats.markup import xml_safe
from dialact.formats.tables.table import Cells

_PARSER = etree.XMLParser(resolve_entities=False, no_network=True)
_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


def with_cells(package: bytes, sheets: Mapping[str, Mapping[int, Cells]]) -> bytes:
    """`sheets` gives, by each sheet's name and each row's number, the cells to set."""
    with (
        zipfile.ZipFile(io.BytesIO(package)) as old,
        zipfile.ZipFile(saved := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as new,
    ):
        parts = {part: sheets[name] for name, part in _sheet_parts(old).items() if name in sheets}
        for member in old.infolist():
            content = old.read(member)
            if rows := parts.get(member.filename):
                content = _filled(content, rows)
            new.writestr(member, content)
    return saved.getvalue()


def _sheet_parts(package: zipfile.ZipFile) -> dict[str, str]:
    def related(part: str) -> dict[str, tuple[str, str]]:
        folder, name = posixpath.split(part)
        listed = package.read(posixpath.join(folder, "_rels", f"{name}.rels"))
        return {
            own.get("Id"): (own.get("Type"), posixpath.normpath(path).lstrip("/"))
            for own in etree.fromstring(listed, _PARSER).iterfind("{*}Relationship")
            for path in [posixpath.join(folder, own.get("Target"))]
        }

    book = next(part for kind, part in related("").values() if kind.endswith("/officeDocument"))
    parts = related(book)
    return {
        sheet.get("name"): parts[sheet.xpath("string(@*[local-name()='id'])")][1]
        for sheet in etree.fromstring(package.read(book), _PARSER).iterfind("{*}sheets/{*}sheet")
    }


def _filled(xml: bytes, rows: Mapping[int, Cells]) -> bytes:
    sheet = etree.fromstring(xml, _PARSER)
    line = widest = 0
    for row in sheet.iterfind("{*}sheetData/{*}row"):
        line = int(row.get("r") or line + 1)
        cells, column = {}, 0
        for cell in row.iterfind("{*}c"):
            column = coordinate_to_tuple(name)[1] if (name := cell.get("r")) else column + 1
            cells[column] = cell
        for column, value in rows.get(line, {}).items():
            if column + 1 not in cells:
                cells[column + 1] = row.makeelement(row.tag.removesuffix("row") + "c")
            _set(cells[column + 1], f"{get_column_letter(column + 1)}{line}", value)
        if line in rows:
            row.attrib.pop("spans", None)
            row[:] = [*map(cells.get, sorted(cells)), *row.iterfind("{*}extLst")]
        widest = max(widest, *cells, 1)
    for dimension in sheet.iterfind("{*}dimension"):
        dimension.set("ref", f"A1:{get_column_letter(widest)}{line}")
    filled: bytes = etree.tostring(sheet, encoding="UTF-8", xml_declaration=True, standalone=True)
    return filled


def _set(cell: Any, name: str, value: str | float | None) -> None:
    """A text is stored in the cell itself, where it is never a formula. The style stays."""
    space = cell.tag.removesuffix("c")
    cell[:] = []
    cell.attrib.pop("t", None)
    cell.set("r", name)
    if isinstance(value, str) and value:
        cell.set("t", "inlineStr")
        text = etree.SubElement(etree.SubElement(cell, f"{space}is"), f"{space}t")
        text.text = xml_safe(value)
        text.set(_SPACE, "preserve")
    elif isinstance(value, int | float):
        etree.SubElement(cell, f"{space}v").text = repr(value)
