"""One coder's work in a workspace: looking, editing, undoing, and what to check next."""

import json
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, Literal

from dialact.core.errors import DialactError
from dialact.review.edits import Edit, apply, tidy_name
from dialact.review.settling import version_of
from dialact.review.spans import (
    BEYOND_EVERY_LOT,
    Change,
    Span,
    difference,
    edited,
    index_at,
    overlay,
)
from dialact.review.store import PROPOSED, SETTLED, Store, packed
from dialact.review.versions import versions_of, words_of

Order = Literal["confidence", "random", "text"]

_SORTED_BY = {"confidence": "confidence", "random": "lot", "text": "conversation"}
_UNTOUCHED = "conversation NOT IN (SELECT conversation FROM layers WHERE layer = ?)"


class Stale(DialactError):
    """The edit was made on a state that is no longer the workspace's."""


def sign_in(store: Store, name: str, blind: bool | None = None) -> "Desk":
    """The coder of this name, who is added if new. `blind` changes what they see from now on."""
    name = tidy_name(name)
    if name.startswith("(") or not name.isprintable():
        raise DialactError("a coder's name must be plain text that does not start with a bracket")
    query = "SELECT name, blind FROM coders WHERE name = ?"
    known = store.run(query, name)
    if not known or blind not in (None, bool(known[0][1])):
        with store.transaction(write=True):
            store.run("INSERT OR IGNORE INTO coders VALUES (?, 0)", name)
            store.run("UPDATE coders SET blind = ? WHERE name = ?", bool(blind), name)
            [(name, _)] = known = store.run(query, name)
            for (id,) in store.run("SELECT conversation FROM layers WHERE layer = ?", name):
                store.refill(id, name)
    [(name, is_blind)] = known
    return Desk(store, name, bool(is_blind), name)


