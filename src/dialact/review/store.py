"""Reads and writes a workspace's texts and layers."""

import copy
import json
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Self

from dialact.core.errors import DialactError
from dialact.core.tagsets import TagSet
from dialact.review.codebook import parse_tagset
from dialact.review.schema import APPLICATION, BY_CONVERSATION, FORMAT_VERSION, connect
from dialact.review.spans import (
    Change,
    Span,
    blinded,
    difference,
    edited,
    guessed_again,
    lot,
    overlay,
)
from dialact.review.texts import Text

# A layer is one version of a conversation's segments: a coder's, or one of these.
PROPOSED, SETTLED = "", "(settled)"

_RECENT = 8  # versions of layers that stay in memory
# As `blinded`, but fast enough for the first edit of a long transcript.
_BLINDED = """0, NULL, lot, json_set(
    span, '$[3]', NULL, '$[4]', NULL, '$[6]', json('false'), '$[7]', NULL, '$[8]', json('[]'))"""

packed = json.JSONEncoder(separators=(",", ":")).encode  # as ASCII, which carries half an emoji


class Store:
    """Threads and processes may share one. What it caches is checked against the file."""

    def __init__(self, path: Path) -> None:
        self.path, self._lock = path, threading.RLock()
        self._recent: dict[tuple[int, str, int], list[Span]] = {}  # with the layer's revision
        with self._explained():
            self._db = connect(path)
        if self.one("PRAGMA application_id") != APPLICATION:
            raise DialactError(f"{path} is not a dialact workspace. Move it away, or name another.")
        if (version := self.one("PRAGMA user_version")) > FORMAT_VERSION:
            raise DialactError(
                f"{path} has the format version {version}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade dialact."
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    def snapshot(self) -> Self:
        """A private copy for long reading, which in the file itself would hold up every edit."""
        with self._lock, self._explained():
            twin = copy.copy(self)
            twin._lock, twin._recent = threading.RLock(), {}
            twin._db = sqlite3.connect("", isolation_level=None)  # a file that removes itself
            with self.transaction():
                self.one("PRAGMA schema_version")  # a backup would wait for the lock for ever
                self._db.backup(twin._db)
        return twin

    def upgrade(self) -> None:
        """Version 1 can be read as it is. For editing, its cut segments need their lots."""
        if self.one("PRAGMA user_version") == FORMAT_VERSION:
            return
        with self.transaction(write=True):
            if self.one("PRAGMA user_version") < FORMAT_VERSION:
                self.run(BY_CONVERSATION)
                for own in self.run("SELECT conversation, layer FROM layers WHERE layer != ''"):
                    self._draw_again(*own)
                self.run(f"PRAGMA user_version = {FORMAT_VERSION}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise DialactError(
                f"{self.path}: {error}. Check that its disk has room, that you may write to its "
                "folder, and that no other program holds it."
            ) from None
        except sqlite3.DatabaseError as error:
            raise DialactError(f"{self.path} is damaged ({error}). Restore a copy.") from None

    @contextmanager
    def transaction(self, write: bool = False) -> Iterator[None]:
        """What is written in it is on the disk when it ends, or else not at all."""
        with self._lock, self._explained():
            if self._db.in_transaction:
                yield
                return
            try:
                with self._db:
                    self._db.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                    yield
            except BaseException:
                self._recent.clear()  # its revisions may be given out again
                raise

    def run(self, statement: str, *values: object) -> list[Any]:
        with self._lock, self._explained():
            return self._db.execute(statement, values).fetchall()

    def one(self, statement: str, *values: object) -> Any:
        return next((row[0] for row in self.run(statement, *values)), None)

    def setting(self, key: str) -> Any:
        return json.loads(self.one("SELECT value FROM settings WHERE key = ?", key) or "null")

    def remember(self, key: str, value: object) -> None:
        if packed(value) != packed(self.setting(key)):
            self.run("REPLACE INTO settings VALUES (?, ?)", key, packed(value))

    @property
    def tagset(self) -> TagSet:
        if not (fields := self.setting("tagset")):
            raise DialactError(f"{self.path} is empty. Run `dialact review` on its folder.")
        return parse_tagset(fields)

    def name(self, conversation: int) -> str:
        name: str | None = self.one("SELECT name FROM conversations WHERE id = ?", conversation)
        if name is None:
            raise DialactError("this transcript is no longer in the workspace. Reload the page.")
        return name

    def first_name(self, conversation: int) -> str:
        """The name that draws its lots, so that renaming it keeps the random sample."""
        return self.setting(f"first name of {conversation}") or self.name(conversation)

    def conversations(self, file: str) -> list[int]:
        query = "SELECT id FROM conversations WHERE file = ? ORDER BY id"
        return [id for (id,) in self.run(query, file)]

    def add(self, file: str, name: str, model: str, text: Text, spans: Sequence[Span]) -> None:
        self.run("INSERT INTO conversations VALUES (NULL, ?, ?, ?)", file, name, model)
        conversation, rest = self.one("SELECT last_insert_rowid()"), dict(vars(text))
        shown = {key: rest.pop(key) for key in ("words", "clock")}
        self.run("INSERT INTO texts VALUES (?, ?, ?)", conversation, packed(shown), packed(rest))
        self.put(conversation, PROPOSED, [], spans)

    def shown(self, conversation: int) -> dict[str, Any]:
        """The part of a text that the page needs."""
        query = "SELECT shown FROM texts WHERE conversation = ?"
        return dict(json.loads(self.one(query, conversation)))

    def text(self, conversation: int) -> Text:
        rest = self.one("SELECT rest FROM texts WHERE conversation = ?", conversation)
        return Text(**self.shown(conversation), **json.loads(rest))

    def spans(self, conversation: int, layer: str) -> list[Span]:
        """Empty, if nobody has edited this layer of the conversation."""
        own = "WHERE layer = ? AND conversation = ?"
        with self.transaction():
            if not (
                revision := self.one(f"SELECT revision FROM layers {own}", layer, conversation)
            ):
                return []
            if (spans := self._recent.pop(key := (conversation, layer, revision), None)) is None:
                rows = self.run(f"SELECT span FROM spans {own} ORDER BY start", layer, conversation)
                spans = list(map(Span.parse, json.loads(f"[{','.join(s for (s,) in rows)}]")))
            self._keep(key, spans)
            return list(spans)

    def _keep(self, key: tuple[int, str, int], spans: list[Span]) -> None:
        self._recent.pop((*key[:2], key[2] - 1), None)
        self._recent[key] = spans
        if len(self._recent) > _RECENT:
            del self._recent[next(iter(self._recent))]

    def layers(self, conversation: int) -> list[str]:
        query = """SELECT layer FROM layers WHERE conversation = ?
            AND layer IN (SELECT name FROM coders UNION SELECT ?) ORDER BY layer"""
        return [layer for (layer,) in self.run(query, conversation, SETTLED)]

    def start(self, conversation: int, layer: str) -> list[Span]:
        """What a layer holds wherever it has no edits."""
        spans = self.spans(conversation, PROPOSED)
        return blinded(spans) if self._is_blind(layer) else spans

    def current(self, conversation: int, layer: str) -> list[Span]:
        return self.spans(conversation, layer) or self.start(conversation, layer)

    def _is_blind(self, layer: str) -> bool:
        return bool(self.one("SELECT blind FROM coders WHERE name = ?", layer))

    def revision(self, conversation: int, layer: str) -> int:
        query = """SELECT revision FROM layers WHERE conversation = ? AND layer IN (?, ?)
            ORDER BY layer DESC"""
        return int(self.one(query, conversation, layer, PROPOSED) or 0)

    def put(
        self, conversation: int, layer: str, old: Sequence[Span], new: Sequence[Span]
    ) -> Change:
        """Replace a layer's current spans, writing only those that differ."""
        name, change = self.first_name(conversation), difference(old, new)
        proposed = new if layer == PROPOSED else self.spans(conversation, PROPOSED)
        revision = self.revision(conversation, layer) + 1
        begins = layer not in (PROPOSED, *self.layers(conversation))
        self.run(
            """INSERT INTO layers VALUES (?, ?, ?, ?, ?) ON CONFLICT (layer, conversation) DO UPDATE
            SET revision = excluded.revision, segments = excluded.segments,
            checked = excluded.checked""",
            *(conversation, layer, revision, len(new), sum(span.checked for span in new)),
        )
        if begins:
            columns = _BLINDED if self._is_blind(layer) else "checked, confidence, lot, span"
            self.run(
                f"""INSERT INTO spans SELECT ?, conversation, start, {columns} FROM spans
                WHERE layer = ? AND conversation = ?""",
                *(layer, PROPOSED, conversation),
            )
        self._db.executemany(
            "DELETE FROM spans WHERE layer = ? AND conversation = ? AND start = ?",
            ((layer, conversation, span.start) for span in change.removed),
        )
        self._db.executemany(
            "INSERT INTO spans VALUES (?, ?, ?, ?, ?, ?, ?)",
            (
                (layer, conversation, s.start, s.checked, s.confidence, place, packed(s))
                for s in change.added
                for place in [lot(name, s, proposed)]
            ),
        )
        self._keep((conversation, layer, revision), list(new))
        return change

    def refill(self, conversation: int, layer: str) -> None:
        """Keep a layer's edits, and take all the rest afresh from where it starts."""
        old, start = self.spans(conversation, layer), self.start(conversation, layer)
        self.put(conversation, layer, old, overlay(start, guessed_again(edited(old), start)))
        self._draw_again(conversation, layer)

    def _draw_again(self, conversation: int, layer: str) -> None:
        """The lots of people's spans depend on the proposed ones."""
        name, proposed = self.first_name(conversation), self.spans(conversation, PROPOSED)
        own = edited(self.spans(conversation, layer))
        self._db.executemany(
            "UPDATE spans SET lot = ? WHERE layer = ? AND conversation = ? AND start = ?",
            ((lot(name, span, proposed), layer, conversation, span.start) for span in own),
        )
