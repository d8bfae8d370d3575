"""The transcripts of recordings, kept so that each is recognised once and can be corrected."""

import hashlib
import json
import os
from collections.abc import Mapping
from contextlib import suppress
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


@dataclass(frozen=True, order=True)
class Kept:
    """A table of segment records without acts, and a note beside it on where it came from."""

    path: Path

    @property
    def note(self) -> Path:
        return self.path.with_suffix(".json")

    @cached_property
    def about(self) -> dict[str, str]:
        """Empty if the note is lost, so that the table then counts as corrected."""
        try:
            return dict(json.loads(self.note.read_bytes()))
        except (OSError, ValueError, TypeError):
            return {}

    @property
    def corrections(self) -> str:
        """A digest of the table if someone has changed it, or else nothing."""
        return "" if (now := _digest(self.path)) == self.about.get("digest") else now

    def fits(self, settings: Settings) -> bool:
        return all(self.about.get(key) == value for key, value in settings.items() if value)

    def remember(self, recording: Path, **more: object) -> None:
        about = self.about | more | {"recording": str(recording.resolve())}
        if about != self.about:
            with atomic_text(self.note) as stream:
                json.dump(about, stream)
            self.note.chmod(0o600)

    def delete(self) -> None:
        self.path.unlink(missing_ok=True)
        self.note.unlink(missing_ok=True)
        with suppress(OSError):  # it holds others
            self.path.parent.rmdir()


def all_kept(recording: Path | None = None) -> list[Kept]:
    """Also those of which only the note is left. A recording is known by its content."""
    files = home().glob(f"{_digest(recording) if recording else '*'}/*-????????.*")
    return sorted({Kept(f.with_suffix(".csv")) for f in files if f.suffix in (".csv", ".json")})


def find(recording: Path, settings: Settings) -> Kept | None:
    """One that someone has corrected, or else the newest with the settings that are given."""
    found = (own for own in all_kept(recording) if own.path.is_file())
    usable = (own for own in found if own.corrections or own.fits(settings))
    return max(usable, key=lambda k: (bool(k.corrections), k.path.stat().st_mtime), default=None)


def keep(recording: Path, settings: Settings, conversation: Conversation) -> Kept:
    """Only the user may read it."""
    home().mkdir(0o700, parents=True, exist_ok=True)
    (folder := home() / _digest(recording)).mkdir(0o700, exist_ok=True)
    key = hashlib.sha256(json.dumps(settings).encode()).hexdigest()[:8]
    kept = Kept(folder / f"{recording.stem[:60]}-{key}.csv")
    with atomic_text(kept.path) as stream:
        delimited.write([conversation], stream)
    kept.path.chmod(0o600)
    kept.remember(recording, **settings, digest=_digest(kept.path))
    return Kept(kept.path)


def _digest(path: Path) -> str:
    status = path.stat()
    return _hashed(path.resolve(), status.st_size, status.st_ctime_ns)


@lru_cache(maxsize=64)
def _hashed(path: Path, *state: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]
