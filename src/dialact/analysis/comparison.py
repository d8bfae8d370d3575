"""Compares groups on every share and rate, with the conversation as the unit."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import combinations
from typing import NamedTuple

import numpy as np

from dialact.analysis.analysed import Analysed
from dialact.analysis.checked import Checked
from dialact.analysis.columns import Columns
from dialact.analysis.countable import countable
from dialact.analysis.measures import FUNCTIONS, RATES, Labels, Tally, ratio, tallies
from dialact.core.errors import DialactError, warn
from dialact.core.tagsets import GROUPS
from dialact.stats.groups import Array, difference, holm, sum_of_means

_MOST_GROUPS = 12
_ADVISED_CHECKED = (
    20  # conversations in a group, for which benchmarks/accuracy/intervals.py vouches
)
_DIGITS = 6

Key = tuple[str, str]  # a kind and a measure


class Row(NamedTuple):
    """One measure in two groups. `difference` is `mean` less `other_mean`."""

    kind: str  # measure, function, group or act
    measure: str
    name: str
    group: str
    n: int
    mean: float | None
    low: float | None
    high: float | None
    other_group: str
    other_n: int
    other_mean: float | None
    other_low: float | None
    other_high: float | None
    difference: float | None
    difference_low: float | None
    difference_high: float | None
    df: float | None
    p: float | None
    p_adjusted: float | None
    corrected: bool

    @property
    def is_share(self) -> bool:
        return self.kind != "measure" or self.measure.endswith("_share")


class Membership(NamedTuple):
    """A conversation's groups, and whether some of its chosen acts have no value to group by."""

    groups: list[str]
    has_gaps: bool


