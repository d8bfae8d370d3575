"""Trains the scorer of links and follow-ups. If it stops, run it again to go on.

    python scripts/rebuild_links.py WORK ARCHIVES

WORK keeps the tagged conversations, the teacher and the checkpoints. ARCHIVES is a folder with the
publishers' archives, as for `dialact corpus prepare general --from`.
"""

import argparse
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import msgspec

import dialact
from dialact.analysis.scorer.scores import ABOUT
from dialact.bundle.bundled import bundled_folder
from dialact.bundle.manifest import CARD
from dialact.core.files import staged
from dialact.corpora.links.sources import SOURCES, UNMARKED, WHOLE, Tagged
from dialact.training.architectures import read_toml
from dialact.training.checkpoint import Checkpoint
from dialact.training.links.job import LinkJob
from dialact.training.links.model import LinkSettings
from dialact.training.links.targets import Taught, by_next_turn, taught
from dialact.training.loop import fit, uncollected

RECIPE = Path(__file__).resolve().parents[1] / "recipes" / "links" / "student.toml"
VALIDATED = ("written", "irc", "primock57", "star", "mrda-people")
THRESHOLDS = ("response", "unanswered", "follow_up")

Data = dict[str, list[Taught]]


def train_scorer(recipe: Path, train: Data, val: Data, work: Path, output: Path) -> None:
    """A recipe's teacher is a folder in `work`. If it is missing, its own recipe trains it."""
    settings = msgspec.convert(read_toml(recipe), LinkSettings)
    run = {key: value for key, value in settings.of_weights().items() if key not in THRESHOLDS}
    if name := settings.teacher:
        if not (teacher := work / name).exists():
            train_scorer(recipe.with_stem(name), train, val, work, teacher)
        settings = replace(settings, teacher=str(teacher))
    job = LinkJob(train, val, settings)
    fit(job, settings, Checkpoint(work / f"{recipe.stem}.checkpoint", run))
    with staged(output) as folder:
        folder.mkdir()
        job.export(folder)
        if (output / CARD).exists():
            shutil.copy(output / CARD, folder)


def run(options: argparse.Namespace) -> None:
    if options.output.exists() and not (options.output / ABOUT).is_file():
        sys.exit(f"{options.output} exists and is no scorer. Choose another folder.")
    tagged = Tagged(options.work, options.archives, dialact.load(options.model).pipe)

    def load(name: str, split: str) -> list[Taught]:
        found, kind = tagged(name, split), SOURCES[name].kind
        if kind == UNMARKED:
            return [by_next_turn(own.conversation) for own in found]
        return [taught(*own, whole=kind == WHOLE) for own in found]

    with uncollected():
        train = {name: load(name, "train") for name, source in SOURCES.items() if source.credit}
        val = {name: load(name, "val") for name in VALIDATED}
    train_scorer(options.recipe, train, val, options.work, options.output)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("work", type=Path, metavar="WORK")
    add("archives", type=Path, metavar="ARCHIVES")
    add("-o", "--output", type=Path, default=bundled_folder("links"), help="default: the bundled")
    add("--recipe", type=Path, default=RECIPE)
    add("--model", default="general", help="which gives the acts; default: general")
    run(parser.parse_args())
