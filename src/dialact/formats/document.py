"""Text and Word documents, whose layout decides how they are read."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from dialact.formats import dialogue, meetings, table
from dialact.formats.rows import Row
from dialact.formats.source import Document, Source, damaged

_W = "{http://schemas.openxmlformats.org/wordprocessingml/2006/main}"
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_CHARACTERS = {f"{_W}br": "\n", f"{_W}cr": "\n", f"{_W}tab": "\t", f"{_W}noBreakHyphen": "-"}


def read_text(source: Source) -> Document:
    return Document(list(_rows(source.lines, source)))


def read_plain(source: Source) -> Document:
    return Document(list(dialogue.read_plain(source.lines)))


def read_docx(source: Source) -> Document:
    import docx

    with damaged("Word document"):
        body = docx.Document(source.package()).element.body
    grid = [[_text(cell) for cell in row.iter(f"{_W}tc")] for row in body.iter(f"{_W}tr")]
    records = list(enumerate(grid, 1))
    if header := table.find_header(records, source.options):
        if any(_text(paragraph).strip() for paragraph in body.findall(f"{_W}p")):
            source.doubts.append("only its table was read, not the text around it.")
        return Document(list(table.rows(records, header, source.doubts)))
    return Document(list(_rows(_text(body).splitlines(keepends=True), source)))


def _rows(lines: Sequence[str], source: Source) -> Iterator[Row]:
    if meetings.has_spans(lines):
        return meetings.read_spans(lines)
    if meetings.has_headings(lines):
        return meetings.read_headed(lines, source.doubts)
    if dialogue.has_speakers(lines):
        return dialogue.read_turns(lines)
    source.doubts.append('no "Speaker:" lines were found, so it was read as one person\'s words.')
    return dialogue.read_plain(lines)


def _text(element: Any) -> str:
    """Unlike python-docx's own `text`, this has tracked insertions and content controls too."""
    if element.tag == f"{_W}t":
        return element.text or ""
    if element.tag in (_FALLBACK, f"{_W}pPr", f"{_W}del", f"{_W}moveFrom"):
        return ""
    if element.tag == f"{_W}tr" and 2 <= len(cells := element.findall(f"{_W}tc")) <= 3:
        *before, words = (" ".join(_text(cell).split()) for cell in cells)
        times = [cell for cell in before if re.fullmatch(dialogue.CLOCK, cell)][:1]
        name = " ".join(cell for cell in before if cell not in times).strip().removesuffix(":")
        return "".join(f"[{time}] " for time in times) + f"{name}: " * bool(name) + f"{words}\n"
    inner = _CHARACTERS.get(element.tag) or "".join(map(_text, element))
    return inner + "\n" if element.tag == f"{_W}p" else inner
