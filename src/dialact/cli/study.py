"""Sweep settings and seeds, report on the runs, and test whether differences hold."""

import json
import sys
from argparse import ArgumentParser, Namespace
from functools import partial
from pathlib import Path

from dialact.cli import inputs
from dialact.cli.flags import add_action, add_set_flag
from dialact.core.errors import DialactError
from dialact.core.extras import require
from dialact.report.terminal import write_table


def configure(parser: ArgumentParser) -> None:
    action = partial(add_action, parser.add_subparsers(metavar="ACTION", required=True))
    action("list", "List the recipes that come with dialact.")
    running = action("run", "Train and score every run of a recipe. Run it again to go on.")
    add = running.add_argument
    add("recipe", metavar="RECIPE", help="a TOML file, or a name from `dialact study list`")
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="the study's folder")
    add(
        "--data",
        type=Path,
        metavar="PATH",
        help="a corpus to use in place of the recipe's, or the folder that holds the recipe's "
        "corpora (default: data)",
    )
    add("--quick", action="store_true", help="the recipe's small form, for a laptop")
    add_set_flag(running)
    add("--workers", type=int, metavar="N", help="runs at once; default: one a core, or one GPU's")
    add("--ray", nargs="?", const="local", metavar="ADDRESS", help="run on a Ray cluster")
    add(
        "--keep",
        choices=("predictions", "models"),
        action="append",
        default=[],
        help="also store each run's predictions or model; repeatable",
    )
    inputs.add_flags(running)

    add = action("report", "Write a study's tables, plots and statistics.").add_argument
    add("study", type=Path, metavar="DIR", help="the study's folder")
    add("-o", "--output", type=Path, metavar="DIR", help="default: report, in the study's folder")
    add("--metric", metavar="COLUMN", help="default: test_accuracy, or test_der")

    add = action("compare", "Test whether the settings in a CSV of runs differ.").add_argument
    add("runs", type=Path, nargs="+", metavar="RUNS.csv", help="a row a run; several are joined")
    add("--by", action="append", required=True, metavar="COLUMN", help="twice for a two-way test")
    add("--metric", required=True, metavar="COLUMN", help="the score")
    add(
        "--where",
        action="append",
        default=[],
        metavar="COLUMN=VALUE[,VALUE]",
        help="use only these rows; repeatable",
    )
    add(
        "--pair", metavar="COLUMN", help="pair runs by these, or `order`; default: seed, if present"
    )
    add("--rope", type=float, default=0.05, help="a difference too small to matter (default: 0.05)")
    add(
        "--wilcoxon",
        choices=("exact", "approximate", "corrected"),
        default="exact",
        help="the last two use the normal distribution, without or with a continuity correction",
    )
    add("--better", choices=("higher", "lower"), help="default: lower for errors and losses")
    add("--json", action="store_true", help="print one JSON object")

    analysing = action("analyse", "Show where one or two systems' predictions go wrong.")
    add = analysing.add_argument
    add("reference", metavar="REFERENCE", help="a labelled transcript")
    add("first", metavar="PREDICTION", help="a system's segments and acts")
    add("second", nargs="?", metavar="PREDICTION", help="another's, to set against the first")
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="the folder to write")
    inputs.add_decoder_flag(analysing)
    inputs.add_flags(analysing)

    timing = action("timing", "Time models by window size, on one conversation.")
    add = timing.add_argument
    add("transcript", metavar="INPUT", help="its first conversation is timed")
    add("--model", type=Path, action="append", required=True, metavar="DIR", help="repeatable")
    add("--conversation", metavar="ID", help="time this one instead")
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="the folder to write")
    inputs.add_flags(timing)


def run(options: Namespace) -> None:
    if options.action != "list":
        require("study", f"`dialact study {options.action}`")
    _ACTIONS[options.action](options)


def _list(options: Namespace) -> None:
    from dialact.study.recipe import read_recipe, shipped

    rows = []
    for name in shipped():
        full, quick = (read_recipe(name, quick, {}, False) for quick in (False, True))
        sizes = (sum(len(case.seeds) for case in recipe.cases) for recipe in (full, quick))
        rows.append((name, *(f"{size:,}" for size in sizes), full.title))
    write_table(("Recipe", "Runs", "Quick", "Question"), rows, sys.stdout)


