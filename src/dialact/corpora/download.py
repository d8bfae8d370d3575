"""Fetches a corpus's archive into the user's cache."""

import os
import shutil
import urllib.request
import zipfile
from http.client import HTTPException
from pathlib import Path

from platformdirs import user_cache_path
from tqdm import tqdm

from dialact.core.errors import DialactError
from dialact.core.files import staged


def fetch(name: str, url: str) -> Path:
    """The cached archive, downloaded first if need be. A broken download is never kept."""
    path = Path(os.environ.get("DIALACT_CACHE") or user_cache_path("dialact")) / f"{name}.zip"
    if path.exists():
        return path
    try:
        with urllib.request.urlopen(url, timeout=60) as response, staged(path) as scratch:
            with (
                tqdm.wrapattr(response, "read", total=response.length, desc=path.name) as body,
                scratch.open("wb") as file,
            ):
                shutil.copyfileobj(body, file)
            if not zipfile.is_zipfile(scratch):
                raise OSError("what came is not a whole zip file")
    except (OSError, HTTPException) as error:
        raise DialactError(
            f"cannot download {url}: {getattr(error, 'reason', error)}. "
            "Try again, or fetch it yourself and pass it with --from."
        ) from None
    return path