@dataclass(frozen=True)
class Desk:
    store: Store
    coder: str
    blind: bool
    layer: str

    def settling(self) -> "Desk":
        """The same person, at work on the version that overrules the coders'."""
        if self.blind:
            raise DialactError(f"{self.coder} codes blind, so cannot see the others' acts")
        return replace(self, layer=SETTLED)

    @property
    def last(self) -> int | None:
        """The edit that would be undone next."""
        query = "SELECT id FROM edits WHERE layer = ? AND undone_by IS NULL ORDER BY id DESC"
        last: int | None = self.store.one(f"{query} LIMIT 1", self.layer)
        return last

    def progress(self) -> list[dict[str, Any]]:
        rows = self.store.run(
            """SELECT id, name, file, coalesce(own.segments, start.segments),
                coalesce(own.checked, start.checked * ?)
            FROM conversations
            JOIN layers AS start ON start.conversation = id AND start.layer = ?
            LEFT JOIN layers AS own ON own.conversation = id AND own.layer = ? ORDER BY file, id""",
            *(not self.blind, PROPOSED, self.layer),
        )
        keys = "id", "name", "file", "segments", "checked"
        return [dict(zip(keys, row, strict=True)) for row in rows]

    def spans(self, conversation: int) -> list[Span]:
        return self.store.current(conversation, self.layer)

    def settled(self, conversation: int) -> list[Span]:
        """The decisions that overrule this coder's version, if the coder may see them."""
        if self.blind or self.layer == SETTLED or SETTLED not in self.store.layers(conversation):
            return []
        return versions_of(self.store, conversation).settled

    def view(self, conversation: int) -> dict[str, Any]:
        with self.store.transaction():
            return {
                "id": conversation,
                "name": self.store.name(conversation),
                **self.store.shown(conversation),
                "spans": self.spans(conversation),
                "settled": self.settled(conversation),
                "revision": self.store.revision(conversation, self.layer),
                "last": self.last,
            }

    def edit(self, conversation: int, revision: int, edit: Edit) -> dict[str, Any]:
        store = self.store
        with store.transaction(write=True):
            self._check_fresh(conversation, self.layer, revision)
            old = self.spans(conversation)
            new = apply(old, edit, self.coder, store.tagset.names)
            change = difference(edited(old), edited(new))
            if not any(change) and edit.kind != "speaker" and SETTLED in store.layers(conversation):
                # To repeat an act is to stand by it, against a decision or a later edit.
                change = Change(*[edited([new[index_at(new, edit.at)]])] * 2)
            self._log(conversation, edit.kind, edit.at, edit.value, change)
            return self._save(conversation, edit.at, old, new)

    def take(
        self, conversation: int, revision: int, words: range, coder: str, their_revision: int
    ) -> dict[str, Any]:
        """Adopt a coder's version of these words."""
        store = self.store
        with store.transaction(write=True):
            self._check_fresh(conversation, self.layer, revision)
            self._check_fresh(conversation, coder, their_revision)
            theirs = version_of(store, conversation, coder, words)
            if not (taken := [span._replace(by=self.coder) for span in theirs]):
                raise DialactError(f"{coder} has checked or changed nothing there")
            old, covered = self.spans(conversation), set(words_of(taken))
            gone = [s for s in edited(old) if not covered.isdisjoint(words_of([s]))]
            kept = set(edited(old)).difference(gone)
            new = overlay(store.start(conversation, self.layer), [*kept, *taken])
            self._log(conversation, "take", taken[0].start, coder, Change(gone, taken))
            return self._save(conversation, taken[0].start, old, new)

    def undo(self, last: int) -> dict[str, Any]:
        """Take back the latest edit, in whichever transcript, if it is the one that was meant."""
        store = self.store
        with store.transaction(write=True):
            if last != self.last:
                raise Stale("nothing was undone, since another tab has made or undone an edit.")
            query = "SELECT conversation, at, change FROM edits WHERE id = ?"
            [(conversation, at, change)] = store.run(query, last)
            removed, added = (list(map(Span.parse, side)) for side in json.loads(change))
            old, gone = store.spans(conversation, self.layer), {span.start for span in added}
            kept = [span for span in edited(old) if span.start not in gone]
            new = overlay(store.start(conversation, self.layer), kept + removed)
            mark = "UPDATE edits SET undone_by = ?, undone_time = ? WHERE id = ?"
            store.run(mark, self.coder, _now(), last)
            return self._save(conversation, at, old, new)

    def queue(self, order: Order, size: int) -> list[tuple[int, int]]:
        """The unchecked segments that come first, each as its conversation and first word."""
        if self.blind and order == "confidence":
            raise DialactError("a blind coder cannot go by the model's confidence")
        return [(conversation, at) for _, conversation, at in self._waiting(order, size)]

    def sampled(self) -> int:
        """How many segments are checked before the first unchecked one of the random order."""
        count = "SELECT count(*) FROM spans WHERE layer = ? AND checked AND lot < ?"
        with self.store.transaction():
            below = next((lot for lot, *_ in self._waiting("random", 1)), BEYOND_EVERY_LOT)
            found: int = self.store.one(count, self.layer, below)
            if not self.blind:
                found += self.store.one(f"{count} AND {_UNTOUCHED}", PROPOSED, below, self.layer)
        return found

    def _waiting(self, order: Order, size: int) -> list[Any]:
        key = _SORTED_BY[order]
        query = f"""SELECT coalesce({key}, -1), conversation, start FROM spans
            WHERE layer = ? AND {{}} ORDER BY {key}, conversation, start LIMIT ?"""
        count = "SELECT count(*) FROM layers WHERE layer = ?"
        with self.store.transaction():
            found = self.store.run(query.format("NOT checked"), self.layer, size)
            if self.store.one(count, self.layer) < self.store.one(count, PROPOSED):
                wanted = _UNTOUCHED if self.blind else f"NOT checked AND {_UNTOUCHED}"
                found += self.store.run(query.format(wanted), PROPOSED, self.layer, size)
        return sorted(found)[:size]

    def _check_fresh(self, conversation: int, layer: str, revision: int) -> None:
        self.store.name(conversation)
        if revision != self.store.revision(conversation, layer):
            raise Stale("that edit was not saved, since the transcript was changed elsewhere.")

    def _log(self, conversation: int, kind: str, at: int, value: str, change: Change) -> None:
        """Only people's spans are logged, so that an edit can be undone under a later model."""
        if any(change):
            self.store.run(
                "INSERT INTO edits VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, NULL, NULL)",
                *(conversation, self.layer, self.coder, self.blind, _now()),
                *(kind, at, packed(value), packed(change)),
            )

    def _save(self, conversation: int, at: int, old: list[Span], new: list[Span]) -> dict[str, Any]:
        """Store the new spans, and tell a page how to get to them from the old."""
        before = self.store.revision(conversation, self.layer)
        return {
            "conversation": conversation,
            "at": at,
            **self.store.put(conversation, self.layer, old, new)._asdict(),
            "settled": self.settled(conversation),
            "before": before,
            "revision": before + 1,
            "last": self.last,
        }


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds")
