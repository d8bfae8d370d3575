"""Plots each model's accuracy against its speed. Run it when idle.

    python -m benchmarks.speed.trade_off data swda general work/fast -o docs/trade-off.png

DATA holds the prepared corpora swda and general. A model is scored on the validation data of its
first tag set, and all are timed on SwDA's, as whole commands, beside XLNet.
"""

import argparse
import os
from pathlib import Path
from typing import NamedTuple

from matplotlib.figure import Figure

import dialact
from benchmarks.shared.timing import scratch, show
from benchmarks.shared.workload import count_words, saved, workload
from benchmarks.speed.xlnet import time_baselines, time_tagging
from dialact.bundle.bundled import find_model
from dialact.bundle.manifest import GRAPH
from dialact.metrics.evaluation import Protocol, evaluate
from dialact.text.conditions import lower, whole_turns

ROUNDS, BASELINE_CALLS = 3, 3


class Point(NamedTuple):
    model: str
    tagset: str
    der: float
    lower_der: float
    words_a_second: float
    times_xlnet: float


def speeds(options: argparse.Namespace, work: Path) -> tuple[dict[str, float], float]:
    """Words a second, of the models and of XLNet. They take turns, and the best round counts."""
    calls = workload([options.data / "swda/val.jsonl"])
    path = saved(calls, work / "in.jsonl")
    rates, xlnet, few = dict.fromkeys(options.models, 0.0), 0.0, calls[:BASELINE_CALLS]
    for _ in range(ROUNDS):
        for model, best in rates.items():
            seconds = time_tagging(path, options.threads, model).seconds
            rates[model] = max(best, count_words(calls) / seconds)
        [seconds] = time_baselines(few, options.threads, longformer=False).values()
        xlnet = max(xlnet, count_words(few) / seconds)
    return rates, xlnet


def measured(model: str, data: Path, rate: float, xlnet: float) -> Point:
    tagger = dialact.load(model)
    written = list(dialact.read_all(data / tagger.tagsets[0] / "val.jsonl"))
    ders = (
        evaluate(own, tagger.pipe(map(whole_turns, own)), Protocol(resamples=0))["der"]
        for own in (written, list(map(lower, written)))
    )
    return Point(model, tagger.tagsets[0], *ders, rate, rate / xlnet)


def plot(points: list[Point], path: Path) -> None:
    figure = Figure(figsize=(6.4, 4), layout="constrained")
    axes = figure.subplots()
    for tagset in dict.fromkeys(point.tagset for point in points):
        own = sorted((p.times_xlnet, p.der, p.model) for p in points if p.tagset == tagset)
        axes.plot([p[0] for p in own], [p[1] for p in own], "o-", label=f"{tagset} acts")
        for speed, der, model in own:
            axes.annotate(Path(model).name, (speed, der), (4, -12), textcoords="offset points")
    axes.set(xlabel="Times as fast as XLNet", ylabel="Validation DER, percent (lower is better)")
    axes.margins(0.15)
    axes.set_xlim(left=0)
    axes.legend()
    figure.savefig(path, dpi=110)


def row(point: Point) -> list[str]:
    megabytes = (find_model(point.model) / GRAPH).stat().st_size / 1e6
    figures = f"{megabytes:.0f} {point.der:.2f} {point.lower_der:.2f} {point.words_a_second:,.0f}"
    return [Path(point.model).name, *figures.split(), f"{point.times_xlnet:.1f}"]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("data", type=Path, metavar="DATA")
    add("models", nargs="+", metavar="MODEL", help="a name or a folder")
    add("-o", "--output", type=Path, help="the picture")
    add("--threads", type=int, default=min(os.cpu_count() or 1, 8), help="for every system")
    parsed = parser.parse_args()
    with scratch() as work:
        found, baseline = speeds(parsed, work)
    results = [measured(model, parsed.data, rate, baseline) for model, rate in found.items()]
    header = ["Model", "MB", "DER", "DER, lower", "Words a second", "Times XLNet"]
    show(header, map(row, results))
    if parsed.output:
        plot(results, parsed.output)
