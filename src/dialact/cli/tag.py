"""Cut transcripts into segments and label each with its act."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from dialact.cli import inputs
from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "inputs",
        nargs="*",
        metavar="INPUT",
        help="captions, a recogniser's JSON, tables, documents, ELAN, TextGrid, CHAT and more; "
        "- or none for standard input",
    )
    add(
        "-o",
        "--output",
        metavar="PATH",
        help="a file, or a folder/ for one file an input. With the input's own ending, you get "
        "a copy of the input with acts added",
    )
    add(
        "--format",
        choices=("table", "jsonl", "csv", "tsv", "xlsx", "elan", "textgrid"),
        help="default: by the ending of PATH, or else table",
    )
    add("--tagset", metavar="NAME", help="default: the model's first, swda for the bundled one")
    add("--model", type=Path, metavar="DIR", help="a model folder; default: the bundled model")
    add("--keep-segments", action="store_true", help="label each row as one segment")
    add("--merge", action="store_true", help="the inputs are one conversation: merge them by time")
    add("--threads", type=int, metavar="N", help="default: the number of cores, up to 8")
    inputs.add_flags(parser)


def run(options: Namespace) -> None:
    from dialact.cli.outputs import plan
    from dialact.formats.transcript import STDIN, open_transcripts
    from dialact.runtime.tagger import load

    if not options.inputs and sys.stdin.isatty():
        raise DialactError("name a transcript, as in `dialact tag call.csv`, or pipe one in")
    transcripts = open_transcripts(
        options.inputs or [STDIN], inputs.reading(options), options.merge
    )
    jobs = plan(transcripts, options.output, options.format)
    tagged = load(options.model, threads=options.threads).pipe(
        chain.from_iterable(transcripts), tagset=options.tagset, keep_segments=options.keep_segments
    )
    if sys.stderr.isatty() and (options.output or not sys.stdout.isatty()):
        tagged = _with_progress(tagged, sum(len(transcript.groups) for transcript in transcripts))
    for job in jobs:
        job(tagged)
    next(tagged, None)  # lets the threads and the progress bar finish


def _with_progress(tagged: Iterator[Conversation], total: int) -> Iterator[Conversation]:
    from tqdm import tqdm

    yield from tqdm(tagged, total=total, unit=" conversations", delay=2, leave=False)
