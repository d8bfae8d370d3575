"""Keeps a teacher's labels for the `general` corpus without their text, and brings them back.

    python scripts/taught_labels.py save WORK recipes/general-next/student.toml
    python scripts/taught_labels.py restore WORK recipes/general-next/student.toml

WORK is that of `rebuild.py`. The labels lie beside the recipe, for the text that its `unlabelled`
names. `restore` writes a folder SOURCE-taught for each, which `mix` can name where the teacher is
not at hand. They are the teacher's best guesses, without its probabilities.
"""

import argparse
import json
import lzma
import os
from pathlib import Path

from dialact.core.files import staged
from dialact.corpora.general.labels import Labels
from dialact.corpora.prepare import UNLABELLED, write_corpus
from dialact.formats.replacing import Outputs
from dialact.formats.transcript import open_transcript
from dialact.training.about import read_about
from dialact.training.architectures import read_toml
from dialact.training.mix import up_to
from dialact.training.taught import label
from dialact.training.teacher import Teacher

SOURCES = Path("data/general/sources")


def save(name: str, words: int, teacher: str, file: Path) -> None:
    text = up_to(words, open_transcript(SOURCES / name / f"{UNLABELLED}.jsonl"))
    taught = label(text, Teacher(teacher), "general", name)
    lines = "".join(Labels.of(conversation, "train").line() for conversation in taught)
    with staged(file) as scratch:
        scratch.write_bytes(lzma.compress(lines.encode()))


def restore(name: str, file: Path) -> None:
    """Text that has been given labels of its own since is left out."""
    text = {c.id: c for c in open_transcript(SOURCES / name / f"{UNLABELLED}.jsonl")}
    kept = (Labels(**json.loads(line)) for line in lzma.decompress(file.read_bytes()).splitlines())
    train = (own.on(text[own.conversation].words) for own in kept if own.conversation in text)
    credits = read_about(SOURCES / name).credits
    with Outputs(folder := SOURCES / f"{name}-taught", overwrite=True) as outputs:
        write_corpus({"train": train}, "general", credits, folder, None, outputs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("action", choices=("save", "restore"))
    parser.add_argument("work", type=Path, metavar="WORK")
    parser.add_argument("recipe", type=Path, metavar="RECIPE")
    options = parser.parse_args()
    recipe, folder = read_toml(options.recipe), options.recipe.resolve().with_name("taught")
    folder.mkdir(exist_ok=True)
    os.chdir(options.work)
    os.environ.setdefault("DIALACT_CACHE", "cache")
    for source, amount in recipe["unlabelled"].items():
        if options.action == "save":
            save(source, amount, recipe["teacher"], folder / f"{source}.jsonl.xz")
        else:
            restore(source, folder / f"{source}.jsonl.xz")
