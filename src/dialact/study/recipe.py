"""A study's recipe: settings, of which those given as lists are crossed, and seeds."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from itertools import product
from math import prod
from pathlib import Path
from typing import Any

from dialact.core.errors import DialactError
from dialact.study.store import label
from dialact.training.architectures import KEYS, read_toml, resolve
from dialact.training.settings import Settings

SHIPPED = Path(__file__).with_name("recipes")

_ALIASES = {
    "zelasko-table-7": "zelasko-table-6",
    "duran-figure-2": "duran-table-4",
    "duran-figure-3": "duran-table-5",
    "duran-figure-4": "duran-table-7",
}
_MOST_RUNS = 100_000
_DEFAULT_SEEDS = 10


@dataclass(frozen=True)
class Case:
    """One combination of settings."""

    varied: dict[str, Any]  # what sets it apart, as the columns of the results
    data: str
    given: dict[str, Any]
    seeds: tuple[int, ...]

    def settings(self, seed: int, **more: Any) -> Settings:
        return resolve(self.given | more | {"seed": seed})


@dataclass(frozen=True)
class Recipe:
    title: str
    cases: list[Case]
    compare: list[str]  # the one or two columns that the report tests; the others form groups
    tags: list[str]  # those whose F1 the report lists
    trials: int  # of a search, for each case
    space: dict[str, Any]
    metric: str  # that the report tests, if not the usual one
    analyse: bool  # the report analyses the first seed's predictions


def shipped() -> dict[str, Path]:
    paths = {path.stem: path for path in sorted(SHIPPED.glob("*.toml"), key=_numbered)}
    return paths | {alias: paths[name] for alias, name in _ALIASES.items()}


def read_recipe(name: str, quick: bool, overrides: Mapping[str, Any], one_corpus: bool) -> Recipe:
    """With `one_corpus`, only the cases of the recipe's first corpus are kept."""
    path = Path(name) if Path(name).is_file() else shipped().get(name)
    if path is None:
        raise DialactError(f"{name}: no such file, nor a recipe that `dialact study list` names")
    fields = read_toml(path)
    try:
        if quick and "quick" not in fields:
            raise DialactError("it has no [quick] table. Leave out --quick.")
        fewer = _table(fields.pop("quick", {}), "quick")
        forced = (fewer if quick else {}) | dict(overrides)
        fields["title"] = f"{fields.get('title', path.stem)}{' (quick form)' * quick}"
        return _recipe(fields, forced, one_corpus)
    except DialactError as error:
        raise DialactError(f"{name}: {error}") from None


def _recipe(fields: dict[str, Any], forced: dict[str, Any], one_corpus: bool) -> Recipe:
    def take(key: str, default: Any) -> Any:
        return forced.pop(key, fields.pop(key, default))

    title, grids = str(take("title", "")), take("grid", [{}])
    compare, tags = _listed(take("compare", [])), _listed(take("tags", []))
    space = dict(_table(take("search", {}), "search"))
    trials = forced.pop("trials", space.pop("trials", 20)) if space else 0
    metric, analyse = str(take("metric", "")), bool(take("analyse", False))
    fields.setdefault("seeds", 1 if space else _DEFAULT_SEEDS)
    cases = [c for grid in _listed(grids) for c in _cases(fields | _table(grid, "grid"), forced)]
    if one_corpus:
        cases = [case for case in cases if case.data == cases[0].data]
    cases = _with_columns(cases, merge=not compare)
    columns = list(cases[0].varied)
    if len(compare) > 2 or set(compare) - {*columns, *fields, *forced, *KEYS, *_keys(grids)}:
        raise DialactError(f"compare must name one or two of {', '.join(columns)}")
    compare = [column for column in compare if column in columns] or columns[-1:]
    if space:
        _check_search(trials, space, cases)
    if analyse and (space or len(cases) > 2 or len({case.data for case in cases}) > 1):
        raise DialactError("analyse needs one corpus, and one or two combinations of settings")
    return Recipe(title, cases, compare, list(map(str, tags)), trials, space, metric, analyse)


