"""Compares groups on shares and rates, with the conversation as the unit."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from dialact.analysis.analysed import Analysed
from dialact.analysis.checked import Checked, Sample, own_sample
from dialact.analysis.columns import Columns
from dialact.analysis.countable import countable
from dialact.analysis.measures import Labels, Tally, ratio, tallies
from dialact.analysis.outcomes import PER, Outcome, amount, outcomes_of, values
from dialact.core.errors import DialactError, warn
from dialact.stats.groups import LEVEL, Array, Estimate, difference, holm, sum_of_means

ALPHA = round(1 - LEVEL, 6)

_MOST_GROUPS = 12
# Checked conversations in a group. benchmarks/accuracy/intervals.py vouches for the advised number.
_ADVISED_CHECKED, _FEWEST_UNASKED = 20, 5
_DIGITS = 6
_DRAW = "To correct them, check the random queue of `dialact review FOLDER`."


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
    per: str | None  # the denominator of a count
    differs_per: str | None  # the other denominators under which the conclusion is another
    note: str | None

    @property
    def is_share(self) -> bool:
        return self.per == "segment" or (self.kind == "measure" and self.measure.endswith("_share"))

    @property
    def differs(self) -> bool:
        return self.p_adjusted is not None and self.p_adjusted < ALPHA


class Membership(NamedTuple):
    """A conversation's groups, and whether some of its chosen acts have no value to group by."""

    groups: list[str]
    has_gaps: bool


class _Tests(NamedTuple):
    terms: dict[str, list[Array]]  # of each group's mean
    pairs: list[Estimate]
    adjusted: Array  # [pairs, outcomes]

    @property
    def conclusions(self) -> Array:
        """The sign of each difference, 0 if it is not significant, or NaN without a test."""
        signs = np.sign([pair.value for pair in self.pairs]) * (self.adjusted < ALPHA)
        return np.where(np.isnan(self.adjusted), np.nan, signs)


