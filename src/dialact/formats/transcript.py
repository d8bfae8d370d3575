"""Opens transcripts: reads and checks all of a file before any of it is used."""

import gc
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError, warn
from dialact.core.files import staged
from dialact.core.words import count_words
from dialact.formats import limits
from dialact.formats.catalogue import FORMATS, check_options, detect, recording_of
from dialact.formats.checks.doubts import doubts
from dialact.formats.checks.refusal import check_reading
from dialact.formats.checks.units import with_seconds
from dialact.formats.labels import place, with_checked_marks
from dialact.formats.rows import (
    Row,
    RowError,
    conversation_of,
    name_unknown,
    renamed,
    spelled_alike,
    tidy_names,
)
from dialact.formats.source import Annotate, Aside, Options, Source
from dialact.formats.speakers import new_names
from dialact.text.language import language_code

STDIN = "-"

StrPath = str | os.PathLike[str]


class Original(NamedTuple):
    """A file as the user gave it, and the way to give it back with acts, if there is one."""

    path: Path
    format: str
    annotate: Annotate | None
    layout: str = ""
    aside: Sequence[Aside] = ()
    doubts: Sequence[str] = ()
    recording: Path | None = None


@dataclass(frozen=True)
class Transcript:
    """A checked file, or several merged. Iterating it makes its conversations one at a time."""

    name: str
    default_id: str
    rows: list[Row]
    originals: tuple[Original, ...]
    rows_bind: bool = False
    warnings: tuple[str, ...] = ()
    heard: frozenset[str] = frozenset()  # the speakers before they were renamed
    language: str | None = None

    def with_speakers(self, rules: Mapping[str, str]) -> "Transcript":
        heard = frozenset(row.speaker for row in self.rows)
        return replace(self, rows=renamed(self.rows, new_names(heard, rules)), heard=heard)

    @cached_property
    def groups(self) -> dict[str, list[Row]]:
        """Each conversation's rows, in order of first appearance."""
        groups: dict[str, list[Row]] = {}
        for row in self.rows:
            groups.setdefault(row.conversation or self.default_id, []).append(row)
        return groups

    @cached_property
    def acts(self) -> set[str]:
        return {own.act for row in self.rows for own in row.parts or [row] if own.act}

    def __iter__(self) -> Iterator[Conversation]:
        return map(self.conversation, self.groups)

    def drain(self) -> Iterator[Conversation]:
        """As iterating, but each conversation's rows are let go, and the transcript ends empty."""
        groups = self.groups
        self.rows.clear()
        for id in groups:
            yield self.conversation(id)
            groups[id] = []

    def conversation(self, id: str) -> Conversation:
        with _no_collection():
            conversation = conversation_of(id, rows := self.groups[id], self.rows_bind)
        if self.language:
            conversation = replace(conversation, language=self.language)
        if len(self.groups) > 1 or not any(files := [own.recording for own in self.originals]):
            return conversation
        recordings = {row.speaker: file for row in rows if (file := files[row.file])}
        return replace(conversation, recordings=recordings)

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
    speakers: Mapping[str, str] | None = None,
    encoding: str | None = None,
    recogniser: StrPath | None = None,
    voices: int | None = None,
    language: str | None = None,
) -> Conversation:
    """Read the one conversation in a transcript.

    `format` overrides what its name and content suggest. `columns` maps record fields to a table's
    own column names or to paths into JSON, `tiers` names the ELAN or Praat tiers that hold speech,
    `speakers` maps the file's names to new ones, and `encoding` is that of a text file.
    `language` is a code such as "en", or "any". For a recording, `recogniser` names the model, and
    `voices` is the number of speakers.

    >>> call = dialact.read("examples/call.csv", speakers={"Caller": "Ann"})
    >>> call[3].speaker, call[3].text
    ('Ann', "Yes. It's four two seven one.")
    """
    hearing = os.fspath(recogniser) if recogniser else None, voices, language
    options = Options(format, columns or {}, tiers, None, speakers or {}, encoding, *hearing)
    transcript = open_transcript(path, options)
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
    speakers: Mapping[str, str] | None = None,
    encoding: str | None = None,
    recogniser: StrPath | None = None,
    voices: int | None = None,
    language: str | None = None,
) -> Iterator[Conversation]:
    """Read each conversation in a transcript, in order of first appearance. See `read`.

    >>> [(call.id, len(call)) for call in dialact.read_all("examples/call.csv")]
    [('call', 6)]
    """
    hearing = os.fspath(recogniser) if recogniser else None, voices, language
    options = Options(format, columns or {}, tiers, None, speakers or {}, encoding, *hearing)
    return iter(open_transcript(path, options))


