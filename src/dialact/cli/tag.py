"""Cut transcripts into segments and label each with its act."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TextIO

from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError
from dialact.core.files import atomic_text
from dialact.formats import jsonl, table
from dialact.report.terminal import write_conversations

_WRITERS: dict[str, Callable[[Iterable[Conversation], TextIO], None]] = {
    "table": write_conversations,
    "jsonl": jsonl.write,
    "csv": table.write,
    "tsv": partial(table.write, separator="\t"),
}
_SUFFIXES = {".txt": "table", ".jsonl": "jsonl", ".csv": "csv", ".tsv": "tsv"}


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "inputs",
        nargs="*",
        metavar="INPUT",
        help='CSV, TSV, segment JSONL or "Speaker: text" files; - or none for standard input',
    )
    add("-o", "--output", type=Path, metavar="PATH", help="write here, not to standard output")
    add("--format", choices=_WRITERS, help="default: by the ending of PATH, or else table")
    add("--tagset", metavar="NAME", help="default: the model's first, swda for the bundled one")
    add("--model", type=Path, metavar="DIR", help="a model folder; default: the bundled model")
    add("--keep-segments", action="store_true", help="label each row as one segment")
    add("--threads", type=int, metavar="N", help="default: the number of cores, up to 8")


def run(options: Namespace) -> None:
    from dialact.formats.transcript import STDIN, open_transcripts
    from dialact.runtime.tagger import load

    if not options.inputs and sys.stdin.isatty():
        raise DialactError("name a transcript, as in `dialact tag call.csv`, or pipe one in")
    output = None if options.output == Path("-") else options.output
    inputs = options.inputs or [STDIN]
    if output:
        _check_output(output, ["/dev/stdin" if name == STDIN else name for name in inputs])
    write = _WRITERS[options.format or _format_of(output)]
    transcripts = open_transcripts(inputs)
    tagged = load(options.model, threads=options.threads).pipe(
        chain.from_iterable(transcripts), tagset=options.tagset, keep_segments=options.keep_segments
    )
    if sys.stderr.isatty() and (output or not sys.stdout.isatty()):
        tagged = _with_progress(tagged, sum(len(transcript.ids) for transcript in transcripts))
    with atomic_text(output) if output else nullcontext(sys.stdout) as stream:
        write(tagged, stream)


def _with_progress(tagged: Iterator[Conversation], total: int) -> Iterator[Conversation]:
    from tqdm import tqdm

    yield from tqdm(tagged, total=total, unit=" conversations", delay=2, leave=False)


def _format_of(output: Path | None) -> str:
    if output is None:
        return "table"
    if output.suffix.lower() not in _SUFFIXES:
        raise DialactError(
            f"{output}: cannot tell the format. End the name in {', '.join(_SUFFIXES)}, "
            "or give --format."
        )
    return _SUFFIXES[output.suffix.lower()]


def _check_output(output: Path, inputs: list[str]) -> None:
    if output.is_dir():
        raise DialactError(f"{output} is a folder. Name a file to write.")
    if output.is_file() and any(Path(name).exists() and output.samefile(name) for name in inputs):
        raise DialactError(f"{output} is an input and would be overwritten. Choose another name.")
