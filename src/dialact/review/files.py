"""How a workspace knows its transcripts' files again, also under other names."""

import hashlib
import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any

from dialact.core.conversation import Conversation, Links
from dialact.core.errors import DialactError
from dialact.core.extra import as_text
from dialact.core.record import FIELDS
from dialact.formats.recordings import corrections, is_unheard
from dialact.formats.source import Options, Source
from dialact.formats.transcript import Transcript, parse_transcript
from dialact.review.store import Store, packed
from dialact.review.texts import Text

Content = tuple[str, ...]  # each conversation's words and times, as the workspace stores them


def reading_of(fields: dict[str, Any]) -> Options:
    return replace(Options(**fields), rttm=Path(fields["rttm"]) if fields["rttm"] else None)


def reread(store: Store, name: str, reading: str) -> Transcript | None:
    """A file in the workspace's folder, read in a way that the workspace has stored."""
    source = Source(store.path.parent / name, reading_of(json.loads(reading)))
    try:
        return None if is_unheard(store.path.parent / name) else parse_transcript(source, name)
    except DialactError:
        return None


def stamp_of(path: Path) -> str:
    status = path.stat()
    return f"{status.st_size} {status.st_mtime_ns}{corrections(path)}"


def is_current(stamp: str | None, path: Path) -> bool:
    """On another machine, a workspace has the only transcript of a recording."""
    same_size = stamp is not None and stamp.startswith(f"{path.stat().st_size} ")
    return stamp == stamp_of(path) or (same_size and is_unheard(path))


def digest_of(transcript: Transcript) -> str:
    table = transcript.originals[0].format in ("csv", "xlsx")
    records = packed([list(_contents(conversation, table)) for conversation in transcript])
    return hashlib.sha256(records.encode()).hexdigest()


def _contents(conversation: Conversation, table: bool) -> Iterator[dict[str, object]]:
    """The records as workspaces have always hashed them, whatever the record has gained since."""
    for record, segment in zip(conversation.records(), conversation, strict=True):
        own = {key: record[key] for key in FIELDS}
        for key, value in segment.extra.items():
            own.setdefault(key, as_text(value) if table and key in Links._fields[1:] else value)
            if key == "checked" and "tagset" in record:
                own["tagset"] = record["tagset"]
        yield own


def has_edits(store: Store, name: str) -> bool:
    query = """SELECT 1 FROM edits JOIN conversations ON conversations.id = conversation
        WHERE file = ? AND undone_by IS NULL LIMIT 1"""
    return bool(store.one(query, name))


def free_name(store: Store, file: str, id: str) -> str:
    """A conversation's id, with its file before it if another has the same."""
    id = id.encode(errors="backslashreplace").decode()
    while store.one("SELECT 1 FROM conversations WHERE name = ?", id):
        id = f"{file}: {id}"
    return id


def _content(transcript: Transcript | None) -> Content:
    texts = map(Text.of, transcript or ())
    return tuple(packed({"words": text.words, "clock": text.clock}) for text in texts)