def _cases(fields: dict[str, Any], forced: dict[str, Any]) -> Iterator[Case]:
    """A list is crossed, and so is a table of named tables of settings. `forced` beats both."""
    fields = fields | {key: _chosen(key, value, fields.get(key)) for key, value in forced.items()}
    seeds = _seeds(fields.pop("seeds"))
    axes = []
    for key, value in fields.items():
        if isinstance(value, dict):
            if close := get_close_matches(key, ("search", "quick", "grid"), 1, 0.75):
                raise DialactError(f"unknown table {key!r}. Did you mean {close[0]!r}?")
            axes.append([(key, name, _table(own, f"{key}.{name}")) for name, own in value.items()])
        else:
            axes.append([(key, one, {key: one}) for one in _listed(value)])
        if not axes[-1]:
            raise DialactError(f"{key} has no values")
    if (runs := prod(map(len, axes)) * len(seeds)) > _MOST_RUNS:
        raise DialactError(f"it has {runs:,} runs, and the limit is {_MOST_RUNS:,}. Split it.")
    for choices in product(*axes):
        given: dict[str, Any] = {}
        for _, _, own in sorted(choices, key=lambda c: (c[0] in forced, c[0] not in c[2])):
            given |= own
        data = given.pop("data", "")
        if not isinstance(data, str):
            raise DialactError(f"data is {data!r}, but must be a corpus's name or path")
        if "seed" in given:
            raise DialactError("a study takes seeds, not seed: a count, or a list such as [7]")
        case = Case({key: name for key, name, _ in choices}, data, given, seeds)
        case.settings(seeds[0])
        yield case


def _chosen(key: str, value: Any, named: object) -> Any:
    """Names in place of a table of named tables pick some of those."""
    if not isinstance(named, dict) or isinstance(value, dict):
        return value
    if unknown := [name for name in _listed(value) if str(name) not in named]:
        raise DialactError(f"{key} has no {unknown[0]!r}. Choose from {', '.join(named)}.")
    return {str(name): named[str(name)] for name in _listed(value)}


def _with_columns(cases: list[Case], merge: bool) -> list[Case]:
    """Keep as columns the keys that are needed to tell the cases apart.

    With `merge`, keys that differ without being fully crossed become one column, `case`.
    """
    if not cases:
        raise DialactError("grid has no tables")
    keys = sorted({key: 0 for case in cases for key in case.varied}, key=lambda key: key != "data")
    # What a grid leaves out has its default there.
    filled = [{k: c.varied.get(k, getattr(c.settings(0), k, "")) for k in keys} for c in cases]

    def distinct(keys: list[str]) -> int:
        return len({repr([values[key] for key in keys]) for values in filled})

    if distinct(keys) < len(cases):
        raise DialactError("it lists one combination of settings twice")
    columns = [key for key in keys if distinct([key]) > 1]
    if merge and prod(distinct([key]) for key in columns) > len(cases):
        merged = [key for key in columns if key != "data"]
        columns = [*(key for key in columns if key == "data"), "case"]
        for values in filled:
            values["case"] = "; ".join(f"{key} {label(values[key])}" for key in merged)
    for key in sorted(columns, key=lambda key: (key not in KEYS, distinct([key]))):
        rest = [other for other in columns if other != key]
        if key != "data" and distinct(rest) == len(cases):
            columns = rest
    return [
        replace(case, varied={key: values[key] for key in columns})
        for case, values in zip(cases, filled, strict=True)
    ]


def _check_search(trials: object, space: dict[str, Any], cases: list[Case]) -> None:
    if type(trials) is not int or not 0 < trials * len(cases) <= _MOST_RUNS:
        raise DialactError(f"search.trials must be a count, for at most {_MOST_RUNS:,} runs")
    if any(len(case.seeds) > 1 for case in cases):
        raise DialactError("a search trains each trial once, so takes one seed")
    for key, values in space.items():
        ranged = isinstance(values, dict) and values.keys() - {"log"} == {"low", "high"}
        if ranged:
            low, high = values["low"], values["high"]
            ranged = {type(low), type(high)} <= {int, float} and low < high
            ranged = ranged and (low > 0 or not values.get("log"))
        if not (ranged or (values and isinstance(values, list))):
            raise DialactError(
                f"search.{key} must be a list, or a range from low up to high, "
                "such as {low = 1e-4, high = 0.1, log = true}"
            )
        for case, value in product(cases, (low, high) if ranged else values):
            case.settings(0, **{key: value})


def _seeds(value: object) -> tuple[int, ...]:
    if type(value) is int and 0 < value <= _MOST_RUNS:
        return tuple(range(1, value + 1))
    if isinstance(value, list) and value and all(type(s) is int and s >= 0 for s in value):
        return tuple(dict.fromkeys(value))
    raise DialactError(f"seeds is {value!r}, but must be a count or a list, such as 5 or [42, 43]")


def _listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def _keys(grids: Any) -> set[str]:
    return {key for grid in _listed(grids) for key in grid}


def _table(value: object, name: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise DialactError(f"{name} is {value!r}, but must be a table of settings")
    return value


def _numbered(path: Path) -> list[str]:
    return [part.zfill(3) for part in path.stem.split("-")]
