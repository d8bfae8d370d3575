"""Reads turns from a pipe as they come: JSON Lines, CSV or text, each row before the next line."""

from collections.abc import Iterator
from itertools import chain, count, islice, repeat
from typing import BinaryIO

from dialact.core.errors import DialactError
from dialact.formats import jsonl
from dialact.formats.rows import Row, RowError
from dialact.formats.source import Options, Source
from dialact.formats.structured.messages import is_message, message_row
from dialact.formats.structured.records import record_row
from dialact.formats.tables import separated, table
from dialact.formats.text import prefixes

LONGEST_LINE = 2**20

_FORMATS = ("json", "csv", "text", "plain")


def read_live(pipe: BinaryIO, options: Options) -> Iterator[tuple[Row, bool]]:
    """Each row, and whether it is a chat message. The first line decides the format."""
    if options.format not in (None, *_FORMATS):
        raise DialactError(f"live input is {', '.join(_FORMATS)}. Name any other format's file.")
    lines, blank = _lines(pipe, options.encoding or "utf-8-sig"), 0
    for first in lines:
        if first.strip():
            break
        blank += 1
    else:
        return
    header = _header(first, options)
    format = options.format or ("json" if first.lstrip()[0] == "{" else "csv" if header else "text")
    numbered: Iterator[str] = chain(repeat("\n", blank), [first], lines)
    source = Source(None, options)
    if format == "json":
        for number, value in jsonl.values(numbered):
            chat = is_message(value)
            row = message_row(number, value, source) if chat else record_row(number, value)
            yield row, chat or row.ends_message is not None
            source.aside.clear()
    elif format == "csv":
        if not header:
            raise table.no_header(separated.tops([first]), options)
        columns, doubts = header[0]._replace(line=blank + 1), source.doubts
        for row in table.rows(separated.body(lines, columns, header[1]), columns, source):
            yield row._replace(doubt=" ".join(doubts) or None), False
            doubts.clear()
            source.aside.clear()
    else:
        numbered = numbered if options.format else _without_records(numbered, options)
        read = prefixes.read_plain if format == "plain" else prefixes.read_live_turns
        yield from zip(read(numbered), repeat(False))


def _header(line: str, options: Options) -> tuple[table.Header, str] | None:
    return None if prefixes.find_prefix(line) else separated.find_header([line], options)


def _without_records(lines: Iterator[str], options: Options) -> Iterator[str]:
    """A title such as `Exported: today` looks like a turn, until a table or JSON follows it."""
    for number, line in enumerate(islice(lines, table.MOST_TITLE_LINES), 1):
        if line.startswith('{"') or _header(line, options):
            raise RowError(number, "a table or JSON starts here. Remove the lines above it.")
        yield line
    yield from lines


def _lines(pipe: BinaryIO, encoding: str) -> Iterator[str]:
    for number in count(1):
        if not (data := pipe.readline(LONGEST_LINE + 1)):
            return
        if len(data) > LONGEST_LINE:
            raise RowError(number, f"longer than the limit of {LONGEST_LINE >> 20} MiB. Split it.")
        try:
            line = data.decode(encoding).rstrip("\r\n")
        except UnicodeDecodeError:
            line = "\0"
        if "\0" in line or "\r" in line:
            raise RowError(
                number,
                "live input must be lines that end in a line feed, in UTF-8 or the --encoding",
            )
        yield line + "\n"
