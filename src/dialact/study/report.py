"""A study's report: means and spreads, plots, and a test for each group of settings."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import mean, stdev

from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError
from dialact.core.files import atomic_text
from dialact.formats.delimited import write_rows
from dialact.formats.transcript import open_transcript
from dialact.report import plots
from dialact.report.document import Block, Document, Heading, Picture, table
from dialact.stats.compare import Choices, better_of, compare
from dialact.stats.runs import Run, as_numbers
from dialact.study.analysis import write_analysis
from dialact.study.findings import findings
from dialact.study.search import objective
from dialact.study.store import PREDICTIONS, REFERENCE, Row, Store, label

_COMMONEST = ("accuracy", "dser", "der")
_BEST_TRIALS = 10


def write_report(store: Store, folder: Path, metric: str | None) -> Document:
    """Write `report.md`, `summary.csv` and the plots. Returns the gist."""
    rows = [row for row in store.current if not row.error]
    if not rows:
        raise DialactError(f"{store.folder} has no finished run yet")
    known = [key for key in rows[0].scores if all(key in row.scores for row in rows)]
    shown = [key for key in known if key.partition("_")[2] in _COMMONEST]
    if (metric := metric or _usual(store.metric, known) or (shown or known)[-1]) not in known:
        raise DialactError(f"no score is named {metric!r}. Choose from {', '.join(known)}.")
    if "_paper_" in metric:
        shown = [key for key in known if key.startswith(metric.partition("paper_")[0] + "paper_")]
    shown += [metric] * (metric not in shown)
    factors = list(rows[0].varied or {})
    gist, details = Document([Heading(store.title, 1), _extent(store, rows)]), Document()
    gist.add(*store.corpora)
    details.add(Heading("Settings"), *_settings(rows, factors))
    if store.searched:
        _search(rows, factors, gist)
    else:
        cases = _grouped(rows, factors)
        gist.add(
            "Each cell is a mean ± the standard deviation over seeds.",
            table(
                [*factors, "Runs", *shown],
                (
                    [*case, len(own), *(_spread([r.scores[key] for r in own]) for key in shown)]
                    for case, own in cases.items()
                ),
            ),
        )
        if store.tags:
            split = "test" if any(key.startswith("test_") for key in known) else "validation"
            gist.add(Heading(f"F1 by tag, on {split} data"), *_tags(cases, store.tags))
        if store.compare:
            others = [factor for factor in factors if factor not in store.compare]
            _plots(rows, store.compare, others, metric, folder, gist)
            _tests(rows, store.compare, others, metric, gist, details)
        if store.analyse:
            _analyse(store, cases, factors, "_paper_" in metric, folder / "analysis", gist)
    _write_summary(_grouped(rows, factors), factors, known, folder / "summary.csv")
    with atomic_text(folder / "report.md") as stream:
        stream.write(Document(gist.blocks + details.blocks).markdown())
    return gist


def _usual(metric: str, known: list[str]) -> str:
    """The recipe's metric, on validation data if the corpus has no test data."""
    return metric if metric in known else metric.replace("test_", "val_", 1)


def _settings(rows: list[Row], factors: list[str]) -> Iterable[str]:
    values: dict[str, dict[str, None]] = {}
    for row in rows:
        for key, value in row.settings.items():
            if key not in (*factors, "seed", "data", "checkpoint_seconds", "quantise"):
                values.setdefault(key, {})[label(value)] = None
    for opening, differs in (("The same in every run", False), ("Also differing", True)):
        if own := [f"{k} {' / '.join(v)}" for k, v in values.items() if (len(v) > 1) == differs]:
            yield f"{opening}: {', '.join(own)}."


def _analyse(
    store: Store,
    cases: dict[tuple[str, ...], list[Row]],
    factors: list[str],
    paper: bool,
    folder: Path,
    page: Document,
) -> None:
    def read(name: str) -> list[Conversation]:
        return list(open_transcript(store.folder / PREDICTIONS / name, labelled=True))

    systems = {
        _named(factors, c) or "Model": read(f"{own[0].run}.jsonl") for c, own in cases.items()
    }
    write_analysis(read(REFERENCE), systems, paper, folder)
    page.add(f"{folder.name}/analysis.md analyses the first seed's predictions.")


def _extent(store: Store, rows: list[Row]) -> str:
    failed, hours = len(store.current) - len(rows), sum(row.cpu_seconds for row in rows) / 3600
    return (
        f"{len(rows)} of {store.planned} runs are finished, in {hours:.2f} core-hours."
        + f" {failed} failed; runs.csv says why." * bool(failed)
    )


def _labels(row: Row, factors: Iterable[str]) -> tuple[str, ...]:
    return tuple(label((row.varied or {})[factor]) for factor in factors)