class Comparison:
    """Keeps the tallies of the conversations that it is given, and none of their words.

    Without `checked`, a sample that the conversations themselves hold corrects the counts.
    """

    def __init__(
        self,
        by: str,
        columns: Columns,
        checked: Checked | None = None,
        outcomes: Sequence[str] = (),
        per: str = "segment",
    ) -> None:
        if per not in PER:
            raise DialactError(f"per is {per!r:.40}. Choose from {', '.join(PER)}.")
        self.by, self.per, self.where = by, per, columns.where
        self._columns, self._checked, self._wanted = columns, checked, outcomes
        self._labels = Labels()
        self._tallies: list[dict[str, Tally]] = []
        self._samples: list[Sample] = []
        self._spellings = Counter[str]()
        self._ungrouped: dict[int, str] = {}  # places, by the conversation's number
        self._unchecked = self._by_a_model = False
        for item in checked.items if checked else ():
            self._labels.add(item)

    def add(self, item: Analysed) -> None:
        chosen, values = self._columns.chosen(item), self._columns.values(item, self.by)
        self._spellings.update(values)
        keys = [v.casefold() if so and v else None for v, so in zip(values, chosen, strict=True)]
        if keys.count(None) > chosen.count(False):
            self._ungrouped[len(self._tallies)] = item.place
        self._labels.add(item)
        self._tallies.append(own := tallies(item, keys))
        sample = self._checked.sample(item, keys) if self._checked else own_sample(item, keys)
        self._samples.append(sample._replace(whole=sample.whole or own))
        unchecked = [segment for segment in item.conversation if not segment.checked]
        self._unchecked |= bool(unchecked)
        self._by_a_model |= any(segment.confidence is not None for segment in unchecked)

    def of(self, items: Iterable[Analysed]) -> list[Row]:
        for item in countable(items):
            self.add(item)
        return self.rows()

    def rows(self) -> list[Row]:
        """A row for each outcome and each pair of groups. The p-values are adjusted over all."""
        self._columns.finish()
        if self._checked:
            self._checked.finish()
        groups, outcomes = self._groups(), outcomes_of(self._labels, self._wanted)
        if self.per == "minute" and not all(t.minutes for c in self._tallies for t in c.values()):
            raise DialactError("some conversations have no times, so choose another --per")
        corrected, pairs = self._can_correct(groups), list(combinations(groups, 2))
        known = np.concatenate([self._values(own, outcomes, self.per) for own in groups], axis=-1)
        # What is the same everywhere, or known nowhere, is no test.
        telling = np.fmax.reduce(known, axis=-1) > np.fmin.reduce(known, axis=-1)
        telling |= [bool(self._wanted) or own.kind in ("act", "group") for own in outcomes]
        outcomes = [own for own, tells in zip(outcomes, telling, strict=True) if tells]
        tested = {per: self._tests(pairs, outcomes, per, corrected) for per in PER}
        tests = tested.pop(self.per)
        others = {
            per: (abs(own.conclusions - tests.conclusions) > 0) & self._talk_differs(pairs, per)
            for per, own in tested.items()
        }
        means = {group: sum_of_means(own) for group, own in tests.terms.items()}

        def side(group: str, at: int) -> tuple[object, ...]:
            size = int((~np.isnan(tests.terms[group][0][at])).sum())
            return self._title(group), size, *(_number(own[at]) for own in means[group][:3])

        return [
            Row._make(
                (
                    *(*outcome, *side(first, at), *side(second, at)),
                    *(_number(own[at]) for own in (*tests.pairs[pair], tests.adjusted[pair])),
                    corrected and outcome.is_count,
                    self.per if outcome.is_count else None,
                    " ".join(p for p in others if outcome.is_count and others[p][pair, at]) or None,
                    self._note(corrected, outcome),
                )
            )
            for at, outcome in enumerate(outcomes)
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
        return groups

    def _can_correct(self, groups: list[str]) -> bool:
        counts = {group: sum(group in own.parts for own in self._samples) for group in groups}
        sizes = {group: sum(group in own for own in self._tallies) for group in groups}
        if not self._checked and (
            not self._unchecked
            or any(counts[own] < max(2, min(_FEWEST_UNASKED, sizes[own])) for own in groups)
        ):
            return False
        for group, count in counts.items():
            problem = f"{self._title(group)!r:.60} has checked acts in {count} of its conversations"
            if count < 2:
                raise DialactError(f"{problem}. Check a random sample that covers every group.")
            if count < min(_ADVISED_CHECKED, sizes[group]):
                warn(f"{problem}. With under {_ADVISED_CHECKED}, its intervals may be too narrow.")
        return True

    def _note(self, corrected: bool, outcome: Outcome) -> str | None:
        if not self._unchecked or (corrected and outcome.is_count):
            return None
        whose = "the model's labels" if self._by_a_model else "the files' labels"
        if corrected:
            return f"The intervals of rates and times describe {whose}, not the truth."
        return f"The intervals describe {whose}, not the truth. {_DRAW}"

    def _title(self, group: str) -> str:
        """Values that differ only in capitals are one group, under their commonest spelling."""
        return next(own for own, _ in self._spellings.most_common() if own.casefold() == group)

    def _tests(
        self, pairs: list[tuple[str, str]], outcomes: list[Outcome], per: str, corrected: bool
    ) -> _Tests:
        terms = {
            group: self._corrected(group, outcomes, per)
            if corrected
            else [self._values(group, outcomes, per)]
            for group in {group for pair in pairs for group in pair}
        }
        tests = [difference(terms[first], terms[second]) for first, second in pairs]
        p = np.stack([test.p for test in tests])
        return _Tests(terms, tests, holm(p.ravel()).reshape(p.shape))

    def _values(self, group: str, outcomes: list[Outcome], per: str) -> Array:
        return values((own.get(group) for own in self._tallies), outcomes, per)

    def _corrected(self, group: str, outcomes: list[Outcome], per: str) -> list[Array]:
        """The model's values, and its errors in them as the checked sample shows them."""
        given = self._values(group, outcomes, per)
        parts = [sample.parts.get(group, (None, None)) for sample in self._samples]
        basis = "segment" if per == "segment" else "words"
        people, model = (values(side, outcomes, basis) for side in zip(*parts, strict=True))
        # The checked words stand for all of a conversation's.
        errors = (people - model) * (1 if per == "segment" else self._pace(group, "words", per))
        whole = values((own.whole.get(group) for own in self._samples), outcomes, per)
        # A rate that is not corrected has an error of 0 wherever it has a value.
        counts = np.array([own.is_count for own in outcomes])[:, None]
        return [np.where(counts, whole, given), np.where(counts, errors, 0 * given)]

    def _pace(self, group: str, unit: str, per: str) -> Array:
        """How much of one unit each conversation has for one of the other."""
        own = (tallies.get(group) for tallies in self._tallies)
        return np.array([t and ratio(amount(t, unit) or 0, amount(t, per)) for t in own], float)

    def _talk_differs(self, pairs: list[tuple[str, str]], per: str) -> NDArray[np.bool_]:
        """For each pair, whether the two denominators weigh its groups differently."""
        paces = ([[self._pace(group, self.per, per)] for group in pair] for pair in pairs)
        return np.array([[difference(*both).p < ALPHA] for both in paces])


def _number(value: float) -> float | None:
    return None if math.isnan(value) else float(f"{value:.{_DIGITS}g}")
