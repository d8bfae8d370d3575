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

import dialact
from benchmarks.accuracy.general import (
    SEVEN,
    by_source,
    main_table,
    read_split,
    shown,
)
from benchmarks.shared.cards import add_card_flag, publish
from dialact.bundle.bundled import find_model
from dialact.bundle.manifest import Benchmark
from dialact.core.machine import cores
from dialact.corpora.general.join import MORE
from dialact.corpora.general.prepare import PARTS
from dialact.text.conditions import lower

RECIPE = Path(__file__).parents[2] / "recipes/general/fold.toml"
WORDS = 450_000


@cache
def size(part: Path) -> int:
    return sum(len(c.words) for c in dialact.read_all(part / "train.jsonl"))


def train(data: Path, work: Path, source: str) -> None:
    if (folder := work / f"without-{source}").exists():
        return
    names = [name for name in SEVEN if name != source]
    parts = [data / PARTS / name for name in (*names, *(n + MORE for n in names), "written")]
    weight = round(WORDS / sum(map(size, parts)), 3)
    mix = ", ".join(f"{part.name} = {weight}" for part in parts)
    flags = "--recipe", RECIPE, "--set", f"mix={{{mix}}}", "-o", folder
    command = sys.executable, "-m", "dialact", "train", data / PARTS, *flags
    subprocess.run(command, check=True, env=os.environ | {"OMP_NUM_THREADS": "1"})


def held_out(data: Path, work: Path, split: str) -> Benchmark:
    sources = read_split(data, split)
    folds = {source: dialact.load(work / f"without-{source}") for source in sources}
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
    return Benchmark("Leaving one source out", text, table)


def run(options: argparse.Namespace) -> None:
    data, work = options.data, options.work
    with ThreadPoolExecutor(options.jobs) as jobs:
        list(jobs.map(lambda source: train(data, work, source), SEVEN))
    found = held_out(data, work, options.split)
    publish([found], find_model(options.model) if options.card else None)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="the prepared corpus")
    add("work", type=Path, help="the folder for the folds' models")
    add("--split", choices=("val", "test"), default="test", help="choose settings on val only")
    add("--jobs", type=int, default=cores(), help="folds at once, each on one core")
    add("--model", default="general", help="the model whose card --card writes")
    add_card_flag(parser)
    run(parser.parse_args())