class Comparison:
    """Keeps the tallies of the conversations that it is given, and none of their words."""

    def __init__(self, by: str, columns: Columns, checked: Checked | None = None) -> None:
        self.by, self._columns, self._checked = by, columns, checked
        self.where = columns.where
        self._labels = Labels()
        self._tallies: list[dict[str, Tally]] = []
        self._samples: list[dict[str, tuple[Tally, Tally]]] = []
        self._spellings = Counter[str]()
        self._ungrouped: dict[int, str] = {}  # places, by the conversation's number
        for item in checked.items if checked else ():
            self._labels.add(item)

    def add(self, item: Analysed) -> None:
        chosen, values = self._columns.chosen(item), self._columns.values(item, self.by)
        self._spellings.update(values)
        keys = [v.casefold() if so and v else None for v, so in zip(values, chosen, strict=True)]
        if keys.count(None) > chosen.count(False):
            self._ungrouped[len(self._tallies)] = item.place
        self._labels.add(item)
        self._tallies.append(tallies(item, keys))
        self._samples.append(self._checked.tallies(item, keys) if self._checked else {})

    def of(self, items: Iterable[Analysed]) -> list[Row]:
        for item in countable(items):
            self.add(item)
        return self.rows()

    def rows(self) -> list[Row]:
        """A row for each measure and each pair of groups. The p-values are adjusted over all."""
        self._columns.finish()
        if self._checked:
            self._checked.finish()
        groups, names = self._groups(), self._names()
        keys = list(names)
        terms = {group: self._terms(group, keys) for group in groups}
        values = np.concatenate([own[0] for own in terms.values()], axis=-1)
        # What is the same everywhere, or known nowhere, is no test.
        telling = np.fmax.reduce(values, axis=-1) > np.fmin.reduce(values, axis=-1)
        telling |= [kind in ("act", "group") for kind, _ in keys]
        means = {group: sum_of_means(own) for group, own in terms.items()}
        sizes = {group: (~np.isnan(own[0])).sum(axis=-1) for group, own in terms.items()}
        pairs = list(combinations(groups, 2))
        tests = [difference(terms[first], terms[second]) for first, second in pairs]
        p = np.stack([np.where(telling, test.p, np.nan) for test in tests])
        adjusted = holm(p.ravel()).reshape(p.shape)

        def side(group: str, at: int) -> tuple[object, ...]:
            interval = (_number(own[at]) for own in means[group][:3])
            return self._title(group), int(sizes[group][at]), *interval

        return [
            Row._make(
                (
                    *(*key, names[key], *side(first, at), *side(second, at)),
                    *(_number(own[at]) for own in (*tests[pair], adjusted[pair])),
                    bool(self._checked) and _is_a_share_of_acts(key),
                )
            )
            for at, key in enumerate(keys)
            if telling[at]
            for pair, (first, second) in enumerate(pairs)
        ]

    def memberships(self) -> list[Membership]:
        """One for each conversation, in the order in which they were added."""
        titles = {group: self._title(group) for group in set().union(*self._tallies)}
        return [
            Membership([titles[group] for group in sorted(own)], number in self._ungrouped)
            for number, own in enumerate(self._tallies)
        ]

    def _groups(self) -> list[str]:
        sizes = Counter(group for own in self._tallies for group in own)
        groups = sorted(group for group, size in sizes.items() if size > 1)
        if len(sizes) < 2:
            found = f"only the value {self._title(*sizes)!r:.60}" if sizes else "no values"
            raise DialactError(
                f"{self.by} has {found}, so there is nothing to compare. "
                "Choose a column that differs between the groups."
            )
        lone = f"{', '.join(repr(self._title(g)) for g in sizes if g not in groups):.150}"
        if len(groups) < 2:
            groups = sorted(sizes)
        if len(groups) > _MOST_GROUPS:
            raise DialactError(
                f"{self.by} has {len(sizes):,} values, and at most {_MOST_GROUPS} groups can be "
                "compared. Sort them into fewer in a metadata table."
            )
        if lone:
            outcome = "have no intervals or tests" if len(groups) == len(sizes) else "were left out"
            warn(f"groups that are in only one conversation {outcome}: {lone}.")
        if self._ungrouped:
            warn(
                f"acts without a value for {self.by} were left out, in {len(self._ungrouped):,} "
                f"of the conversations. See {next(iter(self._ungrouped.values()))}."
            )
        for group in groups if self._checked else ():
            count = sum(group in own for own in self._samples)
            problem = f"{self._title(group)!r:.60} has checked acts in {count} of its conversations"
            if count < 2:
                raise DialactError(f"{problem}. Check a random sample that covers every group.")
            if count < min(_ADVISED_CHECKED, sum(group in own for own in self._tallies)):
                warn(f"{problem}. With under {_ADVISED_CHECKED}, its intervals may be too narrow.")
        return groups

    def _title(self, group: str) -> str:
        """Values that differ only in capitals are one group, under their commonest spelling."""
        return next(own for own, _ in self._spellings.most_common() if own.casefold() == group)

    def _names(self) -> dict[Key, str]:
        acts, tell = self._labels.acts, self._labels.tell
        used = {group for _, group in acts.values()}
        return {
            **{("measure", key): name for key, name in RATES.items() if tell(key)},
            **{("function", k): k.replace("_", " ").capitalize() for k in FUNCTIONS if tell(k)},
            **{("group", f"any_{group}"): f"Any {group}" for group in GROUPS if group in used},
            **{("act", act): name for act, (name, _) in acts.items()},
        }

    def _terms(self, group: str, keys: list[Key]) -> list[Array]:
        """The group's values and, with a checked sample, the model's errors in them."""
        values = _array((own.get(group) for own in self._tallies), keys)
        if not self._checked:
            return [values]
        people, model = (
            _array((own[group][side] if group in own else None for own in self._samples), keys)
            for side in (0, 1)
        )
        # A rate that is not corrected has an error of 0 wherever it has a value.
        shares = np.array([_is_a_share_of_acts(key) for key in keys])[:, None]
        return [values, np.where(shares, people - model, 0 * values)]


def _is_a_share_of_acts(key: Key) -> bool:
    return key[0] != "measure"


def _array(own: Iterable[Tally | None], keys: list[Key]) -> Array:
    columns = [list(_values(tally, keys)) if tally else [None] * len(keys) for tally in own]
    return np.array(columns, dtype=float).T


def _values(tally: Tally, keys: list[Key]) -> Iterator[float | None]:
    measures, total = tally.measures(), tally.acts.total()
    for kind, name in keys:
        if kind == "measure":
            yield measures[name]
        elif kind == "function":
            yield ratio(tally.roles[FUNCTIONS[name]], total)
        elif kind == "group":
            yield ratio(tally.groups[name.removeprefix("any_")], total)
        else:
            yield ratio(tally.acts[name], total)


def _number(value: float) -> float | None:
    return None if math.isnan(value) else float(f"{value:.{_DIGITS}g}")