def open_transcript(
    path: StrPath,
    options: Options | None = None,
    *,
    labelled: bool = False,
    lean: bool = False,
) -> Transcript:
    """Read a file, or standard input for `-`. With `labelled`, every word must have an act."""
    piped = path == STDIN
    source = Source(None if piped else Path(path), options or Options(), lean=lean)
    transcript = parse_transcript(source, "standard input" if piped else os.fspath(path))
    if labelled:
        check_labelled(transcript)
    for warning in transcript.warnings:
        warn(warning)
    return transcript


def parse_transcript(source: Source, name: str) -> Transcript:
    """Read a source that messages call `name`. Nothing is logged."""
    check_options(source.options)
    language_code(source.options.language)
    with in_file(name), limits.lifted(source.may_be_large):
        format = detect(source)
        with _no_collection():
            document = FORMATS[format].read(source)
        rows = [row for row in document.rows if row.text]
        if not rows:
            raise DialactError("it has no words. Give a transcript with at least one turn.")
        _check_size(rows)
        if not (FORMATS[format].states_units or source.is_ours or document.is_records):
            columns = source.options.columns
            rows = with_seconds(_without_times(rows, columns), columns)
        binds = document.rows_bind or any(row.ends_message is not None for row in rows)
        check_reading(rows, source, format, binds)
    rows = name_unknown(tidy_names(rows))
    heard = frozenset(row.speaker for row in rows)
    rows = renamed(rows, new_names(heard, source.options.speakers))
    rows = with_checked_marks(rows if source.is_ours else spelled_alike(rows))
    found = [
        *source.doubts,
        *doubts(rows),
        *(row.doubt for row in document.rows if row.doubt),
    ]
    file = Path(source.name)
    stem = file.resolve().name if format == "convokit" else file.stem
    layout = document.layout or FORMATS[format].title
    original = Original(
        file,
        format,
        document.annotate,
        layout,
        source.aside,
        found,
        source.path and recording_of(source.path),
    )
    warnings = tuple(f"{name}: {doubt}" for doubt in dict.fromkeys(found))
    language = source.options.language or document.language
    return Transcript(name, stem, rows, (original,), document.rows_bind, warnings, heard, language)


def _without_times(rows: list[Row], columns: Mapping[str, str]) -> list[Row]:
    """`--column start= --column end=` also holds for JSON whose paths dialact knows itself."""
    if columns.get("start") == columns.get("end") == "":
        return [row.without_times() for row in rows]
    return rows


def _check_size(rows: list[Row]) -> None:
    limits.ROWS.check(len(rows))
    if sum(len(row.text) + 1 for row in rows) > 2 * limits.WORDS_TOGETHER.most:
        words: Counter[str] = Counter()
        for row in rows:
            limits.WORDS_TOGETHER.check_words(row.text)
            words[row.conversation] += count_words(row.text)
        limits.WORDS_TOGETHER.check(max(words.values()))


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


def has_acts(rows: Iterable[Row]) -> bool:
    return any(row.act or row.parts for row in rows)


def check_labelled(transcript: Transcript) -> None:
    with in_file(transcript.name):
        for row in transcript.rows:
            if not all(part.act for part in row.parts) if row.parts else row.act is None:
                problem = f'no "act" for {row.text!r:.50}. Every word here needs its label.'
                if not has_acts(transcript.rows):
                    problem += " No row has one. In a table, name the column: --column act=NAME."
                raise RowError(row.line, f"{problem} {row.doubt or ''}".strip())


@contextmanager
def in_file(name: str) -> Iterator[None]:
    try:
        yield
    except DialactError as error:
        joint = "," if isinstance(error, RowError) and error.line else ":"
        raise DialactError(f"{name}{joint} {error}") from None
