"""What a reader is given and what it returns."""

import io
import os
import re
import sys
import zipfile
from codecs import BOM_UTF8
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path, PurePath
from typing import NamedTuple

from dialact.core.errors import DialactError
from dialact.core.record import FIELDS
from dialact.formats import limits
from dialact.formats.decoding import decode
from dialact.formats.labels import Placed
from dialact.formats.rows import Row

LARGEST_FILE = 100 * 2**20  # also for what a .docx or .xlsx unpacks to
_LARGEST_IF_LIFTED = 512 * 2**20

LINE = re.compile(r".*\n|.+")
_OWN_RECORD = re.compile(rb'\{"conversation": ?".*"act_name": ?.*"resumed": ?(?:true|false)')
_OWN_HEADER = re.compile("[,\t]".join(FIELDS[:-1]).encode())
_BLOCK = 2**20  # bytes
_EMPTY = "it is empty. Give a transcript with at least one turn."

# Writes the user's own file, with the acts of its rows added, to a path.
Annotate = Callable[[Sequence[Placed], Path], None]


@dataclass(frozen=True)
class Options:
    """What a user may say about a file, where dialact would otherwise choose."""

    format: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)  # from record field to column name
    tiers: Sequence[str] = ()
    rttm: Path | None = None
    speakers: Mapping[str, str] = field(default_factory=dict)  # from old name to new
    encoding: str | None = None
    recogniser: str | None = None
    voices: int | None = None
    language: str | None = None

    def __post_init__(self) -> None:
        if self.recogniser and Path(self.recogniser).is_dir():  # it is stored, and sent to workers
            object.__setattr__(self, "recogniser", str(Path(self.recogniser).resolve()))


@dataclass(frozen=True)
class Document:
    rows: list[Row]
    annotate: Annotate | None = None
    rows_bind: bool = False
    layout: str = ""  # which of the format's kinds it is
    is_records: bool = False  # a table as dialact writes one, whose times are seconds
    language: str | None = None  # a recogniser's


class Aside(NamedTuple):
    """Something in a file that was not read as speech."""

    line: int  # 0 where there are no lines
    reason: str
    text: str


@dataclass(frozen=True)
class Upload:
    """A file that is not on disk. Its name is never used as a path."""

    name: str
    data: bytes
    largest: int  # what it may unpack to


