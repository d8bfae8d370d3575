"""The transcripts of recordings, kept so that each is recognised once and can be corrected."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

from platformdirs import user_data_path

from dialact.core.conversation import Conversation
from dialact.core.files import atomic_text
from dialact.formats import delimited

Settings = Mapping[str, object]  # those with which it was recognised; None where none was given


def home() -> Path:
    """Not among caches, which get cleared, since it may hold corrections."""
    return Path(os.environ.get("DIALACT_CACHE") or user_data_path("dialact")) / "transcripts"


@dataclass(frozen=True)
class Kept:
    """A table of segment records without acts, and a note beside it on where it came from."""

    note: Path

    @property
    def path(self) -> Path:
        return self.note.with_suffix(".csv")

    @cached_property
    def about(self) -> dict[str, str]:
        about: dict[str, str] = json.loads(self.note.read_bytes())
        return about

    @property
    def corrections(self) -> str:
        """A digest of the table if someone has changed it, or else nothing."""
        return "" if (now := _digest(self.path)) == self.about["digest"] else now

    def delete(self) -> None:
        self.path.unlink()
        self.note.unlink()
        if not any(_in([self.note.parent])):
            shutil.rmtree(self.note.parent)


def all_kept(recording: Path | None = None) -> list[Kept]:
    """The newest first. A recording is known by its content, so it may be moved or renamed."""
    folders = [home() / _digest(recording)] if recording else home().glob("*")
    return sorted(_in(folders), key=lambda own: -own.note.stat().st_mtime_ns)


def _in(folders: Iterable[Path]) -> Iterator[Kept]:
    found = (Kept(note) for folder in folders for note in folder.glob("*.json"))
    return (own for own in found if own.path.is_file())


def find(recording: Path, settings: Settings) -> Kept | None:
    """One that was made with the settings that are given. A corrected one comes first."""
    given = {key: value for key, value in settings.items() if value}.items()
    fitting = [own for own in all_kept(recording) if given <= own.about.items()]
    return max(fitting, key=lambda own: bool(own.corrections), default=None)


def keep(recording: Path, settings: Settings, conversation: Conversation) -> Kept:
    """Only the user may read it."""
    home().mkdir(0o700, parents=True, exist_ok=True)
    (folder := home() / _digest(recording)).mkdir(0o700, exist_ok=True)
    key = hashlib.sha256(json.dumps(settings).encode()).hexdigest()[:8]
    kept = Kept(folder / f"{recording.stem[:60]}-{key}.json")
    with atomic_text(kept.path) as stream:
        delimited.write([conversation], stream)
    about = {**settings, "recording": str(recording.resolve()), "digest": _digest(kept.path)}
    with atomic_text(kept.note) as stream:
        json.dump(about, stream)
    for path in (kept.path, kept.note):
        path.chmod(0o600)
    return kept


def _digest(path: Path) -> str:
    status = path.stat()
    return _hashed(path.resolve(), status.st_size, status.st_ctime_ns)


@lru_cache(maxsize=64)
def _hashed(path: Path, *state: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]
