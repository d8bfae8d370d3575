"""Joins a publisher's text to our labels, and finds the text that has none."""

import csv
import hashlib
from collections.abc import Iterator
from contextlib import closing
from itertools import groupby
from pathlib import Path

from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError
from dialact.corpora.files import CorpusFiles
from dialact.corpora.general.labels import Labels, hash_of, read_labels
from dialact.corpora.general.publishers import PUBLISHERS, Recording

MORE = "-more"  # ends the name of the labels that were added where a first model was least sure

_FEWEST_LINES = 4


class Text:
    """One publisher's conversations, by their ids."""

    def __init__(self, name: str, archive: Path) -> None:
        self.name, self.archive, self.publisher = name, archive, PUBLISHERS[name]
        with closing(CorpusFiles(archive)) as source:
            try:
                self._recordings = {r.name: r for r in self.publisher.read(source)}
            except (ValueError, KeyError, TypeError, csv.Error) as error:
                raise source.damaged("a file", error) from None

    def labelled(self, labels: list[Labels], split: str) -> list[Conversation]:
        try:
            return [own.on(self[own.conversation].words) for own in labels if own.split == split]
        except DialactError as error:
            raise DialactError(
                f"{self.archive}: {error}. Use the edition at {self.publisher.url}."
            ) from None

    def __getitem__(self, id: str) -> Conversation:
        recording, lines = self._place(id)
        return Conversation.from_turns(recording.lines[lines.start : lines.stop], id)

    def unlabelled(self, split: str = "train") -> Iterator[Conversation]:
        """All the rest that this split may take, in an order that is fixed but as if by chance.

        It leaves out every recording with another split's labels, and copies of labelled text.
        """
        taken: dict[str, set[int]] = {}
        held_out, copies = set(), set()
        for own in (*read_labels(self.name), *read_labels(self.name + MORE)):
            recording, lines = self._place(own.conversation)
            taken.setdefault(recording.name, set()).update(lines)
            copies.add(own.words)
            if own.split != split:
                held_out.add(recording.name)
        free = [
            (f"{name}@{lines.start}" if self.publisher.excerpt else name, recording, lines)
            for name, recording in self._recordings.items()
            if recording.split == split and name not in held_out
            for lines in self._gaps(recording, taken.get(name, set()))
        ]
        for id, recording, lines in sorted(free, key=lambda item: _shuffled(item[0])):
            conversation = Conversation.from_turns(recording.lines[lines.start : lines.stop], id)
            if len(conversation) >= _FEWEST_LINES and hash_of(conversation.words) not in copies:
                yield conversation

    def _place(self, id: str) -> tuple[Recording, range]:
        name, _, first = id.partition("@")
        if (recording := self._recordings.get(name)) is None:
            raise DialactError(f"it has no conversation {name}")
        size = self.publisher.excerpt or len(recording.lines)
        return recording, range(int(first or 0), int(first or 0) + size)

    def _gaps(self, recording: Recording, taken: set[int]) -> Iterator[range]:
        size = self.publisher.excerpt or len(recording.lines)
        for labelled, run in groupby(range(len(recording.lines)), taken.__contains__):
            if not labelled and (lines := list(run)):
                for start in lines[::size]:
                    yield range(start, min(start + size, lines[-1] + 1))


def _shuffled(id: str) -> bytes:
    return hashlib.sha256(id.encode()).digest()
