"""Headings, sentences, tables and pictures, for a terminal or as Markdown."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TextIO

from dialact.core import markdown
from dialact.formats.markup import printable
from dialact.report.terminal import write_table


class Heading(NamedTuple):
    text: str
    level: int = 2


class Table(NamedTuple):
    header: Sequence[str]
    rows: list[list[str]]


class Picture(NamedTuple):
    file: str
    caption: str


Block = str | Heading | Table | Picture


def table(header: Sequence[str], rows: Iterable[Iterable[object]], places: int = 2) -> Table:
    return Table(header, [[cell(value, places) for value in row] for row in rows])


def cell(value: object, places: int = 2) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:,}" if isinstance(value, int) else f"{value:.{places}f}"
    return "-" if value is None else str(value)


@dataclass
class Document:
    blocks: list[Block] = field(default_factory=list)

    def add(self, *blocks: Block) -> None:
        self.blocks += blocks

    def write(self, stream: TextIO) -> None:
        """For a terminal, which has no pictures."""
        shown = (block for block in self.blocks if not isinstance(block, Picture))
        for number, block in enumerate(shown):
            stream.write("\n" * bool(number))
            if isinstance(block, Table):
                write_table(*block, stream)
            else:
                text = block if isinstance(block, str) else f"# {block.text}"
                stream.write(f"{printable(text)}\n")

    def markdown(self) -> str:
        return "\n\n".join(map(_markdown, self.blocks)) + "\n"


def _markdown(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {markdown.escaped(text)}"
        case Table(header, rows):
            return markdown.table(header, rows)
        case Picture(file, caption):
            return f"![{markdown.escaped(caption)}]({file})"
    return markdown.escaped(block)
