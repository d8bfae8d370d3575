"""Where `dialact tag` puts its result, and in which format. Checked before tagging starts."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError
from dialact.formats import writers
from dialact.formats.catalogue import FORMATS
from dialact.formats.destinations import Destination
from dialact.formats.replacing import Outputs
from dialact.formats.transcript import Transcript
from dialact.formats.writers import OUTPUTS
from dialact.report.views import VIEWS

# Takes its own conversations from the stream of tagged ones, and writes them.
Writing = Callable[[Iterator[Conversation]], None]


@contextmanager
def planned(
    transcripts: Sequence[Transcript],
    output: str | None,
    format: str | None,
    words: bool = False,
    links: bool = False,
    overwrite: bool = False,
) -> Iterator[list[Writing]]:
    """The files appear when the block ends."""
    if links:  # they count segments, which a file's own rows are not
        transcripts = [
            replace(t, originals=tuple(own._replace(annotate=None) for own in t.originals))
            for t in transcripts
        ]
    if output in (None, "-"):
        if format and OUTPUTS[format].needs_a_file:
            raise DialactError(f"--format {format} needs a file to write. Give -o.")
        yield [_fresh(transcripts, format or "table", None, words)]
        return
    path = Path(output or "")
    first = transcripts[0].originals[0]
    alone = len(transcripts) == len(transcripts[0].originals) == 1
    is_folder = path.is_dir() or str(output).endswith(("/", os.sep))
    corpus = alone and first.format == "convokit" and first.annotate and not format
    inputs = (
        Path("/dev/stdin") if transcript.name == "standard input" else original.path
        for transcript in transcripts
        for original in transcript.originals
    )
    with Outputs(path if is_folder else None, overwrite, inputs, maker="tag") as outputs:
        endings = FORMATS[first.format].suffixes
        own = endings[0] if len(endings) == 1 else first.path.suffix.lower()
        wants_own = path.suffix.lower() == own if not format else format == first.format != "csv"
        if corpus and (is_folder or not path.suffix):
            yield [_given_back(transcripts[0], [path], outputs)]
        elif is_folder:
            yield [_into_folder(own, path, format, words, outputs) for own in transcripts]
        elif alone and first.annotate and wants_own:
            yield [_given_back(transcripts[0], [path], outputs)]
        else:
            yield [_fresh(transcripts, format or _format_of(path), outputs.add(path), words)]


def _into_folder(
    transcript: Transcript, folder: Path, format: str | None, words: bool, outputs: Outputs
) -> Writing:
    """Under its own name."""
    first, *others = transcript.originals
    names = [original.path.resolve().name for original in transcript.originals]
    stem = Path(transcript.default_id).name if others else first.path.stem
    to = Destination.of(transcript, names, stem, format)
    targets = [outputs.add(folder / name) for name in to.names]
    return lambda tagged: to.write(islice(tagged, len(transcript.groups)), targets, words, VIEWS)


def _fresh(
    transcripts: Sequence[Transcript], format: str, path: Path | None, words: bool
) -> Writing:
    own = sum(len(transcript.groups) for transcript in transcripts)
    return lambda tagged: writers.write(islice(tagged, own), format, path, words, VIEWS)


def _given_back(transcript: Transcript, targets: list[Path], outputs: Outputs) -> Writing:
    return partial(transcript.give_back, targets=list(map(outputs.add, targets)))


def _format_of(path: Path) -> str:
    if format := writers.output_of_suffix(path.suffix):
        return format
    endings = ", ".join(output.suffix for output in OUTPUTS.values())
    raise DialactError(
        f"{path}: cannot write this input under that ending. End the name in "
        f"{endings}, or give --format. Captions and CHAT are written only "
        "as a copy of one such input."
    )
