"""Keeps a teacher's labels for the `general` corpus without their text, and brings them back.

    python scripts/taught_labels.py save WORK
    python scripts/taught_labels.py restore WORK

WORK is that of `rebuild.py`. `save` asks the model in its folder `teacher`, and keeps the best
guesses in recipes/general/taught. `restore` writes a folder SOURCE-taught for each, for `mix`.
"""

import argparse
import json
import lzma
import os
from dataclasses import replace
from pathlib import Path

from dialact.bundle.credits import encoder_credit
from dialact.core.files import staged
from dialact.corpora.general.labels import Labels
from dialact.corpora.prepare import ABOUT, UNLABELLED, write_corpus
from dialact.formats.replacing import Outputs
from dialact.formats.transcript import open_transcript
from dialact.training.about import read_about
from dialact.training.architectures import read_toml
from dialact.training.mix import up_to
from dialact.training.taught import label
from dialact.training.teacher import Teacher

SOURCES = Path("data/general/sources")
RECIPES = Path(__file__).resolve().parents[1] / "recipes" / "general"
WORDS = {
    "aci": 40_000,
    "ami": 100_000,
    "cabnc": 700_000,
    "icsi": 450_000,
    "persuasion": 110_000,
    "self-dialogue": 300_000,
    "star": 80_000,
}


def save(name: str, file: Path) -> None:
    text = up_to(WORDS[name], open_transcript(SOURCES / name / f"{UNLABELLED}.jsonl"))
    taught = label(text, Teacher("teacher"), "general", name)
    lines = "".join(Labels.of(conversation, "train").line() for conversation in taught)
    with staged(file) as scratch:
        scratch.write_bytes(lzma.compress(lines.encode()))


def restore(name: str, file: Path) -> None:
    """Text that has been given labels of its own since is left out."""
    folder = SOURCES / f"{name}-taught"
    if (folder / ABOUT).exists() and (folder / ABOUT).stat().st_mtime > file.stat().st_mtime:
        return
    text = {c.id: c for c in open_transcript(SOURCES / name / f"{UNLABELLED}.jsonl")}
    kept = (Labels(**json.loads(line)) for line in lzma.decompress(file.read_bytes()).splitlines())
    train = (own.on(text[own.conversation].words) for own in kept if own.conversation in text)
    teacher = replace(encoder_credit(read_toml(RECIPES / "teacher.toml")["base"]), role="teacher")
    credits = (*read_about(SOURCES / name).credits, teacher)
    with Outputs(folder, overwrite=True) as outputs:
        write_corpus({"train": train}, "general", credits, folder, None, outputs)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("action", choices=("save", "restore"))
    parser.add_argument("work", type=Path, metavar="WORK")
    options = parser.parse_args()
    os.chdir(options.work)
    os.environ.setdefault("DIALACT_CACHE", "cache")
    action = save if options.action == "save" else restore
    for source in WORDS:
        action(source, RECIPES / "taught" / f"{source}.jsonl.xz")
