"""Reads a reviewed folder's transcripts as its workspace has them."""

from dataclasses import replace
from json import loads
from pathlib import Path

from dialact.core.conversation import Conversation, Segment
from dialact.core.errors import DialactError, warn
from dialact.formats.recordings import is_unheard
from dialact.formats.rows import Row
from dialact.formats.source import Options
from dialact.formats.timing import row_of
from dialact.formats.transcript import STDIN, Original, Transcript, open_transcript
from dialact.formats.tree import WORKSPACE
from dialact.review.files import Renames, is_current, reading_of
from dialact.review.results import Results
from dialact.review.schema import workspace_at
from dialact.review.store import Store


class Corrections:
    """It keeps one workspace open at a time, until it is closed."""

    def __init__(self) -> None:
        self._results: Results | None = None
        self._renames: Renames  # of the same workspace

    def close(self) -> None:
        if self._results:
            self._results.store.close()
        self._results = None

    def is_codebook(self, path: str) -> bool:
        found = self._workspace_of(path)
        return bool(found and found[0].store.setting("codebook") == found[1])

    def read(self, path: str, reading: Options) -> Transcript:
        """The file with the workspace's acts and speakers, or as it is if no workspace has it."""
        results, name = self._workspace_of(path) or (None, "")
        name = self._renames.former(name) if results else name
        how = results and results.store.one("SELECT reading FROM files WHERE path = ?", name)
        if not (results and how):
            return open_transcript(path, reading)
        store, file = results.store, Path(path)
        stamp = store.one("SELECT stamp FROM files WHERE path = ?", name)
        if is_unheard(file) and not is_current(stamp, file):
            return open_transcript(path, reading)
        with store.transaction():
            ids = store.conversations(name)
            edited = any(map(store.layers, ids))
            kept = [results.conversation(id, sampled=edited) for id in ids]
        if is_unheard(file):
            original = Original(file, "recording", None, recording=file)
            transcript = Transcript(
                path, file.stem, [_row(s, kept[0], "") for s in kept[0]], (original,)
            )
        else:
            transcript = open_transcript(path, reading_of(loads(how)))
        if [[w.text for w in c.words] for c in kept] != [
            [w.text for w in c.words] for c in transcript
        ]:
            if edited:
                raise DialactError(
                    f"{path} has changed since it was corrected in {store.path}. Export the "
                    "corrections with dialact review --export, and give those files."
                )
            return open_transcript(path, reading)
        if not all(segment.act for conversation in kept for segment in conversation):
            raise DialactError(
                f"{path} has segments without an act in {store.path}. Code them, or train a model "
                "on the workspace and give it to dialact review with --model."
            )
        both = zip(transcript.groups.values(), kept, strict=True)
        rows = [_row(segment, talk, own[0].conversation) for own, talk in both for segment in talk]
        return replace(transcript, rows=rows).with_speakers(reading.speakers)

    def _workspace_of(self, path: str) -> tuple[Results, str] | None:
        """The nearest one, and the file's name in it."""
        if path == STDIN:
            return None
        file = Path(path).parent.resolve() / Path(path).name
        if not (folder := next((at for at in file.parents if workspace_at(at / WORKSPACE)), None)):
            return None
        if not self._results or self._results.store.path != folder / WORKSPACE:
            self.close()
            self._results = Results(Store(folder / WORKSPACE))
            self._renames = Renames(self._results.store)
            with self._results.store.transaction():
                for doubt in self._results.doubts():
                    warn(doubt)
        return self._results, file.relative_to(folder).as_posix()


def _row(segment: Segment, of: Conversation, id: str) -> Row:
    return row_of(segment.words, id)._replace(
        act=segment.act,
        act_name=segment.act_name,
        confidence=segment.confidence,
        resumed=segment.resumed,
        act_group=segment.act_group,
        extra=segment.extra,
        tagset=of.tagset,
        model=of.model,
        ends_message=not segment.mid_message if of.rows_bind else None,
    )
