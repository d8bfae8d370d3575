"""Where `dialact tag` puts its result, and in which format. Checked before tagging starts."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError
from dialact.formats import writers
from dialact.formats.catalogue import FORMATS
from dialact.formats.transcript import Transcript
from dialact.formats.writers import OUTPUTS
from dialact.report.views import VIEWS

# Takes its own conversations from the stream of tagged ones, and writes them.
Writing = Callable[[Iterator[Conversation]], None]


def plan(
    transcripts: Sequence[Transcript],
    output: str | None,
    format: str | None,
    words: bool = False,
    links: bool = False,
) -> list[Writing]:
    if links:  # they count segments, which a file's own rows are not
        transcripts = [
            replace(t, originals=tuple(own._replace(annotate=None) for own in t.originals))
            for t in transcripts
        ]
    if output in (None, "-"):
        if format and OUTPUTS[format].needs_a_file:
            raise DialactError(f"--format {format} needs a file to write. Give -o.")
        return [_fresh(transcripts, format or "table", None, words)]
    path = Path(output or "")
    first = transcripts[0].originals[0]
    alone = len(transcripts) == len(transcripts[0].originals) == 1
    is_folder = path.is_dir() or str(output).endswith(("/", os.sep))
    corpus = alone and first.format == "convokit" and first.annotate
    if corpus and not format and (is_folder or not path.suffix):
        targets = [path]
        jobs = [_given_back(transcripts[0], targets)]
    elif is_folder:
        targets, jobs = _into_folder(transcripts, path, format, words)
    else:
        targets = [path]
        endings = FORMATS[first.format].suffixes
        own = endings[0] if len(endings) == 1 else first.path.suffix.lower()
        wants_own = path.suffix.lower() == own if not format else format == first.format != "csv"
        if alone and first.annotate and wants_own:
            jobs = [_given_back(transcripts[0], targets)]
        else:
            jobs = [_fresh(transcripts, format or _format_of(path), path, words)]
    _check(targets, transcripts)
    return jobs


def _into_folder(
    transcripts: Sequence[Transcript], folder: Path, format: str | None, words: bool
) -> tuple[list[Path], list[Writing]]:
    """Each input under its own name: given back where it can be, or else as JSONL or a table."""
    targets, jobs = [], []
    for transcript in transcripts:
        if not format and all(original.annotate for original in transcript.originals):
            own = [folder / original.path.resolve().name for original in transcript.originals]
            jobs.append(_given_back(transcript, own))
        else:
            first = transcript.originals[0]
            kind = format or writers.in_place_of(first.format)
            stem = (
                first.path.stem
                if len(transcript.originals) == 1
                else Path(transcript.default_id).name
            )
            own = [folder / (stem + OUTPUTS[kind].suffix)]
            jobs.append(_fresh([transcript], kind, own[0], words))
        targets += own
    return targets, jobs


def _fresh(
    transcripts: Sequence[Transcript], format: str, path: Path | None, words: bool
) -> Writing:
    own = sum(len(transcript.groups) for transcript in transcripts)
    return lambda tagged: writers.write(islice(tagged, own), format, path, words, VIEWS)


def _given_back(transcript: Transcript, targets: list[Path]) -> Writing:
    for original, target in zip(transcript.originals, targets, strict=True):
        if original.format == "convokit" and target.is_dir() and any(target.iterdir()):
            raise DialactError(f"{target} is not empty. Name a new folder for the corpus.")
    return partial(transcript.give_back, targets=targets)


def _format_of(path: Path) -> str:
    if format := writers.output_of_suffix(path.suffix):
        return format
    endings = ", ".join(output.suffix for output in OUTPUTS.values())
    raise DialactError(
        f"{path}: cannot write this input under that ending. End the name in "
        f"{endings}, or give --format. Captions and CHAT are written only "
        "as a copy of one such input."
    )


def _check(targets: list[Path], transcripts: Sequence[Transcript]) -> None:
    inputs = [
        Path("/dev/stdin") if transcript.name == "standard input" else original.path
        for transcript in transcripts
        for original in transcript.originals
    ]
    files = {_identity(path) for path in inputs if path.is_file()}
    folders = [path.resolve() for path in inputs if path.is_dir()]
    seen = set()
    for target in targets:
        if target.is_file() and _identity(target) in files:
            raise DialactError(
                f"{target} is an input and would be overwritten. Choose another name."
            )
        if any(target.resolve().is_relative_to(folder) for folder in folders):
            raise DialactError(f"{target} is inside an input folder. Choose another place.")
        if target in seen:
            raise DialactError(f"two inputs would be written to {target}. Rename one of them.")
        seen.add(target)


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
