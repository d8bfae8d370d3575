"""A comparison of groups as a picture. It needs the stats extra."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.container import ErrorbarContainer

from dialact.analysis.comparison import ALPHA, Row
from dialact.analysis.outcomes import PER
from dialact.report.answers import remarks
from dialact.report.plots import LONGEST_LABEL, MARKERS, saved_figure

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222")
_MOST_ACTS = 25

Point = tuple[float | None, float | None, float | None]  # a mean and its interval


def draw_comparison(rows: Sequence[Row], by: str, path: Path) -> None:
    """The counts of acts on one scale, and beside them each rate on its own."""
    measures: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        measures.setdefault((row.kind, row.measure), []).append(row)
    rates, broad, acts = (
        [own for (kind, _), own in measures.items() if kind in kinds]
        for kinds in (("measure",), ("function", "group"), ("act",))
    )
    if len(acts) > _MOST_ACTS:  # those that differ, and then the commonest
        acts.sort(key=lambda own: (_differs(own), max(p[0] or 0 for p in _points(own).values())))
        acts = acts[: -_MOST_ACTS - 1 : -1]
    counts, groups, notes = [*broad, *acts], list(_points(rows)), remarks(rows)
    sizes = dict.fromkeys(groups, 0)
    for row in rows:
        sizes[row.group] = max(sizes[row.group], row.n)
        sizes[row.other_group] = max(sizes[row.other_group], row.other_n)
    lines = max(len(counts), 3 * len(rates), 3)
    height = 1.6 + 0.2 * len(notes) + lines * (0.12 + 0.09 * len(groups))
    with saved_figure(path, 9, height) as figure:
        grid = figure.add_gridspec(max(1, len(rates)), 2 if rates and counts else 1)
        if counts:
            left, first = figure.add_subplot(grid[:, 0]), counts[0][0]
            drawn = _panel(left, counts, groups)
            left.set_yticks(range(len(counts)), list(map(_title, counts)))
            left.set_title(PER[first.per or ""] + ", in %" * first.is_share, loc="left", size=10)
        for number, own in enumerate(rates):
            axes = figure.add_subplot(grid[number, -1])
            drawn = _panel(axes, [own], groups)
            axes.set_yticks([])
            axes.set_title(_title(own, ", in %" * own[0].is_share), loc="left", size=10)
        figure.legend(
            [bars.lines[0] for bars in drawn],
            [f"{group[:LONGEST_LABEL]} (n = {sizes[group]:,})" for group in groups],
            title=by,
            loc="outside upper center",
            ncols=min(len(groups), 4),
            frameon=False,
        )
        key = (
            "Means over n conversations, with 95% intervals. "
            f"* The groups differ (p < {ALPHA} after Holm's adjustment)."
        )
        notes = [
            note.replace("marked conclusions", "conclusions marked †").replace("`", "")
            for note in notes
        ]
        figure.supxlabel("\n".join([key, *notes]), size=8)


def _points(rows: Sequence[Row]) -> dict[str, Point]:
    points: dict[str, Point] = {}
    for row in rows:
        points[row.group] = row.mean, row.low, row.high
        points[row.other_group] = row.other_mean, row.other_low, row.other_high
    return points


def _differs(own: list[Row]) -> bool:
    return any(row.differs for row in own)


def _title(own: list[Row], unit: str = "") -> str:
    marks = " *" * _differs(own) + " †" * any(row.differs_per for row in own)
    return own[0].name[:LONGEST_LABEL] + unit + marks


def _panel(axes: Axes, measures: list[list[Row]], groups: list[str]) -> list[ErrorbarContainer]:
    drawn = []
    scale = 100 if measures[0][0].is_share else 1
    for number, group in enumerate(groups):
        points = (_points(own)[group] for own in measures)
        scaled = ([float("nan") if v is None else scale * v for v in point] for point in points)
        means, lows, highs = zip(*scaled, strict=True)
        shift = (number - (len(groups) - 1) / 2) * 0.7 / len(groups)
        bars = axes.errorbar(
            means,
            [place + shift for place in range(len(measures))],
            xerr=[[abs(a - b) for a, b in zip(means, ends, strict=True)] for ends in (lows, highs)],
            fmt=MARKERS[number % len(MARKERS)],
            color=_COLOURS[number % len(_COLOURS)],
            markersize=4,
            capsize=2,
        )
        drawn.append(bars)
    axes.set(ylim=(len(measures) - 0.5, -0.5), xlim=(min(0, axes.get_xlim()[0]), None))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="x", alpha=0.25)
    return drawn
