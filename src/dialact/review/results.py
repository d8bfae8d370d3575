"""A workspace's conversations with their acts, and those written to files."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path, PurePosixPath

from dialact.bundle.bundled import AUTO, find_model
from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError
from dialact.formats import writers
from dialact.formats.catalogue import is_recording
from dialact.formats.destinations import Destination
from dialact.formats.replacing import Outputs
from dialact.formats.transcript import Transcript
from dialact.review.files import former_files, reread
from dialact.review.settling import combined, unsettled
from dialact.review.spans import BEYOND_EVERY_LOT, Span, lot
from dialact.review.store import PROPOSED, SETTLED, Store
from dialact.review.texts import labelled
from dialact.review.versions import versions_of
from dialact.text.language import language_of

_RECORDS = [writers.OUTPUTS[name] for name in writers.RECORDS]


def coders(store: Store) -> list[str]:
    """Those who have edits that stand."""
    query = "SELECT DISTINCT layer FROM edits WHERE undone_by IS NULL AND layer != ? ORDER BY 1"
    return [name for (name,) in store.run(query, SETTLED)]


class Results:
    """One coder's version, or without a name everyone's together.

    Use it in one transaction or, if that would be long, on a snapshot.
    """

    def __init__(self, store: Store, coder: str | None = None) -> None:
        self.store, self.tagset = store, store.tagset
        self.coder = coder and store.one("SELECT name FROM coders WHERE name = ?", coder)
        if coder and not self.coder:
            known = ", ".join(coders(store)) or "nobody yet"
            raise DialactError(f"{store.path} has no coder {coder!r}. It has edits by {known}.")
        self._model = Path(store.setting("model") or "").name or None
        self.names: dict[int, str] = dict(store.run("SELECT id, name FROM conversations"))

    def __iter__(self) -> Iterator[Conversation]:
        return map(self.conversation, sorted(self.names))

    def spans(self, id: int) -> list[Span]:
        if self.coder:
            return self.store.current(id, self.coder)
        return combined(versions_of(self.store, id))

    def conversation(self, id: int, sampled: bool = True) -> Conversation:
        """`sampled` marks the random sample, for which all conversations must be read."""
        store, lot_of = self.store, self._lots(id)
        in_sample = (lambda span: lot_of(span) < self._sampled_below) if sampled else None
        start = store.start(id, self.coder or PROPOSED)
        name, text = store.name(id), store.text(id)
        found = labelled(name, text, self.spans(id), start, self.tagset, in_sample, self._model)
        if found.model == AUTO:
            return replace(found, model=find_model(AUTO, language=language_of(found)).name)
        return found

    def own(self, id: int) -> Conversation:
        """Only what was checked here counts as checked, and not what came with the file."""
        spans = [span if span.by else span._replace(checked=False) for span in self.spans(id)]
        return labelled(self.names[id], self.store.text(id), spans, spans, self.tagset)

    def _lots(self, id: int) -> Callable[[Span], int]:
        return partial(lot, self.store.first_name(id), proposed=self.store.spans(id, PROPOSED))

    @cached_property
    def _sampled_below(self) -> int:
        """All before the first unchecked segment of the random order is a fair sample."""
        lots = (
            place
            for id in self.names
            for place in map(self._lots(id), (s for s in self.spans(id) if not s.checked))
        )
        return min(lots, default=BEYOND_EVERY_LOT)

    def doubts(self) -> Iterator[str]:
        if not self.coder and (count := sum(1 for _ in unsettled(self.store))):
            yield (
                f"{self.store.path}: the coders' disagreements ({count:,}) count as unchecked. "
                "Settle them on the review page."
            )

    def export(self, folder: Path, format: str | None, overwrite: bool = False) -> list[str]:
        """Write a file for each input, by default in its own format. Gives what to warn of."""
        store, notes = self.store, list(self.doubts())
        files = store.run("SELECT path, reading FROM files ORDER BY path")
        stems = Counter(str(PurePosixPath(name).with_suffix("")).casefold() for name, _ in files)
        with Outputs(folder, overwrite, maker=store.setting("id")) as outputs:
            for name, reading in files:
                conversations = list(map(self.conversation, store.conversations(name)))
                transcript = None if format else reread(store, name, reading)
                obstacle = None if format else _obstacle(transcript, conversations)
                copyable = (
                    transcript.originals[0].annotate if transcript else not is_recording(Path(name))
                )
                if obstacle and copyable:
                    notes.append(f"{name} was written as records, since {obstacle}.")
                stem = str(PurePosixPath(name).with_suffix(""))
                stem = name if stems[stem.casefold()] > 1 else stem
                to = Destination.of(transcript, [name], stem, format, copies=not obstacle)
                targets = [outputs.add(self._outside(folder / own)) for own in to.names]
                to.write(iter(conversations), targets)
            for name in (*dict(files), *former_files(store)):
                for copy in _exported_as(name):
                    if not self._is_inside(folder / copy):
                        outputs.supersede(folder / copy)
        return notes

    def _is_inside(self, target: Path) -> bool:
        return target.resolve().is_relative_to(self.store.path.parent.resolve())

    def _outside(self, target: Path) -> Path:
        if self._is_inside(target):
            folder = self.store.path.parent.resolve()
            raise DialactError(f"{target} is inside {folder}. Export to a folder outside it.")
        return target


def _exported_as(name: str) -> list[str]:
    """Every name that an export can give to this file."""
    stems = name, str(PurePosixPath(name).with_suffix(""))
    return [name, *(s + output.suffix for s in stems for output in _RECORDS)]


def _obstacle(transcript: Transcript | None, conversations: Sequence[Conversation]) -> str | None:
    """Why the file itself cannot hold the result."""
    if transcript is None:
        return "it can no longer be read"
    read, kept = ([w for c in side for w in c.words] for side in (transcript, conversations))
    same_parts = len(transcript.groups) == len(conversations)
    if not same_parts or [word.text for word in read] != [word.text for word in kept]:
        return "its words have changed"
    if [word.speaker for word in read] != [word.speaker for word in kept]:
        return "a speaker was changed"
    if not all(segment.act for conversation in conversations for segment in conversation):
        return "some segments have no act yet"
    if any(key.startswith("checked_") for row in transcript.rows for key in row.extra):
        return "its columns on who checked what would be out of date"
    return None
