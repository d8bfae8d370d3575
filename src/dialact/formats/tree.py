"""Finds the transcripts under a folder."""

import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from dialact.core.errors import DialactError, warn
from dialact.core.extras import has_extra
from dialact.formats.catalogue import format_of_suffix
from dialact.formats.merging import Pairing, siblings
from dialact.formats.replacing import STATE
from dialact.formats.results import is_result
from dialact.formats.structured.convokit import UTTERANCES

DONE = STATE / "done"  # the receipts, inside the output folder of a run over a tree
WORKSPACE = "dialact-review.sqlite"  # inside a folder that is being reviewed

_HIDDEN = (".", "~$", "__MACOSX")  # with Office's lock files and macOS's leavings in a zip


class Item(NamedTuple):
    """A transcript's path under the root, and that of its result without an ending."""

    name: str
    stem: str
    pair: Sequence[Sequence[str]] = ()  # where files are paired, each one's path and speaker
    siblings: Sequence[str] = ()  # where they are not, the files that may be its other sides

    @property
    def names(self) -> list[str]:
        return [name for name, _ in self.pair] or [self.name]


def is_tree(path: Path) -> bool:
    """Whether this is a folder of transcripts. A ConvoKit folder is itself one transcript."""
    return os.path.isdir(path) and not os.path.isfile(path / UTTERANCES)  # noqa: PTH112, PTH113


@dataclass(frozen=True)
class Tree:
    """Iterating walks it afresh, in order, holding one folder's names at a time."""

    root: Path
    exclude: Path | None
    every_file: bool = False  # not just those with a transcript's ending
    results: bool = True  # also enter the output folders of earlier runs
    pairing: Pairing | None = None
    with_siblings: bool = False
    with_answers: bool = False  # also what summary, find and report wrote

    def __iter__(self) -> Iterator[Item]:
        return self._walk(lambda kind: None)

    def survey(self) -> int:
        """Count the transcripts, and warn of what is left out."""
        others: Counter[str] = Counter()
        total = sum(1 for _ in self._walk(lambda kind: others.update([kind])))
        del others[".rttm"]  # these are read with their CTM files
        kinds = ", ".join(f"{kind} ({count:,})" for kind, count in others.most_common(8))
        if not total:
            raise DialactError(
                f"{self.root} holds no transcripts{kinds and f', only {kinds}'}. "
                "If they have unusual endings, give --input-format."
            )
        if others:
            warn(f"left out, as not transcripts: {kinds}")
        return total

    def _walk(self, leave_out: Callable[[str], None]) -> Iterator[Item]:
        root = self.root.resolve()
        excluded = str(self.exclude.resolve()) if self.exclude else None
        waiting = [Path()]
        while waiting:
            folder = waiting.pop()
            names, folders = [], []
            try:
                with os.scandir(root / folder) as entries:
                    for entry in entries:
                        if entry.name.startswith((*_HIDDEN, WORKSPACE)) or entry.path == excluded:
                            continue
                        if kind := self._foreign(entry):
                            leave_out(kind)
                        elif entry.is_dir() and is_tree(Path(entry.path)):
                            folders.append(folder / entry.name)
                        else:
                            names.append(entry.name)
            except OSError:  # reading it as a transcript fails too, which lists it with its reason
                yield Item(str(folder), str(folder))
            names = self._without_spare_recordings(names, leave_out)
            if self.pairing:
                yield from _pairs(folder, sorted(names), self.pairing, (root / folder).name)
            else:
                yield from _items(folder, sorted(names), self.with_siblings)
            waiting += sorted(folders, reverse=True)

    def _without_spare_recordings(
        self, names: list[str], leave_out: Callable[[str], None]
    ) -> list[str]:
        """One with a transcript of its name is the same conversation, and is only played."""
        recordings = {name for name in names if format_of_suffix(_split(name)[1]) == "recording"}
        stems, kept = {_split(name)[0] for name in names if name not in recordings}, []
        for name in sorted(recordings):
            if (stem := _split(name)[0]) in stems:
                leave_out("recordings that share their name with another file")
            elif len(recordings) < len(names) and not has_extra("audio"):
                leave_out("recordings, which need the audio extra")
            else:
                kept.append(name)
                stems.add(stem)
        return [*(name for name in names if name not in recordings), *kept]

    def _foreign(self, entry: os.DirEntry[str]) -> str | None:
        if entry.is_dir():
            if entry.is_symlink():
                return "links to folders"
            earlier = not self.results and os.path.isdir(entry.path / DONE)  # noqa: PTH112
            return "folders of results" if earlier else None
        _, suffix = _split(entry.name)
        special = not entry.is_file() and Path(entry.path).exists()  # a broken link is a failure
        if special or not (self.every_file or (suffix and format_of_suffix(suffix))):
            return suffix.lower() or "no ending"
        if not self.with_answers and entry.is_file() and is_result(Path(entry.path)):
            return "results of summary, find or report"
        return None


def _items(folder: Path, names: list[str], with_siblings: bool) -> Iterator[Item]:
    """Files that differ only in their endings keep them, so that their results do not collide."""
    uses = Counter(key.casefold() for name in names for key in {name, _split(name)[0]})
    alike = {name: own for own in siblings(names) for name in own} if with_siblings else {}
    for name in names:
        stem, _ = _split(name)
        others = [str(folder / other) for other in alike.get(name, ()) if other != name]
        result = folder / (name if uses[stem.casefold()] > 1 else stem)
        yield Item(str(folder / name), str(result), (), others)


def _pairs(folder: Path, names: list[str], pairing: Pairing, here: str) -> Iterator[Item]:
    groups = pairing.groups(names, here)
    taken = {conversation.casefold() for conversation, files in groups if len(files) > 1}
    for conversation, files in groups:
        first = next(iter(files))
        own = first if _split(first)[0].casefold() in taken else _split(first)[0]
        pair = [(str(folder / name), speaker) for name, speaker in files.items()]
        yield Item(pair[0][0], str(folder / (conversation if len(pair) > 1 else own)), pair)


def _split(name: str) -> tuple[str, str]:
    return os.path.splitext(name)  # noqa: PTH122 (pathlib would intern every name)
