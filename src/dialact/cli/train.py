"""Train a model on labelled conversations and export it as a model folder."""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

from dialact.cli import inputs
from dialact.cli.extras import require
from dialact.report.terminal import write_table


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "data",
        type=Path,
        nargs="+",
        metavar="DATA",
        help="a folder with train.jsonl and val.jsonl, or labelled transcripts",
    )
    add("-o", "--output", type=Path, required=True, metavar="MODEL", help="the folder to write")
    add(
        "--base",
        metavar="NAME_OR_DIR",
        help="a Hugging Face encoder (default: sentence-transformers/all-MiniLM-L6-v2)",
    )
    add("--epochs", type=int, metavar="N", help="default: 4")
    add("--seed", type=int, metavar="N", help="default: 42")
    add("--recipe", type=Path, metavar="FILE", help="settings as TOML; flags override them")
    add(
        "--checkpoint",
        type=Path,
        metavar="FILE",
        help="keep the checkpoint here; default: beside MODEL, until the run ends",
    )
    inputs.add_flags(parser)


def run(options: Namespace) -> None:
    require("train", "training")
    from dialact.training.settings import Settings, read_recipe

    settings = read_recipe(options.recipe) if options.recipe else Settings()
    flags = {name: getattr(options, name) for name in ("base", "epochs", "seed")}
    settings = replace(settings, **{k: value for k, value in flags.items() if value is not None})

    from dialact.training.run import train

    manifest = train(
        options.data, options.output, settings, options.checkpoint, inputs.reading(options)
    )
    rows = (
        (row["tagset"], row["split"], row["text"], f"{row['dser']:.2f}", f"{row['der']:.2f}")
        for row in manifest.scores
    )
    write_table(("Tag set", "Split", "Text", "DSER", "DER"), rows, sys.stdout)
    print(f"Use it with: dialact tag INPUT --model {options.output}", file=sys.stderr)