@dataclass
class Source:
    """A file, an upload, or else standard input. Readers add their warnings to `doubts`."""

    path: Path | None
    options: Options = field(default_factory=Options)
    doubts: list[str] = field(default_factory=list)
    upload: Upload | None = None
    aside: list[Aside] = field(default_factory=list)
    lean: bool = False  # of records, keep only what scoring needs
    threads: int | None = None  # for a recording, where others are at work too
    plain_utf8: bool = field(default=True, init=False)  # known once `text` has been read

    @property
    def shows_progress(self) -> bool:
        return not (self.threads or self.upload)

    @property
    def may_be_large(self) -> bool:
        """Segment records that dialact wrote open in every release, whatever its other limits."""
        asked = os.environ.get(limits.LARGE_FILES) == "1"
        return not self.upload and bool(asked or self.is_ours or _OWN_HEADER.match(self._top))

    @property
    def is_ours(self) -> bool:
        return bool(_OWN_RECORD.match(self._top))

    @cached_property
    def is_our_lines(self) -> bool:
        """Whether it is JSON Lines that dialact wrote, and within the limit."""
        if not (self.path and self.path.suffix == ".jsonl" and self.is_ours):
            return False
        return self.path.stat().st_size <= _LARGEST_IF_LIFTED

    @cached_property
    def _top(self) -> bytes:
        if not (self.path and os.access(self.path, os.R_OK) and self.path.is_file()):
            return b""
        with self.path.open("rb") as file:
            return file.readline(2**16)

    def set_aside(self, line: int, reason: str, text: str) -> None:
        if text := text.strip():
            self.aside.append(Aside(line, reason, text))

    @property
    def name(self) -> PurePath:
        return self.path or PurePath(self.upload.name if self.upload else "stdin")

    @cached_property
    def data(self) -> bytes:
        data: bytes | None
        largest = _largest_file()
        try:
            if self.upload:
                data = self.upload.data
            elif self.path is None:
                data = sys.stdin.buffer.read(largest + 1)
            else:
                with self.path.open("rb") as file:
                    small = self.path.stat().st_size <= largest
                    data = file.read(largest + 1) if small else None
        except FileNotFoundError:
            raise DialactError("no such file. Check the name and the folder.") from None
        except OSError as error:
            raise DialactError(f"cannot read it: {error.strerror}") from None
        if data is None or len(data) > largest:
            raise DialactError(f"larger than the limit of {largest >> 20} MiB. Split it.")
        if not data:
            raise DialactError(_EMPTY)
        return data

    @cached_property
    def text(self) -> str:
        """The content, with every line ending in a line feed alone."""
        if not (text := self._decoded(self.data)) or text.isspace():
            raise DialactError(_EMPTY)
        del self.data  # nothing needs the bytes again
        return text

    def each_line(self) -> Iterator[str]:
        """A file of our own records is never in memory as a whole."""
        if not (self.path and self.is_our_lines):
            yield from (match[0] for match in LINE.finditer(self.text))
            return
        with self.path.open("rb") as file:
            done = 0
            while block := file.readlines(_BLOCK):
                yield from LINE.findall(self._decoded(b"".join(block), done))
                done += len(block)

    def _decoded(self, data: bytes, lines_before: int = 0) -> str:
        text, encoding = decode(data, self.options.encoding, lines_before)
        self.plain_utf8 = encoding in ("ascii", "utf-8") and not data.startswith(BOM_UTF8)
        if not (self.options.encoding or encoding.startswith(("ascii", "utf"))):
            self.doubts.append(
                f"it was read as {encoding}. If letters look wrong, give --encoding."
            )
        limits.DECODED.check(sys.getsizeof(text))
        return text.replace("\r\n", "\n").replace("\r", "\n")

    @cached_property
    def lines(self) -> list[str]:
        return LINE.findall(self.short_text)

    @cached_property
    def short_text(self) -> str:
        """The text, if it is short enough to be split into lines and words."""
        limits.DECODED.check(2 * sys.getsizeof(self.text))  # its lines are a second copy
        limits.LINES.check(self.text.count("\n"))
        limits.WORDS.check_words(self.text)
        return self.text

    def package(self) -> io.BytesIO:
        """The content as an Office package that is safe to unpack and parse."""
        with damaged("Office file"), zipfile.ZipFile(io.BytesIO(self.data)) as package:
            members = package.infolist()
            largest = self.upload.largest if self.upload else _largest_file()
            if sum(member.file_size for member in members) > largest:
                raise DialactError(
                    f"it unpacks to more than the limit of {largest / 2**20:.3g} MiB. Split it."
                )
            for member in members:
                if not member.filename.lower().endswith(".svg"):  # pictures are never parsed
                    refuse_entities(package.read(member).replace(b"\0", b""))
        return io.BytesIO(self.data)


def _largest_file() -> int:
    return _LARGEST_IF_LIFTED if limits.are_lifted() else LARGEST_FILE


def refuse_entities(xml: bytes) -> None:
    if b"<!ENTITY" in xml:
        raise DialactError(
            "it declares XML entities, which dialact never expands. "
            "Save it again from the program that it is meant for."
        )


@contextmanager
def damaged(kind: str) -> Iterator[None]:
    """Turn whatever a parsing library raises on a broken file into our own error."""
    try:
        yield
    except DialactError:
        raise
    except Exception as error:
        raise DialactError(
            f"not a whole {kind} ({type(error).__name__}: {error!s:.120}). "
            "Open it in its own program and save it again."
        ) from None
