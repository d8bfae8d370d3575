"""Fetches corpora, word vectors and weights into the user's cache."""

import bz2
import gzip
import hashlib
import io
import json
import logging
import os
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

from platformdirs import user_cache_path

from dialact.core.errors import DialactError
from dialact.core.files import staged

_STREAMS: dict[str, Callable[[Path], Any]] = {".gz": gzip.open, ".bz2": bz2.open}


def cache() -> Path:
    return Path(os.environ.get("DIALACT_CACHE") or user_cache_path("dialact"))


def cache_key(*facts: object) -> str:
    """A name for something made from these facts. A path stands for the state of its files."""

    def state(path: Path) -> object:
        files = sorted(path.rglob("*")) if path.is_dir() else [path]
        return [(str(f.resolve()), f.stat().st_size, f.stat().st_mtime_ns) for f in files]

    return hashlib.sha256(json.dumps(facts, default=state).encode()).hexdigest()[:16]


def fetch(name: str, url: str, way: str, sha256: str | None = None) -> Path:
    """The cached file, downloaded first if need be. `way` is how to give a copy of one's own.

    Without a hash to compare, it must be a whole archive of the kind that its name says.
    """
    import pooch

    def download(url: str, scratch: str, owner: object) -> None:
        pooch.HTTPDownloader(progressbar=True, timeout=60)(url, scratch, owner)
        _check_archive(Path(scratch), path.suffix, whole=not sha256)

    pooch.get_logger().setLevel(logging.WARNING)
    if (path := cache() / name).exists():
        try:
            _check_archive(path, path.suffix, whole=False)
        except ValueError:  # an earlier release kept whatever came
            path.unlink()
    try:
        pooch.retrieve(url, sha256, path.name, path.parent, downloader=download)
    except (OSError, ValueError) as error:
        raise DialactError(
            f"cannot download {url}: {error!s:.300}. "
            f"Try again, or fetch it yourself and pass it with {way}."
        ) from None
    return path


def _check_archive(path: Path, suffix: str, whole: bool) -> None:
    try:
        if opener := _STREAMS.get(suffix):
            with opener(path) as stream:
                while stream.read(2**20) and whole:
                    pass
        elif suffix == ".zip" or zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if whole and archive.testzip():
                    raise EOFError
        elif not tarfile.is_tarfile(path):
            raise EOFError
    except (OSError, EOFError, zlib.error, zipfile.BadZipFile):
        raise ValueError("what came is not the whole archive, but perhaps a sign-in page") from None


def model_folder(base: str, marker: str) -> Path:
    """The folder with the file `marker`, in a folder or in the zip or tar file at an address."""
    folder = Path(base)
    if base.startswith(("http://", "https://")):
        folder = cache() / "models" / cache_key(base)
        if not folder.exists():
            archive = fetch(f"{folder.name}.download", base, "--base")
            try:
                with staged(folder) as scratch:
                    _unpack(archive, scratch)
            except (tarfile.TarError, zipfile.BadZipFile, EOFError):
                raise DialactError(f"{base}: what came is not a whole zip or tar file") from None
            finally:
                archive.unlink()
    if not (found := sorted(folder.rglob(marker), key=lambda path: len(path.parts))):
        raise DialactError(
            f"{base}: not a folder with {marker}. Give the unpacked model as --base."
        )
    return found[0].parent


def _unpack(archive: Path, folder: Path) -> None:
    if zipfile.is_zipfile(archive):
        shutil.unpack_archive(archive, folder, "zip")
    else:
        with tarfile.open(archive) as packed:
            for member in filter(tarfile.TarInfo.isfile, packed):  # no links, devices or modes
                target = folder / member.name
                if not target.resolve().is_relative_to(folder.resolve()):
                    raise tarfile.TarError
                target.parent.mkdir(parents=True, exist_ok=True)
                with target.open("wb") as file:
                    shutil.copyfileobj(packed.extractfile(member) or io.BytesIO(), file)
