"""Word documents. Their XML is read as a stream, since its tree takes twenty times its size."""

import re
import zipfile
from dataclasses import dataclass, field
from xml.parsers import expat

from dialact.core.errors import DialactError
from dialact.formats import limits
from dialact.formats.source import Document, Source, damaged
from dialact.formats.text import word_tables
from dialact.formats.text.turns import read_lines
from dialact.formats.text.word_tables import Table

_SPACES = (
    "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "http://purl.oclc.org/ooxml/wordprocessingml/main",
)
_CHARACTERS = {"br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}
_UNSEEN = ("Fallback", "pPr", "del", "moveFrom")
_KNOWN = ("t", "p", "tbl", "tr", "tc", "gridSpan", "gridBefore", "hMerge", *_CHARACTERS, *_UNSEEN)
_TAGS = {f"{space} {tag}": tag for space in _SPACES for tag in _KNOWN} | {
    "http://schemas.openxmlformats.org/markup-compatibility/2006 Fallback": "Fallback"
}
_MAIN_PART = re.compile(rb'<Relationship\b(?=[^>]*/officeDocument")[^>]*\bTarget="/?([^"]+)"')
_DEEPEST, _WIDEST = 256, 64  # elements, and Word's own limit on columns


def read(source: Source) -> Document:
    with damaged("Word document"), zipfile.ZipFile(source.package()) as package:
        main = _MAIN_PART.search(package.read("_rels/.rels"))
        with package.open(main[1].decode() if main else "word/document.xml") as xml:
            body = _Body()
            parser = expat.ParserCreate(namespace_separator=" ")
            parser.buffer_text = True
            parser.StartElementHandler, parser.EndElementHandler = body.start, body.end
            parser.CharacterDataHandler = body.characters
            while chunk := xml.read(2**20):
                parser.Parse(chunk)
            parser.Parse(b"", True)
    limits.WORDS.check(body.words)
    blocks = [block if isinstance(block, Table) else "".join(block) for block in body.blocks]
    if document := word_tables.read_headed(blocks, source):
        return document
    text = "".join(
        word_tables.as_lines(block, source) if isinstance(block, Table) else block
        for block in blocks
    )
    return read_lines(text.splitlines(keepends=True), source, "docx")


@dataclass
class _Body:
    """Gathers runs of text and tables, with tracked insertions and content controls."""

    blocks: list[list[str] | Table] = field(default_factory=list)
    tables: list[Table] = field(default_factory=list)  # those that are open
    pieces: list[str] = field(default_factory=list)  # of the text that is being gathered
    span: int = 1  # the columns of the open cell
    depth: int = 0
    unseen: int = 0  # the depth of the element whose content is skipped
    in_text: bool = False
    lines: int = 0
    values: int = 0
    words: int = 0

    def start(self, name: str, attributes: dict[str, str]) -> None:
        self.depth += 1
        if self.depth > _DEEPEST:
            raise DialactError(f"its XML is nested more than the limit of {_DEEPEST} deep")
        if self.unseen or (tag := _TAGS.get(name)) is None:
            return
        if tag == "t":
            self.in_text = True
        elif tag in _UNSEEN:
            self.unseen = self.depth
        elif tag in _CHARACTERS:
            self._add(_CHARACTERS[tag])
        elif tag == "tbl":
            self._flush()
            self.tables.append(Table([]))
        elif self.tables:
            self._in_table(tag, next(iter(attributes.values()), ""))

    def _in_table(self, tag: str, value: str) -> None:
        rows = self.tables[-1].rows
        if tag == "tr":
            rows.append([])
        elif tag == "tc":
            self.span = 1
        elif tag == "gridSpan":
            self.span = min(int(value), _WIDEST)
        elif tag == "hMerge" and value != "restart":
            self.span = 0
        elif tag == "gridBefore":
            rows[-1] += [""] * min(int(value), _WIDEST)
        self.values += 1 + self.span
        limits.VALUES.check(self.values)

    def end(self, name: str) -> None:
        self.depth -= 1
        if self.unseen:
            self.unseen = self.unseen if self.depth >= self.unseen else 0
        elif (tag := _TAGS.get(name)) == "t":
            self.in_text = False
        elif tag == "p":
            self._add("\n")
        elif tag == "tc" and self.tables:
            row, text = self.tables[-1].rows[-1], "".join(self.pieces)
            row += [text, *[None] * (self.span - 1)] if self.span or text.strip() else [None]
            self.pieces = []
        elif tag == "tbl":
            self.blocks.append(self.tables.pop())
        elif not self.depth:
            self._flush()

    def characters(self, text: str) -> None:
        if self.in_text and not self.unseen:
            self.words += text.count(" ")
            self._add(text)

    def _add(self, text: str) -> None:
        self.pieces.append(text)
        if len(self.pieces) > limits.VALUES.most:
            self.pieces = ["".join(self.pieces)]
        if "\n" in text:
            self.lines += text.count("\n")
            limits.LINES.check(self.lines)

    def _flush(self) -> None:
        self.blocks.append(self.pieces)
        self.pieces = []
