"""Opens a transcript: finds its format, reads it and checks all of it before any is used."""

import io
import logging
import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from bs4 import UnicodeDammit

from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError
from dialact.formats import dialogue, jsonl, table
from dialact.formats.rows import Row, RowError, conversations

STDIN = "-"
LARGEST_FILE = 2**29

Reader = Callable[[Sequence[str]], Iterator[Row]]

_READERS: dict[str, Reader] = {
    ".csv": table.read,
    ".tsv": table.read,
    ".jsonl": jsonl.read,
    ".ndjson": jsonl.read,
}
# These would pass for `Speaker: text` in places, and have their mark-up tagged as words.
_OTHER_FORMATS = {
    *(".vtt", ".srt", ".stm", ".ctm", ".rttm", ".eaf", ".textgrid", ".cha", ".xml", ".html"),
    *(".docx", ".doc", ".rtf", ".pdf", ".xlsx", ".xls", ".ods"),
}
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"')
_LEGACY = "windows-1252"
_FEWEST_TO_JUDGE = 8
_EMPTY = "it is empty. Give a transcript with at least one turn."
_WHAT_WE_READ = 'Save it as CSV, as segment JSONL, or as text with "Speaker: text" lines.'


@dataclass(frozen=True)
class Transcript:
    """A checked file. Iterating it makes its conversations one at a time."""

    name: str
    default_id: str
    rows: list[Row]

    def __iter__(self) -> Iterator[Conversation]:
        return conversations(self.rows, self.default_id)

    @property
    def ids(self) -> list[str]:
        return list(dict.fromkeys(row.conversation or self.default_id for row in self.rows))


def read(path: str | os.PathLike[str]) -> Conversation:
    """Read the one conversation in a CSV, TSV, segment JSONL or `Speaker: text` file."""
    transcript = open_transcript(path)
    if (number := len(transcript.ids)) > 1:
        raise DialactError(
            f"{transcript.name} holds {number} conversations. Read it with dialact.read_all."
        )
    return next(iter(transcript))


def read_all(path: str | os.PathLike[str]) -> Iterator[Conversation]:
    """Read each conversation in a file, in order of first appearance."""
    return iter(open_transcript(path))


def open_transcript(path: str | os.PathLike[str], *, labelled: bool = False) -> Transcript:
    """Read a file, or standard input for `-`. With `labelled`, every row must have an act."""
    piped = path == STDIN
    name, file = "standard input" if piped else os.fspath(path), Path(path)
    try:
        if (suffix := file.suffix.lower()) in _OTHER_FORMATS and file.exists():
            raise DialactError(f"dialact does not read {suffix} files. {_WHAT_WE_READ}")
        lines, encoding = _lines(None if piped else file)
        rows = [row for row in (_READERS.get(suffix) or _by_content(lines))(lines) if row.text]
        if not rows:
            raise DialactError("it has no words. Give a transcript with at least one turn.")
        for row in rows if labelled else ():
            if row.act is None:
                raise RowError(
                    row.line, 'no "act". Each row needs its label in that field or column.'
                )
    except DialactError as error:
        raise DialactError(f"{name}{',' if isinstance(error, RowError) else ':'} {error}") from None
    for doubt in _doubts(rows, encoding):
        logging.getLogger("dialact").warning("%s: %s", name, doubt)
    return Transcript(name, "stdin" if piped else file.stem, rows)


def open_transcripts(paths: Sequence[str]) -> list[Transcript]:
    """Open several files, keeping their conversations' ids apart."""
    transcripts = [open_transcript(path) for path in paths]
    stems = Counter(transcript.default_id for transcript in transcripts)
    transcripts = [
        replace(t, default_id=t.name) if stems[t.default_id] > 1 else t for t in transcripts
    ]
    owners: dict[str, str] = {}
    for transcript in transcripts:
        for name in transcript.ids:
            if name in owners:
                raise DialactError(
                    f"{owners[name]} and {transcript.name} both have a conversation {name!r}. "
                    "Give each file once, and tag files with the same ids separately."
                )
            owners[name] = transcript.name
    return transcripts


def _lines(path: Path | None) -> tuple[list[str], str]:
    """The lines of a file or of standard input, and the encoding that they were in."""
    try:
        if path is None:
            data = sys.stdin.buffer.read(LARGEST_FILE + 1)
        else:
            data = path.read_bytes() if path.stat().st_size <= LARGEST_FILE else None
    except FileNotFoundError:
        raise DialactError("no such file. Check the name and the folder.") from None
    except IsADirectoryError:
        raise DialactError("this is a folder. Name the files in it.") from None
    except OSError as error:
        raise DialactError(f"cannot read it: {error.strerror}") from None
    if data is None or len(data) > LARGEST_FILE:
        raise DialactError(f"larger than the limit of {LARGEST_FILE >> 20} MiB. Split it.")
    if not data:
        raise DialactError(_EMPTY)
    decoded = UnicodeDammit(data, user_encodings=["utf-8", _LEGACY])
    text, encoding = decoded.unicode_markup or "", decoded.original_encoding or ""
    if decoded.contains_replacement_characters or not encoding.startswith(("utf", _LEGACY)):
        raise DialactError("it is not text in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    if not text.strip():
        raise DialactError(_EMPTY)
    if "\0" in text:
        raise DialactError(
            "it holds NUL bytes, so is not text, or is UTF-16 without a byte order mark. "
            "Save it as UTF-8 text."
        )
    return io.StringIO(text, newline=None).readlines(), encoding


def _by_content(lines: Sequence[str]) -> Reader:
    if _JSON.match("".join(lines[:20])):
        return jsonl.read
    header = table.find_header(lines)
    if header is None or dialogue.find_prefix(lines[header.line - 1]):
        return dialogue.read
    return table.read


def _doubts(rows: list[Row], encoding: str) -> Iterator[str]:
    """Where the file could be read, but perhaps not as its author meant."""
    if encoding == _LEGACY:
        yield "not UTF-8, so read as Windows-1252. If letters look wrong, save it as UTF-8."
    if doubts := [row.doubt for row in rows if row.doubt]:
        yield doubts[0] + (f" ({len(doubts) - 1} more like this)" if doubts[1:] else "")
    if len(rows) >= _FEWEST_TO_JUDGE and len({row.speaker for row in rows}) == len(rows):
        yield f"no speaker speaks twice. Is {rows[1].speaker!r:.50} really a speaker?"
    if len(rows) >= _FEWEST_TO_JUDGE and all(row.text.isdigit() for row in rows):
        yield 'every text is a number. Name the column that holds the words "text".'
