"""Trains the small encoder without each source in turn, and scores it on that source.

    python -m benchmarks.accuracy.leave_one_out data/general folds

Every fold trains on the same number of words. Finished folds are kept, so it can be run again.
"""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np

import dialact
from benchmarks.accuracy.general import (
    SEVEN,
    Scored,
    by_source,
    main_table,
    read_split,
    shown,
    tagged,
)
from benchmarks.shared.cards import add_card_flag, publish
from dialact.bundle.bundled import find_model
from dialact.bundle.manifest import Benchmark
from dialact.core.machine import cores
from dialact.corpora.general.join import MORE
from dialact.corpora.general.prepare import PARTS
from dialact.text.conditions import lower
from dialact.training.data import first_words

RECIPE = Path(__file__).parents[2] / "recipes/general/fold.toml"
WORDS = 450_000
# What each row of the comparison trains on, beside the first labels.
ADDED = {"first": (), "written": ("written",), "all": ("written", MORE)}
COMPARED, COMPARED_WORDS = ("ami", "primock57"), 20_000


@cache
def size(part: Path) -> int:
    return sum(len(c.words) for c in dialact.read_all(part / "train.jsonl"))


def train(data: Path, work: Path, labels: str, source: str) -> None:
    if (folder := work / f"{labels}-without-{source}").exists():
        return
    names = [name for name in SEVEN if name != source]
    names += [name + MORE for name in names if MORE in ADDED[labels]]
    names += ["written"] * ("written" in ADDED[labels])
    parts = [data / PARTS / name for name in names if (data / PARTS / name).exists()]
    weight = round(WORDS / sum(map(size, parts)), 3)
    mix = ", ".join(f"{part.name} = {weight}" for part in parts)
    flags = "--recipe", RECIPE, "--set", f"mix={{{mix}}}", "-o", folder
    command = sys.executable, "-m", "dialact", "train", data / PARTS, *flags
    subprocess.run(command, check=True, env=os.environ | {"OMP_NUM_THREADS": "1"})


def comparison(data: Path, work: Path, kinds: list[str]) -> Benchmark:
    titles = "The first labels", "With the written conversations", "With the added labels too"
    val, trained = read_split(data, "val"), read_split(data, "train")
    rows = [["Training data", *COMPARED, "Mean"]]
    for labels, title in zip(ADDED, titles, strict=True):
        if labels in kinds:
            figures = [
                Scored(
                    tagged(
                        dialact.load(work / f"{labels}-without-{source}"),
                        first_words([*val[source], *trained[source]], COMPARED_WORDS),
                    )
                ).rates["der"]
                for source in COMPARED
            ]
            rows.append([title, *map(shown, figures), f"{np.mean(figures, axis=0)[0]:.1f}"])
    text = (
        "DER of such folds on the source that they left out, by what else they trained on. They "
        f"are scored on {COMPARED_WORDS:,} words of its validation and training data."
    )
    return Benchmark("What more labels add", text, rows)


def held_out(data: Path, work: Path, split: str) -> list[Benchmark]:
    sources = read_split(data, split)
    folds = {source: dialact.load(work / f"all-without-{source}") for source in sources}
    models = list(folds.values())
    following = dict(zip(sources, models[1:] + models[:1], strict=True))
    rows = main_table(by_source(folds, sources), by_source(folds, sources, lower))
    trained_on = by_source(following, sources).values()
    seen = ["DER if trained on", *(shown(own.rates["der"]) for own in trained_on)]
    text = (
        "What to expect in a new domain, from `benchmarks/accuracy/leave_one_out.py`. "
        "A row's model never "
        f"saw that source, and is scored on its `{split}` split. These are short runs of the same "
        f"encoder on {WORDS:,} labelled words, without a teacher, so they err more than this model "
        "does. The last column is another fold, which did train on the source: the gap between the "
        "two DERs is the cost of a new domain."
    )
    table = [[*row, last] for row, last in zip(rows, seen, strict=True)]
    return [Benchmark("Leaving one source out", text, table)]


def run(options: argparse.Namespace) -> None:
    data, work = options.data, options.work
    folds = [(k, s) for k in options.labels for s in (SEVEN if k == "all" else COMPARED)]
    with ThreadPoolExecutor(options.jobs) as jobs:
        list(jobs.map(lambda fold: train(data, work, *fold), folds))
    found = held_out(data, work, options.split) if "all" in options.labels else []
    found.append(comparison(data, work, options.labels))
    publish(found, find_model(options.model) if options.card else None)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="the prepared corpus")
    add("work", type=Path, help="the folder for the folds' models")
    add("--labels", nargs="+", choices=ADDED, default=list(ADDED), help="which data to compare")
    add("--split", choices=("val", "test"), default="test", help="choose settings on val only")
    add("--jobs", type=int, default=cores(), help="folds at once, each on one core")
    add("--model", default="general", help="the model whose card --card writes")
    add_card_flag(parser)
    run(parser.parse_args())
