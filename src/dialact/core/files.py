"""Atomic writes: an output appears whole or not at all."""

import errno
import os
import re
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import TextIO

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_SCRATCH = re.compile(r"\.dialact-[0-9a-f]{12}\.(?:tmp|old)")


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Yield a scratch path beside `path`; the file or folder made there replaces it on success."""
    if path.exists() and not (path.is_file() or path.is_dir()):
        yield path  # a device or a pipe must not be replaced
        return
    path = path.resolve()
    if not path.parent.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".dialact-{uuid.uuid4().hex[:12]}.tmp")
    old = scratch.with_suffix(".old")
    try:
        yield scratch
        if scratch.is_dir() and path.is_dir():
            path.replace(old)
        elif path.is_file():
            shutil.copymode(path, scratch)
        scratch.replace(path)
        shutil.rmtree(old, ignore_errors=True)
    except OSError as error:
        # The user knows nothing of the scratch name, and a failed write has no name at all.
        if error.filename == str(scratch) or (error.errno in _NO_ROOM and not error.filename):
            error.filename = str(path)
        raise
    finally:
        if scratch.is_dir():
            shutil.rmtree(scratch)
        elif scratch.exists():
            scratch.unlink()


def remove_leftovers(folder: Path) -> None:
    """Remove the scratch files that a killed process left anywhere in a folder."""
    for parent, folders, files in os.walk(folder):
        for name in filter(_SCRATCH.fullmatch, files):
            Path(parent, name).unlink(missing_ok=True)
        for name in filter(_SCRATCH.fullmatch, folders):
            shutil.rmtree(Path(parent, name), ignore_errors=True)


@contextmanager
def atomic_text(path: Path) -> Iterator[TextIO]:
    """Open `path` for writing, so that it changes only if the block succeeds."""
    with (
        nullcontext(path) if path.is_dir() else staged(path) as target,
        target.open("w", encoding="utf-8", errors="backslashreplace", newline="") as stream,
    ):
        yield stream


def text_output(path: Path | None) -> AbstractContextManager[TextIO]:
    """A file that is written atomically, or else standard output."""
    return atomic_text(path) if path else nullcontext(sys.stdout)
