"""Runs as rows of a CSV, and their pairing across settings."""

import csv
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from dialact.core.errors import DialactError
from dialact.formats.source import Source

FEWEST_RUNS = 3

_MOST_RUNS, _MOST_SETTINGS = 1000, 100
_MISSING = ("", "na", "nan")

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Run:
    place: str  # for messages
    cells: Mapping[str, str]


@dataclass(frozen=True)
class Paired:
    levels: list[list[str]]  # of each factor
    scores: Array  # [runs, the first factor's levels, perhaps the second's]
    by: str  # what paired them


def read_runs(paths: Sequence[Path]) -> list[Run]:
    runs = []
    for path in paths:
        try:
            if path.is_file() and not path.stat().st_size:
                raise DialactError("it is empty")
            # Excel may name its separator on a line of its own.
            lines = ["\n" if re.match(r"sep=.$", line) else line for line in Source(path).lines]
            header = next((line for line in lines if line.strip()), "")
            separator = max(",;\t", key=header.count)
            reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
            (_, names), *rows = (
                (reader.line_num, [cell.strip() for cell in row])
                for row in reader
                if "".join(row).strip()
            )
            if twice := [name for name in names if name and names.count(name) > 1]:
                raise DialactError(f"two columns are named {twice[0]!r}. Rename one.")
            for number, row in rows:
                if len(row) != len(names):
                    raise DialactError(
                        f"line {number} has {len(row)} cells, but the header has {len(names)}"
                    )
                runs.append(Run(f"{path}, line {number}", dict(zip(names, row, strict=True))))
            if not rows:
                raise DialactError("it has a header, but no runs")
        except (DialactError, csv.Error, ValueError) as error:
            raise DialactError(f"{path}: {error}") from None
    return runs


def selected(runs: list[Run], conditions: Sequence[str]) -> list[Run]:
    """The runs that meet every `COLUMN=VALUE[,VALUE]`."""
    for condition in conditions:
        column, equals, text = condition.partition("=")
        if not equals:
            raise DialactError(f"write --where {condition!r} as COLUMN=VALUE")
        present = list(dict.fromkeys(_column(runs, column)))
        wanted = [text] if text in present else [value.strip() for value in text.split(",")]
        if absent := [value for value in wanted if value not in present]:
            raise DialactError(
                f"no run has {column} {absent[0]!r}. There are {', '.join(present):.300}."
            )
        runs = [run for run in runs if run.cells[column] in wanted]
    return runs


def pair(runs: Sequence[Run], by: Sequence[str], metric: str, key: str | None) -> Paired:
    """Match each setting's runs with the others': by `key`, else by seed, else by their order."""
    if len({*by, metric}) <= len(by) or len(by) > 2:
        raise DialactError("give one or two columns to compare by, and another as the metric")
    seed = next((name for name in runs[0].cells if name.lower() == "seed"), None)
    key = None if key == "order" and key not in runs[0].cells else key or seed
    settings = list(zip(*(_column(runs, name) for name in by), strict=True))
    keys = list(zip(*(_column(runs, name) for name in key.split(",")), strict=True)) if key else []
    levels = [_ordered(values) for values in zip(*settings, strict=True)]
    for name, values in zip(by, levels, strict=True):
        if len(values) < 2:
            raise DialactError(
                f"every run has {name} {values[0]!r}, so there is nothing to compare"
            )
    if (size := math.prod(map(len, levels))) > _MOST_SETTINGS:
        raise DialactError(
            f"{' and '.join(by)} make {size:,} settings, and the limit is {_MOST_SETTINGS}"
        )

    def named(setting: Sequence[str]) -> str:
        return ", ".join(f"{name} {value!r}" for name, value in zip(by, setting, strict=True))

    cells: dict[tuple[str, ...], dict[object, float]] = {s: {} for s in product(*levels)}
    for number, text in enumerate(_column(runs, metric)):
        run, cell = runs[number], cells[settings[number]]
        if text.lower() in _MISSING:
            raise DialactError(
                f"{run.place}: this run has no {metric}, which leaves others unpaired. "
                "Run it again, or remove it and its partners."
            )
        if (own := ", ".join(keys[number]) if key else len(cell)) in cell:
            raise DialactError(
                f"{run.place}: a second run with {named(settings[number])} and {key} {own}. "
                "Narrow the rows with --where, add a second --by, or --pair by several columns."
            )
        cell[own] = _number(text, f"{run.place}: {metric}")
    fullest = max(cells, key=lambda setting: len(cells[setting]))
    for setting, cell in cells.items():
        if lacking := [own for own in cells[fullest] if own not in cell]:
            detail = f"none with {key} {lacking[0]}" if key else "they are paired by their order"
            raise DialactError(
                f"the runs are unpaired: {named(fullest)} has {len(cells[fullest])}, and "
                f"{named(setting)} has {len(cell)} ({detail}). Give every setting the same runs"
                + (", or use --pair order." if key and len(cell) == len(cells[fullest]) else ".")
            )
    if not FEWEST_RUNS <= (count := len(cells[fullest])) <= _MOST_RUNS:
        raise DialactError(
            f"too {'few' if count < FEWEST_RUNS else 'many'} runs: each setting has {count}. The "
            f"tests take {FEWEST_RUNS} to {_MOST_RUNS:,}, and ten is usual."
        )
    scores = np.array([[cell[own] for cell in cells.values()] for own in cells[fullest]])
    return Paired(levels, scores.reshape(count, *map(len, levels)), key or "order")


def as_numbers(values: Sequence[str]) -> list[float] | None:
    try:
        return [_number(value, "") for value in values]
    except DialactError:
        return None


def _ordered(values: Sequence[str]) -> list[str]:
    distinct = list(dict.fromkeys(values))
    numbers = as_numbers(distinct)
    return (
        [value for _, value in sorted(zip(numbers, distinct, strict=True))] if numbers else distinct
    )


def _number(text: str, what: str) -> float:
    try:
        if math.isfinite(value := float(text.removesuffix("%").replace(",", "."))):
            return value
    except ValueError:
        pass
    raise DialactError(f"{what} is {text!r}, which is not a number")


def _column(runs: Sequence[Run], name: str) -> list[str]:
    for run in runs:
        if name not in run.cells:
            raise DialactError(
                f"{run.place.rpartition(',')[0]} has no column {name!r}. "
                f"It has {', '.join(run.cells):.400}."
            )
    return [run.cells[name] for run in runs]