def _grouped(rows: Iterable[Row], factors: Sequence[str]) -> dict[tuple[str, ...], list[Row]]:
    groups: dict[tuple[str, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault(_labels(row, factors), []).append(row)
    return groups


def _named(factors: Sequence[str], labels: Sequence[str]) -> str:
    return ", ".join(f"{f} {value}" for f, value in zip(factors, labels, strict=True) if value)


def _spread(values: Sequence[float]) -> str:
    return f"{mean(values):.2f}" + (f" ± {stdev(values):.2f}" if values[1:] else "")


def _tags(cases: dict[tuple[str, ...], list[Row]], tags: list[str]) -> Iterable[Block]:
    """The tags that the recipe names or, on a corpus without them, all."""
    present = list(dict.fromkeys(tag for own in cases.values() for r in own for tag in r.tags))
    if absent := [tag for tag in tags if tag not in present]:
        yield f"The recipe also names {', '.join(absent)}, which this data lacks."
    yield table(
        ["Tag", *(", ".join(case) or "F1" for case in cases)],
        (
            [tag, *(_spread([row.tags.get(tag, 0) for row in own]) for own in cases.values())]
            for tag in [tag for tag in tags if tag in present] or present
        ),
    )


def _plots(
    rows: list[Row], by: list[str], others: list[str], metric: str, folder: Path, page: Document
) -> None:
    """The last compared factor runs along the plot, and the factor before it makes the series."""
    *outer, across = [*others, *by]
    outer, inner = outer[:-1], outer[-1:]
    if inner == ["data"]:  # scores on different corpora are far apart
        outer, inner = [*outer, *inner], []
    for number, (labels, own) in enumerate(_grouped(rows, outer).items(), 1):
        series = {
            ", ".join(name): {
                level: [row.scores[metric] for row in runs]
                for (level,), runs in _grouped(line, [across]).items()
            }
            for name, line in _grouped(own, inner).items()
        }
        levels = [level for (level,) in _grouped(own, [across])]
        numbers = as_numbers(levels)
        positions = dict(zip(levels, numbers, strict=True)) if numbers else None
        title = f"{metric} by {across}" + f" ({_named(outer, labels)})" * bool(outer)
        plots.means(
            folder / f"plot-{number}.png",
            title,
            (across, f"{metric}, mean ± SD", "".join(inner)),
            series,
            positions,
        )
        page.add(Picture(f"plot-{number}.png", title))


def _tests(
    rows: list[Row],
    by: list[str],
    others: list[str],
    metric: str,
    gist: Document,
    details: Document,
) -> None:
    validation = metric.replace("test_", "val_", 1)
    choose = min if better_of(metric) == "lower" else max
    for labels, own in _grouped(rows, others).items():
        cases = _grouped(own, by)
        if len(cases) < 2:
            continue
        name = _named(others, labels) or f"By {' and '.join(by)}"
        means = {case: mean(row.scores[validation] for row in runs) for case, runs in cases.items()}
        best = (
            _named(by, case) for case, value in means.items() if value == choose(means.values())
        )
        gist.add(Heading(name), f"The best mean {validation} is that of {' and of '.join(best)}.")
        seeds = set.intersection(*({row.seed for row in runs} for runs in cases.values()))
        runs = [
            Run(
                f"run {row.run}",
                dict(zip(by, _labels(row, by), strict=True))
                | {"seed": str(row.seed), metric: str(row.scores[metric])},
            )
            for row in own
            if row.seed in seeds
        ]
        try:
            if not runs:
                raise DialactError("the settings have no finished seed in common")
            result = compare(runs, by, metric, Choices())
        except DialactError as error:
            gist.add(f"Not tested: {error}")
        else:
            gist.add(*result["conclusion"].splitlines())
            details.add(Heading(f"{name}: statistics"), *findings(result).blocks)


def _search(rows: list[Row], factors: list[str], page: Document) -> None:
    fixed = factors[: factors.index("trial")]
    for labels, own in _grouped(rows, fixed).items():
        key, sign = objective(own[0])
        best = sorted(own, key=lambda row: -sign * row.scores[key])[:_BEST_TRIALS]
        searched = factors[len(fixed) :]
        page.add(
            Heading(_named(fixed, labels) or "Best trials"),
            table(
                [*searched, key],
                ([*(_short((r.varied or {})[f]) for f in searched), r.scores[key]] for r in best),
            ),
        )
    page.add("Trials are ranked on validation data. Confirm the best with several seeds.")


def _short(value: object) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)


def _write_summary(
    cases: dict[tuple[str, ...], list[Row]], factors: list[str], scores: list[str], path: Path
) -> None:
    def cells(own: list[Row]) -> Iterable[float | None]:
        for values in ([row.scores[key] for row in own] for key in scores):
            yield from (round(mean(values), 4), round(stdev(values), 4) if values[1:] else None)

    header = [*factors, "runs", *(f"{key}_{part}" for key in scores for part in ("mean", "sd"))]
    with atomic_text(path) as stream:
        write_rows(header, ([*case, len(own), *cells(own)] for case, own in cases.items()), stream)
