"""Opens transcripts: reads and checks all of a file before any of it is used."""

import gc
import logging
import os
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError
from dialact.core.files import staged
from dialact.formats.catalogue import FORMATS, check_options, detect
from dialact.formats.labels import place
from dialact.formats.rows import Row, RowError, conversation_of, name_unknown
from dialact.formats.source import Annotate, Options, Source
from dialact.formats.timing import by_time

STDIN = "-"

_FEWEST_TO_JUDGE = 8
_MOST_WARNINGS = 3  # for one file

StrPath = str | os.PathLike[str]


class Original(NamedTuple):
    """A file as the user gave it, and the way to give it back with acts, if there is one."""

    path: Path
    format: str
    annotate: Annotate | None


@dataclass(frozen=True)
class Transcript:
    """A checked file, or several merged. Iterating it makes its conversations one at a time."""

    name: str
    default_id: str
    rows: list[Row]
    originals: tuple[Original, ...]
    rows_bind: bool = False
    warnings: tuple[str, ...] = ()

    @cached_property
    def groups(self) -> dict[str, list[Row]]:
        """Each conversation's rows, in order of first appearance."""
        groups: dict[str, list[Row]] = {}
        for row in self.rows:
            groups.setdefault(row.conversation or self.default_id, []).append(row)
        return groups

    def __iter__(self) -> Iterator[Conversation]:
        for name, rows in self.groups.items():
            with _no_collection():
                conversation = conversation_of(name, rows, self.rows_bind)
            yield conversation

    def give_back(self, tagged: Iterator[Conversation], targets: Sequence[Path]) -> None:
        """Write a copy of each original, with the acts of the next conversations in `tagged`."""
        placed = [item for rows in self.groups.values() for item in place(rows, next(tagged))]
        with ExitStack() as files:
            for number, (original, target) in enumerate(zip(self.originals, targets, strict=True)):
                assert original.annotate
                own = [item for item in placed if item.row.file == number]
                original.annotate(own, files.enter_context(staged(target)))


def read(
    path: StrPath,
    *,
    format: str | None = None,
    columns: Mapping[str, str] | None = None,
    tiers: Sequence[str] = (),
) -> Conversation:
    """Read the one conversation in a transcript.

    `format` overrides what its name and content suggest. `columns` maps record fields to a table's
    own column names, and `tiers` names the ELAN or Praat tiers that hold speech.
    """
    transcript = open_transcript(path, Options(format, columns or {}, tiers))
    if (number := len(transcript.groups)) > 1:
        raise DialactError(
            f"{transcript.name} holds {number} conversations. Read it with dialact.read_all."
        )
    return next(iter(transcript))


def read_all(
    path: StrPath,
    *,
    format: str | None = None,
    columns: Mapping[str, str] | None = None,
    tiers: Sequence[str] = (),
) -> Iterator[Conversation]:
    """Read each conversation in a transcript, in order of first appearance. See `read`."""
    return iter(open_transcript(path, Options(format, columns or {}, tiers)))


def open_transcript(
    path: StrPath, options: Options | None = None, *, labelled: bool = False
) -> Transcript:
    """Read a file, or standard input for `-`. With `labelled`, every word must have an act."""
    piped = path == STDIN
    source = Source(None if piped else Path(path), options or Options())
    transcript = parse_transcript(source, "standard input" if piped else os.fspath(path))
    if labelled:
        check_labelled(transcript)
    for warning in transcript.warnings:
        warn(warning)
    return transcript


def parse_transcript(source: Source, name: str) -> Transcript:
    """Read a source that messages call `name`. Nothing is logged."""
    check_options(source.options)
    with in_file(name):
        format = detect(source)
        with _no_collection():
            document = FORMATS[format].read(source)
        rows = [row for row in document.rows if row.text]
        if not rows:
            raise DialactError("it has no words. Give a transcript with at least one turn.")
    rows = name_unknown(rows)
    doubts = [*source.doubts, *_doubts(rows)]
    if len(doubts) > _MOST_WARNINGS:
        doubts[_MOST_WARNINGS:] = [f"{len(doubts) - _MOST_WARNINGS} more warnings are not shown."]
    file = Path(source.name)
    stem = file.resolve().name if format == "convokit" else file.stem
    originals = (Original(file, format, document.annotate),)
    warnings = tuple(f"{name}: {doubt}" for doubt in doubts)
    return Transcript(name, stem, rows, originals, document.rows_bind, warnings)


