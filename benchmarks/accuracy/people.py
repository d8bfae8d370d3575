"""Scores a model with the `general` tag set against the labels that people gave to three corpora.

python -m benchmarks.accuracy.people --archives ARCHIVES --split val
"""

import argparse
import csv
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import dialact
from benchmarks.accuracy.general import Scored, shown
from benchmarks.accuracy.swda import prepared
from benchmarks.shared.cards import add_card_flag, publish
from dialact import Conversation, Tagger
from dialact.bundle.bundled import find_model
from dialact.bundle.manifest import Benchmark, read_manifest
from dialact.corpora.general.labels import FOLDER
from dialact.training.data import first_words

CORPORA = {
    "SwDA": ("swda", "swda"),
    "MRDA": ("mrda", "mrda-full"),
    "Map Task": ("maptask", "maptask"),
}
with (FOLDER / "crosswalk.tsv").open(encoding="utf-8") as stream:
    CROSSWALK = list(csv.DictReader(stream, delimiter="\t"))
CLASSES = [row["class"] for row in CROSSWALK]
METHOD = (
    "These figures are from `benchmarks/accuracy/people.py`, "
    "on the `{}` splits, in percent. People "
    "labelled these corpora, each with tags of its own. A crosswalk puts those tags and the "
    "model's into ten classes. The model labels the corpus's own segments, and those whose tag is "
    "in no class are left out. MRDA's rows with the tag for a rising tone count under their "
    "general tag. Brackets hold 95% bootstrap intervals over conversations."
)
TRAINED_ON = (
    " The model trained on MRDA's training meetings, so that figure is from a corpus that it knows."
)


def in_classes(reference: Conversation, prediction: Conversation, tagset: str) -> tuple:
    theirs, ours = (
        {tag: row["class"] for row in CROSSWALK for tag in row[name].split()}
        for name in (tagset, "general")
    )
    kept = [
        (replace(a, act=theirs[a.act], resumed=False), replace(b, act=ours[b.act], resumed=False))
        for a, b in zip(reference, prediction, strict=True)
        if a.act in theirs
    ]
    return tuple(Conversation(reference.id, side) for side in zip(*kept, strict=True))


def scored(tagger: Tagger, corpus: str, tagset: str, options: argparse.Namespace) -> Scored:
    with tempfile.TemporaryDirectory() as work:
        path = prepared((corpus, tagset, "original"), options, Path(work))
        references = first_words(list(dialact.read_all(path)), options.words)
    # Which piece resumes which is the coders' judgement too, so the model is not told.
    given = (replace(c, segments=tuple(replace(s, resumed=False) for s in c)) for c in references)
    pairs = zip(references, tagger.pipe(given, keep_segments=True), strict=True)
    return Scored([in_classes(*pair, tagset) for pair in pairs])


def run(options: argparse.Namespace) -> None:
    tagger, folder = dialact.load(options.model), find_model(options.model)
    found = {name: scored(tagger, *own, options) for name, own in CORPORA.items()}
    uses = [Counter(s.act for c, _ in own.pairs for s in c) for own in found.values()]
    table = [
        ["", *found],
        ["Segments", *(f"{own.total():,}" for own in uses)],
        ["Right class", *(shown(own.right()) for own in found.values())],
    ]
    for name in CLASSES:
        both = zip(found.values(), uses, strict=True)
        table.append([f"F1, {name}", *(shown(own.f1(name)) if n[name] else "" for own, n in both)])
    knows = any("ICSI" in source.name for source in read_manifest(folder).sources)
    text = METHOD.format(options.split) + TRAINED_ON * knows
    publish([Benchmark("Against people's labels", text, table)], folder if options.card else None)
    for name, own in found.items() if options.confusions else ():
        pairs = Counter((a.act, b.act) for c, d in own.pairs for a, b in zip(c, d, strict=True))
        wrong = [f"{a} as {b} {n}" for (a, b), n in pairs.most_common() if a != b]
        print(f"{name}: {', '.join(wrong[: options.confusions])}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--archives", type=Path, help="a folder with the publishers' archives; default: download")
    add("--corpora", type=Path, help="keep the prepared corpora here")
    add("--model", default="general", help="a name or a folder")
    add("--split", choices=("val", "test"), default="test", help="choose settings on val only")
    add("--words", type=int, default=10**9, help="only the first conversations, with this many")
    add("--confusions", type=int, default=0, metavar="N", help="list the commonest errors")
    add_card_flag(parser)
    run(parser.parse_args())
