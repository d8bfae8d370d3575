"""The one rule for what an output may replace.

A file that the user names is kept if it holds a transcript or people's acts. In an output folder,
only what the same `maker` wrote there and nobody has changed is replaced. An input never is.

A folder has room for notes of what was written. A named file has none, so the microseconds of its
modification time are set from its content: any edit or copy breaks that seal, and the file is kept.
"""

import hashlib
import os
import re
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import TextIO

from dialact.core.errors import DialactError
from dialact.core.extra import is_true
from dialact.core.files import staged, text_output
from dialact.formats.catalogue import is_recording
from dialact.formats.results import is_result, opens_as_a_result
from dialact.formats.rows import Row
from dialact.formats.source import Source
from dialact.formats.transcript import has_acts, parse_transcript

STATE = Path(".dialact")  # inside an output folder

_WRITTEN = STATE / "written"  # an empty file for each result, named by its path and its content
_NEARLY_EMPTY = 64  # bytes, as an editor leaves when all the text is deleted
_MICROSECONDS = 10**6
_PROSE = re.compile(rb"\w \w+ \w|\n.|\0")  # or any table, or anything packed


class Outputs:
    """Some files that appear together when the block ends, or not at all.

    `earlier` says whether an earlier release wrote a file in `folder`, which it kept no note of.
    """

    def __init__(
        self,
        folder: Path | None = None,
        overwrite: bool = False,
        inputs: Iterable[Path] = (),
        earlier: Callable[[Path], bool] = lambda path: False,
        maker: str = "",
    ) -> None:
        self._maker = os.fsencode(maker)
        self._folder, self._overwrite, self._earlier = folder, overwrite, earlier
        existing = [path for path in inputs if path.exists()]
        self._files = {_identity(path) for path in existing if path.is_file()}
        self._folders = [path.resolve() for path in existing if path.is_dir()]
        self._staged: dict[Path, Path] = {}
        self._superseded: set[Path] = set()
        self._stack = ExitStack()
        if folder and not folder.exists():
            self._stack.callback(_remove_if_empty, folder)

    def __enter__(self) -> "Outputs":
        return self

    def __exit__(self, kind: type[BaseException] | None, *details: object) -> None:
        if kind:
            self._stack.__exit__(kind, *details)  # type: ignore[arg-type]
            return
        with self._stack:
            files = {target: new for target, new in self._staged.items() if new != target}
            for target, new in files.items():
                if target.exists() and _digest(target) != _digest(new):
                    _refuse(target, self._objection(target))
            removed = self._removable()
            outdated = {self._note(old, old) for old in (*files, *removed) if old.exists()}
            for note in filter(None, (self._note(target, new) for target, new in files.items())):
                note.parent.mkdir(parents=True, exist_ok=True)
                note.touch()
                outdated.discard(note)
            for new in filter(Path.is_file, () if self._folder else files.values()):
                with suppress(OSError):  # not every share lets one set it
                    written = new.stat().st_mtime_ns // 1000
                    sealed = 1000 * (written - (written - self._seal(new)) % _MICROSECONDS)
                    os.utime(new, ns=(sealed, sealed))
        for old in removed:
            (shutil.rmtree if old.is_dir() else os.unlink)(old)
        for note in filter(None, outdated):
            note.unlink(missing_ok=True)

    def check(self, target: Path) -> None:
        """Refuse now what `add` would. A file with acts may yet come out the same, so it waits."""
        if target.is_file() and _identity(target) in self._files:
            raise DialactError(f"{target} is an input and would be overwritten. Name another file.")
        if any(target.resolve().is_relative_to(folder) for folder in self._folders):
            raise DialactError(f"{target} is inside an input folder. Choose another place.")
        if (objection := self._objection(target)) and not has_acts(_rows(target)):
            _refuse(target, objection)

    def add(self, target: Path) -> Path:
        """Where to write what will become this file."""
        if target in self._staged:
            raise DialactError(f"two inputs would be written to {target}. Rename one of them.")
        self.check(target)
        self._staged[target] = self._stack.enter_context(staged(target))
        return self._staged[target]

    def supersede(self, earlier: Path) -> None:
        """If this is an earlier result, it must not stay beside the new ones."""
        if earlier.exists():
            self._superseded.add(earlier)

    def _removable(self) -> list[Path]:
        """By identity, since a name in other capitals may be the same file."""
        kept = {_identity(target) for target in self._staged if target.exists()} | self._files
        found = {_identity(old): old for old in sorted(self._superseded)}
        own = []
        for old in (found[key] for key in found if key not in kept):
            if self.is_unchanged(old):
                own.append(old)
            elif has_acts(_rows(old)):
                raise DialactError(
                    f"{old} would stay as an outdated copy, since it was not written by dialact "
                    "or has been changed. Move it away, or name another output."
                )
        return own

    def is_unchanged(self, path: Path) -> bool:
        """Whether this file in the output folder is as dialact wrote it."""
        note = self._note(path, path)
        return bool(note and note.exists()) or self._earlier(path)

    def _objection(self, target: Path) -> str | None:
        if not (target.is_file() or target.is_dir()) or is_blank(target):
            return None
        if target.is_dir() and target == (self._folder or target):
            raise DialactError(f"{target} is a folder that is not empty. Choose another name.")
        if self._overwrite:
            return None
        if not self._folder:
            sealed = target.stat().st_mtime_ns // 1000 % _MICROSECONDS == self._seal(target)
            return _worth_keeping(target, sealed)
        if self.is_unchanged(target):
            return None
        return "was not written by dialact for this, or has been changed since"

    def _seal(self, path: Path) -> int:
        return int.from_bytes(hashlib.sha256(self._maker + _digest(path)).digest()) % _MICROSECONDS

    def _note(self, target: Path, content: Path) -> Path | None:
        if not self._folder or target == self._folder:
            return None
        name = os.fsencode(target.relative_to(self._folder).as_posix())
        key = hashlib.sha256(self._maker + name + _digest(content)).hexdigest()
        return self._folder / _WRITTEN / key[:2] / key[2:32]


@contextmanager
def text_to(path: Path | None, overwrite: bool = False) -> Iterator[TextIO]:
    """A file that the user named, or else standard output."""
    with Outputs(None, overwrite) as outputs, text_output(path and outputs.add(path)) as stream:
        yield stream


def is_blank(path: Path) -> bool:
    if path.is_dir():
        return not any(path.iterdir())
    small = path.stat().st_size <= _NEARLY_EMPTY
    return small and not path.read_bytes().strip(b"\xef\xbb\xbf \r\n")


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _digest(path: Path) -> bytes:
    if path.is_dir():  # a ConvoKit corpus
        parts = (os.fsencode(own.name) + _digest(own) for own in sorted(path.iterdir()))
        return hashlib.sha256(b"".join(parts)).digest()
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _refuse(target: Path, objection: str | None) -> None:
    if objection:
        raise DialactError(f"{target} {objection}. Name another output, or give --overwrite.")


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino


def _rows(path: Path) -> list[Row]:
    try:
        return [] if is_recording(path) else parse_transcript(Source(path), path.name).rows
    except DialactError:
        return []


def _worth_keeping(path: Path, sealed: bool) -> str | None:
    if is_result(path) or opens_as_a_result(path):
        return None
    rows = _rows(path)
    if any(is_true(row.extra.get("checked")) for row in rows):
        return "holds checked records"
    if sealed or rows:
        return None if sealed else "holds a transcript"
    with path.open("rb") as file:  # it may only need its columns named
        return "may hold a transcript or a table" if _PROSE.search(file.read(2**16)) else None
