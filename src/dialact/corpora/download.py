"""Fetches corpora, word vectors and weights into the user's cache."""

import hashlib
import json
import os
import shutil
import tarfile
import urllib.request
import zipfile
from http.client import HTTPException
from pathlib import Path

from platformdirs import user_cache_path
from tqdm import tqdm

from dialact.core.errors import DialactError
from dialact.core.files import staged


def cache() -> Path:
    return Path(os.environ.get("DIALACT_CACHE") or user_cache_path("dialact"))


def cache_key(*facts: object) -> str:
    """A name for something made from these facts. A path stands for the state of its files."""

    def state(path: Path) -> object:
        files = sorted(path.rglob("*")) if path.is_dir() else [path]
        return [(str(f.resolve()), f.stat().st_size, f.stat().st_mtime_ns) for f in files]

    return hashlib.sha256(json.dumps(facts, default=state).encode()).hexdigest()[:16]


def fetch(name: str, url: str, way: str) -> Path:
    """The cached file, downloaded first if need be. `way` is how to give a copy of one's own."""
    path = cache() / name
    if path.exists():
        return path
    try:
        with urllib.request.urlopen(url, timeout=60) as response, staged(path) as scratch:
            with (
                tqdm.wrapattr(response, "read", total=response.length, desc=path.name) as body,
                scratch.open("wb") as file,
            ):
                shutil.copyfileobj(body, file)
            if response.length or (path.suffix == ".zip" and not zipfile.is_zipfile(scratch)):
                raise OSError("what came is not the whole file")
    except (OSError, HTTPException) as error:
        raise DialactError(
            f"cannot download {url}: {getattr(error, 'reason', error)}. "
            f"Try again, or fetch it yourself and pass it with {way}."
        ) from None
    return path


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
            packed.extractall(folder, filter="data")