def open_transcripts(paths: Sequence[str], options: Options, merge: bool) -> list[Transcript]:
    """Open several files: as one conversation, or keeping their conversations' ids apart."""
    transcripts = [open_transcript(path, options) for path in paths]
    if merge:
        return [_merged(transcripts)]
    voices = [{row.speaker for row in t.rows} for t in transcripts if t.rows[0].start is not None]
    if len(voices) > 1 and all(len(own) == 1 for own in voices) and len(set.union(*voices)) > 1:
        warn("each file has one speaker. If they are one conversation, give --merge.")
    stems = Counter(transcript.default_id for transcript in transcripts)
    transcripts = [
        replace(t, default_id=t.name) if stems[t.default_id] > 1 else t for t in transcripts
    ]
    owners: dict[str, str] = {}
    for transcript in transcripts:
        for name in transcript.groups:
            if name in owners:
                raise DialactError(
                    f"{owners[name]} and {transcript.name} both have a conversation {name!r}. "
                    "Give each file once, and tag files with the same ids separately."
                )
            owners[name] = transcript.name
    return transcripts


@contextmanager
def _no_collection() -> Iterator[None]:
    """Parsing makes millions of objects and no garbage, so collecting only wastes a third of it."""
    enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if enabled:
            gc.enable()


def _merged(transcripts: list[Transcript]) -> Transcript:
    """One conversation from a file a speaker. A speaker without a name gets the file's."""
    uses = Counter(speaker for t in transcripts for speaker in {row.speaker for row in t.rows})
    stems = [transcript.default_id for transcript in transcripts]
    rows = []
    for number, transcript in enumerate(transcripts):
        if len(transcript.groups) > 1 or any(row.start is None for row in transcript.rows):
            raise DialactError(
                f"{transcript.name}: to be merged, it must hold one conversation, with times"
            )
        own = transcript.default_id if len(set(stems)) == len(stems) else transcript.name
        alone = len({row.speaker for row in transcript.rows}) == 1
        for row in transcript.rows:
            nameless = alone and (not row.speaker or uses[row.speaker] > 1)
            speaker = own if nameless else row.speaker
            rows.append(row._replace(conversation="", speaker=speaker, file=number))
    name = "+".join(dict.fromkeys(stems))
    originals = tuple(transcript.originals[0] for transcript in transcripts)
    return Transcript(", ".join(t.name for t in transcripts), name, by_time(rows), originals)


def check_labelled(transcript: Transcript) -> None:
    with in_file(transcript.name):
        for row in transcript.rows:
            if not all(part.act for part in row.parts) if row.parts else row.act is None:
                problem = f'no "act" for {row.text!r:.50}. Every word here needs its label.'
                if not any(other.act or other.parts for other in transcript.rows):
                    problem += " No row has one. In a table, name the column: --column act=NAME."
                raise RowError(row.line, f"{problem} {row.doubt or ''}".strip())


@contextmanager
def in_file(name: str) -> Iterator[None]:
    try:
        yield
    except DialactError as error:
        joint = "," if isinstance(error, RowError) and error.line else ":"
        raise DialactError(f"{name}{joint} {error}") from None


def _doubts(rows: list[Row]) -> Iterator[str]:
    """Where the file could be read, but perhaps not as its author meant."""
    yield from (row.doubt for row in rows if row.doubt)
    speakers = dict.fromkeys(row.speaker for row in rows)
    spellings: dict[str, str] = {}
    for speaker in speakers:
        plain = unicodedata.normalize("NFKC", speaker).casefold().rstrip(".:")
        if (other := spellings.setdefault(plain, speaker)) != speaker:
            yield f"{other!r:.50} and {speaker!r:.50} count as two speakers. Is one a slip?"
    if len(speakers) == len(rows) >= _FEWEST_TO_JUDGE:
        yield f"no speaker speaks twice. Is {rows[1].speaker!r:.50} really a speaker?"
    if len(rows) >= _FEWEST_TO_JUDGE and all(row.text.isdigit() for row in rows):
        yield "every text is a number. Name the column of words with --column text=NAME."


def warn(message: str) -> None:
    logging.getLogger("dialact").warning("%s", message)
