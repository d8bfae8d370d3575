"""Prints a benchmark's tables, and puts them into a model's manifest and card."""

import argparse
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from benchmarks.shared.timing import show
from dialact.bundle.card import card
from dialact.bundle.manifest import CARD, Benchmark, open_model, write_manifest


def add_card_flag(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--card", action="store_true", help="also write them into the model's card")


def publish(found: Sequence[Benchmark], folder: Path | None) -> None:
    """A section replaces an earlier one of its title."""
    for section in found:
        print(f"{section.title}\n")
        show(section.rows[0], section.rows[1:])
    if folder:
        manifest, _ = open_model(folder)
        sections = {section.title: section for section in (*manifest.benchmarks, *found)}
        manifest = replace(manifest, benchmarks=tuple(sections.values()))
        write_manifest(manifest, folder)
        (folder / CARD).write_text(card(manifest), "utf-8")
