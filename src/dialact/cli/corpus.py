"""Prepare a labelled corpus, or count what is in one."""

import json
import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from dialact.cli import inputs
from dialact.cli.flags import add_action
from dialact.core.errors import DialactError
from dialact.report.terminal import write_table
from dialact.text.altered import ALTERED
from dialact.text.conditions import FORMS

_OWN = "general", "multilingual"  # the second has all of the first
_FORMS = FORMS | {name: partial(alter, seed=0) for name, alter in ALTERED.items()}


def configure(parser: ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    text = "Count a corpus's sentences, words and acts."
    counting = add_action(actions, "stats", text)
    counting.add_argument("data", type=Path, metavar="DATA", help="a folder of splits, or a file")
    counting.add_argument("--json", action="store_true", help="print one JSON object")
    inputs.add_flags(counting)

    text = "Prepare a labelled corpus as train.jsonl, val.jsonl and test.jsonl."
    add = add_action(actions, "prepare", text).add_argument
    add(
        "name", metavar="NAME", help="swda, swda-duran, mrda, maptask, ami, general or multilingual"
    )
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="the folder to write")
    add(
        "--from",
        dest="source",
        type=Path,
        metavar="PATH",
        help="the publisher's zip, or its unpacked folder; for general, a folder that holds its "
        "publishers'; default: download",
    )
    add(
        "--unlabelled",
        action="store_true",
        help="for general: also write the publishers' other conversations, for a teacher to label",
    )
    add("--any-edition", action="store_true", help="take a copy whose counts are not the published")
    add("--overwrite", action="store_true", help="also replace files that someone has changed")
    add("--tagset", metavar="NAME", help="for mrda: mrda (default), mrda-general or mrda-full")
    add(
        "--text",
        choices=_FORMS,
        default="original",
        help="lower: no capitals or punctuation; no-dashes: without SwDA's lone dashes; "
        "the others imitate users' input",
    )


def run(options: Namespace) -> None:
    (_stats if options.action == "stats" else _prepare)(options)


def _stats(options: Namespace) -> None:
    from dialact.corpora.splits import read_splits
    from dialact.formats.transcript import open_transcript
    from dialact.report.document import Document, table
    from dialact.stats.corpus import describe_corpus

    data, reading = options.data, inputs.reading(options)
    if any(data.glob("train.*")):
        splits = {name: part for name, part in read_splits(data, reading).items() if part}
    else:
        splits = {"all": list(open_transcript(data, reading, labelled=True))}
    facts = describe_corpus(splits)
    if options.json:
        print(json.dumps(facts))
        return
    first, total = next(iter(splits)), sum(facts["acts"].values())
    page = Document()
    page.add(
        f"{len(facts['acts'])} tags and {facts['vocabulary']:,} distinct tokens. A sentence has "
        f"{facts['mean_length']:.1f} tokens on average, and at most {facts['longest']}.",
        table(
            ("Split", "Conversations", "Sentences"),
            ((name, facts["conversations"][name], facts["sentences"][name]) for name in splits),
        ),
        table(
            ("Vocabulary", f"% of tokens ({first})", "Mean uses of a word since the row above"),
            (row.values() for row in facts["by_vocabulary"]),
            places=1,
        ),
        table(
            ("Length", f"% of sentences ({first})"),
            (row.values() for row in facts["by_length"]),
            places=1,
        ),
        table(
            ("Tag", "Sentences (all splits)", "%"),
            ((a, n, 100 * n / total) for a, n in facts["acts"].items()),
        ),
    )
    page.write(sys.stdout)


def _prepare(options: Namespace) -> None:
    from dialact.corpora.catalogue import CORPORA
    from dialact.corpora.download import fetch
    from dialact.corpora.general.prepare import CREDITS, find_archives, prepare_general
    from dialact.corpora.multilingual.parts import LANGUAGES
    from dialact.corpora.prepare import prepare

    name, folder, form = options.name, options.output, _FORMS[options.text]
    if (corpus := CORPORA.get(name)) is None and name not in _OWN:
        raise DialactError(f"unknown corpus {name!r}. Choose from {', '.join([*CORPORA, *_OWN])}.")
    tagsets = corpus.tagsets if corpus else ("general",)
    if (tagset := options.tagset or tagsets[0]) not in tagsets:
        raise DialactError(
            f"unknown tag set {tagset!r} for {name}. Choose from {', '.join(tagsets)}."
        )
    if corpus and options.unlabelled:
        raise DialactError(f"all of {name} is labelled. Leave out --unlabelled.")
    if folder.exists() and not folder.is_dir():
        raise DialactError(f"{folder} is a file. Name a folder to write.")
    archives = {} if corpus else find_archives(options.source)
    for credit in [corpus.credit] if corpus else CREDITS:
        print(f"Credit: {credit.line}\nTerms: {credit.licence}", file=sys.stderr)
    if corpus:
        archive = options.source or fetch(f"{name}.zip", corpus.url, "--from")
        sizes = prepare(
            corpus, tagset, archive, folder, form, options.any_edition, options.overwrite
        )
    else:
        how = options.unlabelled, options.overwrite, LANGUAGES if name == "multilingual" else ()
        sizes = prepare_general(archives, folder, form, *how)
    rows = (
        (str(folder / f"{split}.jsonl"), f"{conversations:,}", f"{segments:,}")
        for split, (conversations, segments) in sizes.items()
    )
    write_table(("File", "Conversations", "Segments"), rows, sys.stdout)