class Renames:
    """A file was renamed if it holds what the workspace's file of another name no longer does."""

    def __init__(self, store: Store) -> None:
        self._store, self._folder = store, store.path.parent
        rows = store.run("SELECT path, stamp, reading FROM files ORDER BY path")
        self._stamps: dict[str, str] = {name: stamp for name, stamp, _ in rows}
        self._readings: dict[str, str] = {name: reading for name, _, reading in rows}

    def _stamp(self, name: str) -> str | None:
        try:
            return stamp_of(self._folder / name)
        except OSError:
            return None

    def _stored(self, name: str) -> Content:
        query = """SELECT shown FROM texts JOIN conversations ON id = conversation
            WHERE file = ? ORDER BY id"""
        return tuple(shown for (shown,) in self._store.run(query, name))

    def _now(self, name: str, reading: str) -> Content:
        if self._readings.get(name) == reading and self._stamp(name) == self._stamps[name]:
            return self._stored(name)
        return _content(reread(self._store, name, reading))

    @cached_property
    def _left(self) -> dict[str, dict[Content, list[str]]]:
        """The names whose files are gone or hold something else, by their reading and content."""
        left: dict[str, dict[Content, list[str]]] = {}
        for name, reading in self._readings.items():
            touched = self._stamp(name) != self._stamps[name]
            if touched and (content := self._stored(name)) != self._now(name, reading):
                left.setdefault(reading, {}).setdefault(content, []).append(name)
        return left

    def _formers(self, name: str) -> list[tuple[tuple[bool, bool], str]]:
        """The names that this file may have had, each with how unlikely it is."""
        found = []
        for reading, left in self._left.items():
            olds = left.get(content := self._now(name, reading), [])
            if olds and content == self._stored(name):  # it was taken in as new, or as a copy
                worked_on = [old for old in olds if has_edits(self._store, old)]
                olds = [] if has_edits(self._store, name) else worked_on
            for old in olds:
                moved = PurePosixPath(old).name == PurePosixPath(name).name
                found.append(((self._stamps[old] != self._stamp(name), not moved), old))
        return found

    def former(self, name: str) -> str:
        """The name under which the workspace has this file, which is mostly its own."""
        return min(self._formers(name), default=(None, name))[1]

    def among(self, names: Sequence[str]) -> dict[str, str]:
        """Each renamed file's old name, by its new one. No move displaces anyone's edits."""
        pairs = sorted((doubt, old, new) for new in names for doubt, old in self._formers(new))
        moves, taken = dict[str, str](), set[str]()
        for _, old, new in pairs:
            if new not in moves and old not in taken:
                moves[new] = old
                taken.add(old)
        while held := [new for new in moves.keys() - taken if has_edits(self._store, new)]:
            taken -= {moves.pop(new) for new in held}
        return moves


def follow(store: Store, moves: Mapping[str, str]) -> None:
    """Give files and their conversations their new names. Two files may have swapped theirs."""
    query = "SELECT stamp, digest, reading FROM files WHERE path = ?"
    before = {old: store.run(query, old) for old in moves.values()}
    after = {
        new: _renamed(store, old, new, *row) for new, old in moves.items() for row in before[old]
    }
    with store.transaction(write=True):
        if any(not rows or store.run(query, old) != rows for old, rows in before.items()):
            return  # another start was quicker
        owned = {new: store.conversations(old) for new, old in moves.items()}
        for new, old in moves.items():
            for id in owned[new]:
                store.remember(f"first name of {id}", store.first_name(id))
            store.run("UPDATE conversations SET file = NULL, name = NULL WHERE file = ?", old)
            store.run("DELETE FROM files WHERE path = ?", old)
        for new, (row, names) in after.items():
            store.run("DELETE FROM files WHERE path = ?", new)
            store.run("INSERT INTO files VALUES (?, ?, ?, ?)", new, *row)
            for id, name in zip(owned[new], names, strict=True):
                update = "UPDATE conversations SET file = ?, name = ? WHERE id = ?"
                store.run(update, new, free_name(store, new, name), id)
        store.remember("former files", sorted({*former_files(store), *moves.values()}))


def _renamed(
    store: Store, old: str, new: str, stamp: str, digest: str, reading: str
) -> tuple[tuple[str, str, str], list[str]]:
    """The file's new row and its conversations' ids. If more than its name changed, that shows."""
    if not (transcript := reread(store, new, reading)):
        raise DialactError(f"{store.path.parent / new} changed while it was read. Start again.")
    now, ids = stamp_of(store.path.parent / new), {PurePosixPath(old).stem, PurePosixPath(old).name}
    if now == stamp or any(digest_of(replace(transcript, default_id=id)) == digest for id in ids):
        stamp, digest = now, digest_of(transcript)
    return (stamp, digest, reading), [*transcript.groups]


def former_files(store: Store) -> list[str]:
    """The names that renamed files had, under which earlier exports hold them."""
    return store.setting("former files") or []
