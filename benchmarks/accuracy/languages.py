"""Scores a model with the `general` tag set in other languages.

dialact corpus prepare multilingual -o data/multilingual
python -m benchmarks.accuracy.languages data/multilingual ARCHIVES --model MODEL --split val

ARCHIVES holds MIAM.zip and XDailyDialog.zip, which are for scoring only.
"""

import argparse
import csv
import io
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from pathlib import Path

import dialact
from benchmarks.accuracy.general import Scored, by_source, main_table, read_split, shown
from benchmarks.accuracy.people import in_classes
from benchmarks.shared.cards import add_card_flag, publish
from dialact import Conversation, Tagger
from dialact.bundle.bundled import find_model
from dialact.bundle.manifest import Benchmark
from dialact.corpora.multilingual.parts import LANGUAGES
from dialact.text.conditions import lower
from dialact.text.language import ANY, names_of

MIAM = {"es": "dihana", "fr": "loria"}
TRANSLATED = "de", "it", "zh"
WRITTEN = (
    "These figures are from `benchmarks/accuracy/languages.py`, on the `{}` splits, in percent. "
    "A language model wrote and labelled these conversations, as it did the training data, so "
    "expect more errors on real speech. In Chinese and Japanese, a word is a character."
)
GIVEN = (
    "The model labels given segments, and a crosswalk puts the acts into ten classes. MIAM has "
    "people's labels. XDailyDialog has people's translations, and the class to be found is the one "
    "that the `general` model gives the English turn. Its even dialogues are `val`, the odd `test`."
)


def _text(archive: Path, name: str) -> str:
    with zipfile.ZipFile(archive) as package:
        return package.read(next(n for n in package.namelist() if n.endswith(name))).decode()


def miam(archives: Path, corpus: str, split: str) -> Iterator[Conversation]:
    text = _text(archives / "MIAM.zip", f"{corpus}/{'dev' if split == 'val' else split}.csv")
    rows = (row for row in csv.DictReader(io.StringIO(text)) if row["Utterance"].strip())
    for id, group in groupby(rows, lambda row: row["File_ID"]):
        own = list(group)
        talk = Conversation.from_turns([(row["Speaker"], row["Utterance"]) for row in own], id)
        labelled = (replace(s, act=row["Dialogue_Act"]) for s, row in zip(talk, own, strict=True))
        yield replace(talk, segments=tuple(labelled))


def daily(archives: Path, language: str, split: str) -> list[Conversation]:
    lines = _text(archives / "XDailyDialog.zip", f"{language}_dev_human.txt").splitlines()
    dialogues = (line.split("\t")[0].split("__eou__") for line in lines[split == "test" :: 2])
    return [
        Conversation.from_turns([("AB"[at % 2], turn) for at, turn in enumerate(turns)])
        for turns in dialogues
    ]


def whatever(conversations: list[Conversation]) -> list[Conversation]:
    """So that a model of English can be scored too."""
    return [replace(conversation, language=ANY) for conversation in conversations]


def with_acts(text: Conversation, labelled: Conversation) -> Conversation:
    both = zip(text, labelled, strict=True)
    return replace(text, segments=tuple(replace(own, act=other.act) for own, other in both))


def against(
    tagger: Tagger, texts: list[Conversation], wanted: list[Conversation], tags: str
) -> Scored:
    """The labels are those of `wanted`, in the dialogues where that has as many turns."""
    found = tagger.pipe(whatever(texts), keep_segments=True)
    pairs = [
        (with_acts(tagged, own), tagged)
        for own, tagged in zip(wanted, found, strict=True)
        if len(own) == len(tagged)
    ]
    return Scored([both for pair in pairs if (both := in_classes(*pair, tags))])


def run(options: argparse.Namespace) -> None:
    tagger, archives, split = dialact.load(options.model), options.archives, options.split
    own = read_split(options.data, split, LANGUAGES)
    sources = {names_of([language]): whatever(talks) for language, talks in own.items()}
    written = main_table(by_source(tagger, sources), by_source(tagger, sources, lower))
    given = {}
    for language, corpus in MIAM.items():
        talks = list(miam(archives, corpus, split))
        given["MIAM", language] = against(tagger, talks, talks, corpus)
    english = whatever(daily(archives, "en", split))
    english = list(dialact.load("general").pipe(english, keep_segments=True))
    for language in TRANSLATED:
        talks = daily(archives, language, split)
        given["XDailyDialog", language] = against(tagger, talks, english, "general")
    table = [["Corpus", "Language", "Segments", "Right class"]] + [
        [corpus, names_of([code]), f"{sum(len(c) for c, _ in s.pairs):,}", shown(s.right())]
        for (corpus, code), s in given.items()
    ]
    sections = [
        Benchmark("On real and translated conversations", GIVEN, table),
        Benchmark("On written conversations", WRITTEN.format(split), written),
    ]
    publish(sections, find_model(options.model) if options.card else None)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("data", type=Path, help="the prepared corpus")
    add("archives", type=Path, metavar="ARCHIVES")
    add("--model", default="general", help="a name or a folder")
    add("--split", choices=("val", "test"), default="test", help="choose settings on val only")
    add_card_flag(parser)
    run(parser.parse_args())
