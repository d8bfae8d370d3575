"""Cut transcripts into segments and label each with its act."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from dialact.cli import inputs
from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError
from dialact.formats.writers import OUTPUTS, output_of_suffix

_ONLY_AS_A_COPY = (".cha", ".vtt", ".srt")


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "inputs",
        nargs="*",
        metavar="INPUT",
        help="recordings, captions, a recogniser's JSON, tables, documents, ELAN, CHAT and more; "
        "a folder of them; - or none for standard input",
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
        choices=OUTPUTS,
        help="default: by the ending of PATH, or else table",
    )
    inputs.add_overwrite_flag(parser)
    inputs.add_model_flags(parser)
    add("--ignore-checked", action="store_true", help="also tag what people have checked")
    add(
        "--stream",
        action="store_true",
        help="tag live: after each line of input, print its provisional and the final segments",
    )
    add(
        "--words",
        action="store_true",
        help="write JSONL with each word's times, and say which times are estimated",
    )
    add(
        "--links",
        action="store_true",
        help="say what each response answers, and whether each question, request or offer got one",
    )
    add("--threads", type=int, metavar="N", help="default: all cores; for single files up to 8")
    add(
        "--ray",
        nargs="?",
        const="local",
        metavar="ADDRESS",
        help="tag a folder on the Ray cluster at this address, or on a new local one",
    )
    inputs.add_people_flags(parser)
    inputs.add_flags(parser)


def run(options: Namespace) -> None:
    from dialact.formats.tree import is_tree

    if options.words:
        ending = Path(options.output or "").suffix.lower()
        to_folder = ending == "" or options.output.endswith("/") or Path(options.output).is_dir()
        if (options.format or ("jsonl" if to_folder else ending[1:])) != "jsonl":
            raise DialactError("--words writes JSONL. Give --format jsonl, or -o NAME.jsonl.")
        options.format = "jsonl"
    if options.links:
        _check_links(options)
    if options.stream:
        from dialact.cli import live

        live.run(options)
    elif any(is_tree(Path(name)) for name in options.inputs if name != "-"):
        from dialact.cli import archive

        archive.run(options)
    elif options.ray:
        raise DialactError("--ray tags a folder, as in `dialact tag calls -o acts --ray`")
    else:
        _tag_files(options)


def _check_links(options: Namespace) -> None:
    if options.stream:
        raise DialactError(
            "--links needs whole conversations, so not --stream. Save the stream as JSONL, "
            "and give that to dialact find or dialact report."
        )
    ending = "" if options.format else Path(options.output or "").suffix.lower()
    format = options.format or output_of_suffix(ending)
    if ending in _ONLY_AS_A_COPY or (format and not OUTPUTS[format].has_extra):
        raise DialactError(
            f"{options.format or options.output} has no place for --links. "
            "Write JSONL, CSV, TSV, Excel or HTML."
        )


def _tag_files(options: Namespace) -> None:
    from dialact.analysis.analysed import with_links
    from dialact.cli.outputs import planned
    from dialact.formats.merging import open_transcripts
    from dialact.formats.transcript import STDIN

    if not options.inputs and sys.stdin.isatty():
        raise DialactError("name a transcript, as in `dialact tag call.csv`, or pipe one in")
    people = options.merge, inputs.pairing(options), options.apart
    transcripts = open_transcripts(options.inputs or [STDIN], inputs.reading(options), *people)
    output = options.output, options.format, options.words, options.links, options.overwrite
    with planned(transcripts, *output) as jobs:
        tagged = inputs.tagger(options).pipe(
            chain.from_iterable(transcripts),
            tagset=options.tagset,
            keep_segments=options.keep_segments,
            ignore_checked=options.ignore_checked,
        )
        if options.links:
            tagged = with_links(tagged, options.threads)
        if sys.stderr.isatty() and (options.output or not sys.stdout.isatty()):
            tagged = _with_progress(tagged, sum(len(own.groups) for own in transcripts))
        for job in jobs:
            job(tagged)
        next(tagged, None)  # lets the threads and the progress bar finish


def _with_progress(tagged: Iterator[Conversation], total: int) -> Iterator[Conversation]:
    from tqdm import tqdm

    yield from tqdm(tagged, total=total, unit=" conversations", delay=2, leave=False)
