"""Prepare a labelled corpus as train.jsonl, val.jsonl and test.jsonl."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from dialact.core.errors import DialactError
from dialact.report.terminal import write_table
from dialact.text import conditions

_TEXTS = {"original": None, "lower": conditions.lower, "no-dashes": conditions.without_dashes}


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    add = actions.add_parser(
        "prepare", help=__doc__, description=__doc__, allow_abbrev=False
    ).add_argument
    add("name", metavar="NAME", help="swda, swda-duran, mrda or maptask")
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="the folder to write")
    add(
        "--from",
        dest="source",
        type=Path,
        metavar="PATH",
        help="the publisher's zip, or its unpacked folder; default: download it",
    )
    add("--tagset", metavar="NAME", help="for mrda: mrda (default), mrda-general or mrda-full")
    add(
        "--text",
        choices=_TEXTS,
        default="original",
        help="lower: no capitals or punctuation; no-dashes: without SwDA's lone dashes",
    )


def run(options: Namespace) -> None:
    from dialact.corpora.catalogue import CORPORA
    from dialact.corpora.download import fetch
    from dialact.corpora.prepare import prepare

    if (corpus := CORPORA.get(options.name)) is None:
        raise DialactError(f"unknown corpus {options.name!r}. Choose from {', '.join(CORPORA)}.")
    tagset = options.tagset or corpus.tagsets[0]
    if tagset not in corpus.tagsets:
        raise DialactError(
            f"unknown tag set {tagset!r} for {options.name}. "
            f"Choose from {', '.join(corpus.tagsets)}."
        )
    if options.output.exists() and not options.output.is_dir():
        raise DialactError(f"{options.output} is a file. Name a folder to write.")
    print(f"Credit: {corpus.credit}\nTerms: {corpus.terms}", file=sys.stderr)
    archive = options.source or fetch(f"{options.name}.zip", corpus.url, "--from")
    sizes = prepare(corpus, tagset, archive, options.output, _TEXTS[options.text])
    rows = (
        (str(options.output / f"{split}.jsonl"), f"{conversations:,}", f"{segments:,}")
        for split, (conversations, segments) in sizes.items()
    )
    write_table(("File", "Conversations", "Segments"), rows, sys.stdout)
    if tuple(segments for _, segments in sizes.values()) != corpus.segments:
        print(
            f"Warning: the published splits have {' / '.join(f'{n:,}' for n in corpus.segments)} "
            f"segments, so scores on this copy are not comparable. See {corpus.url}",
            file=sys.stderr,
        )
