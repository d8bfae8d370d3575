"""Train a model on labelled conversations and export it as a model folder."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from dialact.cli import inputs
from dialact.cli.flags import add_set_flag
from dialact.core.errors import DialactError
from dialact.core.extras import require
from dialact.report.terminal import write_table


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "data",
        type=Path,
        nargs="+",
        metavar="DATA",
        help="labelled transcripts, review workspaces, or a folder with train.jsonl and perhaps "
        "val and test files",
    )
    add("-o", "--output", type=Path, required=True, metavar="MODEL", help="the folder to write")
    add(
        "--architecture",
        metavar="NAME",
        help="such as textcnn, lstm or bert; docs/training.md lists them (default: adapted, which "
        "trains on from a dialact model; transformer with a Hugging Face --base)",
    )
    add(
        "--base",
        metavar="NAME_OR_DIR",
        help="general, swda or a dialact model folder to train on from, or a Hugging Face encoder",
    )
    add("--epochs", type=int, metavar="N", help="default: by the architecture")
    add("--seed", type=int, metavar="N", help="default: 42")
    add("--recipe", type=Path, metavar="FILE", help="settings as TOML; flags override them")
    add_set_flag(parser)
    add(
        "--checkpoint",
        type=Path,
        metavar="FILE",
        help="keep the checkpoint here; default: beside MODEL, until the run ends",
    )
    inputs.add_flags(parser)


def run(options: Namespace) -> None:
    require("train", "training")
    from dialact.training.architectures import for_own_data, read_toml, resolve

    recipe = read_toml(options.recipe) if options.recipe else {}
    flags = {name: getattr(options, name) for name in ("architecture", "base", "epochs", "seed")}
    flags = dict(options.set) | {name: value for name, value in flags.items() if value is not None}
    try:
        settings = resolve({"architecture": for_own_data(recipe | flags)} | recipe | flags)
    except DialactError as error:
        raise DialactError(f"{options.recipe}: {error}" if recipe else str(error)) from None

    from dialact.bundle.card import score_table, tag_table
    from dialact.bundle.credits import non_commercial
    from dialact.training.run import train

    manifest = train(
        options.data, options.output, settings, options.checkpoint, inputs.reading(options)
    )
    if manifest.scores:
        write_table(*score_table(manifest, intervals=False), sys.stdout)
    if manifest.scores and len(manifest.heads) == 1:
        print()
        write_table(*tag_table(manifest, *manifest.heads), sys.stdout)
    if non_commercial(manifest.sources):
        hint = " For a model that is free for any use, leave out --base swda."
        print(
            "This model is for non-commercial use only. Its README.md says why."
            + hint * (manifest.training.get("origin") == "swda"),
            file=sys.stderr,
        )
    print(f"Use it with: dialact tag INPUT --model {options.output}", file=sys.stderr)