def _run(options: Namespace) -> None:
    require("train", "a study")
    if options.ray:
        require("ray", "--ray")
    if options.workers is not None and options.workers < 1:
        raise DialactError(f"--workers is {options.workers}, but must be at least 1")
    from dialact.study.recipe import read_recipe

    data = options.data
    own = data is not None and (data.is_file() or any(data.glob("train.*")))
    recipe = read_recipe(options.recipe, options.quick, dict(options.set), own)
    paths = {case.data: data if own else _corpus(case.data, data) for case in recipe.cases}

    from dialact.study.run import Means, run_study
    from dialact.study.work import Corpus

    corpora = {
        name: Corpus(path.resolve(), inputs.reading(options)) for name, path in paths.items()
    }
    means = Means(options.workers, options.ray, options.keep)
    try:
        store = run_study(recipe, corpora, options.output, means)
    except KeyboardInterrupt:
        print("Stopped. Run the same command to go on.", file=sys.stderr)
        raise
    if failed := sum(bool(row.error) for row in store.current):
        raise DialactError(
            f"{failed} of {store.planned} runs failed; {options.output / 'runs.csv'} says why. "
            "Run the command again to retry them."
        )
    print(f"Done. Next: dialact study report {options.output}", file=sys.stderr)


def _corpus(name: str, parent: Path | None) -> Path:
    if not name:
        raise DialactError("the recipe has no `data`. Give a corpus with --data.")
    places = [parent / name] if parent else [Path(name), Path("data", name)]
    if not (found := [place for place in places if place.exists()]):
        raise DialactError(
            f"{places[-1]}: no such corpus. Make it with `dialact corpus prepare`, "
            "or give your own with --data."
        )
    return found[0]


def _report(options: Namespace) -> None:
    from dialact.study.report import write_report
    from dialact.study.store import Store

    folder = options.output or options.study / "report"
    write_report(Store.open(options.study), folder, options.metric).write(sys.stdout)
    print(f"Written to {folder}", file=sys.stderr)


def _compare(options: Namespace) -> None:
    from dialact.stats.compare import Choices, compare
    from dialact.stats.runs import read_runs, selected
    from dialact.study.findings import findings

    runs = selected(read_runs(options.runs), options.where)
    choices = Choices(options.pair, options.rope, options.wilcoxon, options.better)
    result = compare(runs, options.by, options.metric, choices)
    if options.json:
        print(json.dumps(result, allow_nan=False))
    else:
        findings(result).write(sys.stdout)


def _analyse(options: Namespace) -> None:
    from dialact.formats.transcript import open_transcript
    from dialact.study.analysis import write_analysis

    names = [name for name in (options.first, options.second) if name]
    if len(set(names)) < len(names):
        raise DialactError("the two predictions are the same file")
    references, *predictions = (
        list(open_transcript(name, inputs.reading(options), labelled=True))
        for name in (options.reference, *names)
    )
    stems = [Path(name).stem for name in names]
    systems = dict(zip(stems if len(set(stems)) == len(stems) else names, predictions, strict=True))
    write_analysis(references, systems, options.decoder == "paper", options.output).write(
        sys.stdout
    )
    print(f"Written to {options.output}", file=sys.stderr)


def _timing(options: Namespace) -> None:
    from dialact.formats.transcript import open_transcript
    from dialact.study.timing import write_timing

    transcript = open_transcript(options.transcript, inputs.reading(options))
    chosen = next((c for c in transcript if options.conversation in (None, c.id)), None)
    if chosen is None:
        raise DialactError(f"{transcript.name} has no conversation {options.conversation!r}")
    write_timing(chosen, options.model, options.output).write(sys.stdout)
    print(f"Written to {options.output}", file=sys.stderr)


_ACTIONS = {
    "list": _list,
    "run": _run,
    "report": _report,
    "compare": _compare,
    "analyse": _analyse,
    "timing": _timing,
}
