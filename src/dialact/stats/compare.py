"""Whether settings differ. A difference holds only where a classical and a Bayesian test agree."""

import math
import re
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any

from scipy import stats

from dialact.core.errors import DialactError
from dialact.stats.anova import anova
from dialact.stats.pairs import ALPHA, bayesian, effect, wilcoxon
from dialact.stats.runs import Array, Run, as_numbers, pair

_LOWER_IS_BETTER = re.compile(
    r"(?i)(?<![a-z])(ds?er|(seg|joint)?wer|loss|err(or)?|seconds|perplexity)(?![a-z])"
)
_FEWEST_FOR_WILCOXON = 6  # with five pairs, the smallest exact p is 1/16
_MOST_LEVELS_ALL_BAYESIAN = 4  # the test takes half a second a pair


@dataclass(frozen=True)
class Choices:
    pair: str | None = None
    rope: float = 0.05
    wilcoxon: str = "exact"
    better: str | None = None


def better_of(metric: str) -> str:
    return "lower" if _LOWER_IS_BETTER.search(metric) else "higher"


def compare(runs: Sequence[Run], by: list[str], metric: str, choices: Choices) -> dict[str, Any]:
    """The object that `dialact study compare --json` prints."""
    if not 0 <= choices.rope < math.inf:
        raise DialactError(f"--rope is {choices.rope}, but must be 0 or more")
    paired = pair(runs, by, metric, choices.pair)
    scores, better = paired.scores, choices.better or better_of(metric)
    with warnings.catch_warnings(action="ignore"):  # of runs that don't vary, which are handled
        groups = [
            {"setting": dict(zip(by, setting, strict=True)), **_described(own)}
            for setting, own in zip(
                product(*paired.levels), scores.reshape(len(scores), -1).T, strict=True
            )
        ]
        effects = anova(scores, by) if len(groups) > 2 else []
        factors = []
        for axis, name in enumerate(by):
            margins = scores.mean(axis=2 - axis) if len(by) > 1 else scores
            overall = effects[axis]["p_corrected"] if effects else None
            factors.append(_Factor(name, paired.levels[axis], margins, overall, better, choices))
        sentences = [factor.verdict(metric) for factor in factors]
        plateaus = {factor.name: factor.plateau() for factor in factors}
    sentences += [f.plateau_text(level) for f in factors if (level := plateaus[f.name]) is not None]
    if len(by) > 1 and (p := effects[2]["p_corrected"]) is not None and p < ALPHA:
        sentences.append(f"The effect of {by[0]} depends on {by[1]} ({p_text(p)}).")
    return {
        "metric": metric,
        "better": better,
        "by": by,
        "runs": len(scores),
        "paired_by": paired.by,
        "rope": choices.rope,
        "groups": groups,
        "anova": effects,
        "pairs": [row for factor in factors for row in factor.pairs.values()],
        "plateau": plateaus,
        "holds": any(row["holds"] for factor in factors for row in factor.pairs.values()),
        "notes": _notes(runs, by, metric, paired.by, scores, choices.rope),
        "conclusion": "\n".join(sentences),
    }


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def _described(scores: Array) -> dict[str, Any]:
    varies = scores.max() > scores.min()
    return {
        "mean": float(scores.mean()),
        "sd": float(scores.std(ddof=1)),
        "shapiro_p": float(stats.shapiro(scores).pvalue) if varies else None,
    }


def _notes(
    runs: Sequence[Run], by: list[str], metric: str, key: str, scores: Array, rope: float
) -> list[str]:
    notes = []
    if abs(scores).max() <= 1 and rope >= Choices.rope:
        notes.append(f"--rope is {rope}, in the units of {metric}. For fractions, try 0.0005.")
    first = [run.cells for run in runs if all(run.cells[n] == runs[0].cells[n] for n in by)]
    counts = {name: len({cells.get(name) for cells in first}) for name in first[0]}
    if key == "order" and (pooled := [n for n, c in counts.items() if 1 < c <= len(first) // 3]):
        notes.append(f"Runs that differ in {', '.join(pooled)} are pooled. --where narrows them.")
    return notes


class _Factor:
    """One factor's levels, pair by pair. `overall` is its ANOVA's p, if there is one."""

    def __init__(
        self,
        name: str,
        levels: list[str],
        scores: Array,
        overall: float | None,
        better: str,
        choices: Choices,
    ) -> None:
        self.name, self.levels, self.scores, self.overall = name, levels, scores.T, overall
        self.rope = choices.rope
        self.merits = scores.mean(axis=0) * (1 if better == "higher" else -1)
        self.best = int(self.merits.argmax())
        tukey = stats.tukey_hsd(*self.scores).pvalue if len(levels) > 2 else None
        self.pairs: dict[tuple[int, int], dict[str, Any]] = {}
        for i, j in combinations(range(len(levels)), 2):
            first, second = self.scores[i], self.scores[j]
            if tukey is not None:
                test, p = "Tukey", float(tukey[i, j])
            elif overall is not None:  # of two levels, the ANOVA says which differ
                test, p = "ANOVA", overall
            else:
                test, p = "Wilcoxon", wilcoxon(first, second, choices.wilcoxon)
            self.pairs[i, j] = {
                "factor": name,
                "first": levels[i],
                "second": levels[j],
                **effect(first, second),
                "test": test,
                "p": 1.0 if math.isnan(p) else p,
                "bayes": None,
                "holds": None,
            }
            if len(levels) <= _MOST_LEVELS_ALL_BAYESIAN or self.best in (i, j):
                self._tested(i, j)
            elif not self._classical(self.pairs[i, j]):
                self.pairs[i, j]["holds"] = False

    def plateau(self) -> str | None:
        """Of three or more numbers, the smallest that no larger one beats, unless the largest."""
        size = len(self.levels)
        if size < 3 or self.overall is None or not as_numbers(self.levels):
            return None
        for i in range(size - 1):
            if not any(self._beats(j, i) for j in range(i + 1, size)):
                return self.levels[i]
        return None

    def plateau_text(self, level: str) -> str:
        """A gain that does not hold may still be there, so say when the runs hint at one."""
        text, i = (
            f"Raising {self.name} past {level} brings no gain that holds",
            self.levels.index(level),
        )
        if i < self.best and self._chance(row := self._tested(i, self.best)) >= 1 - ALPHA:
            text += (
                f", but {row['second']} leads it by {abs(row['difference']):.3g}: add seeds to tell"
            )
        return f"{text}."

    def verdict(self, metric: str) -> str:
        best, others = self.best, [i for i in range(len(self.levels)) if i != self.best]
        winner = f"{self.name} {self.levels[best]}"
        if len(others) == 1:
            return self._verdict_of_two(winner, self.levels[others[0]], metric)
        if self.overall is None:
            return f"Not tested: the differences by {self.name} are the same in every run."
        overall = f"ANOVA {p_text(self.overall)}"
        beaten = [self.levels[i] for i in others if self._beats(best, i)]
        rest = [self.levels[i] for i in others if not self._beats(best, i)]
        if not beaten:
            return (
                f"The difference does not hold: {winner} has the best mean {metric}, but beats no "
                f"other by both Tukey's and the Bayesian test ({overall})."
            )
        ending = f", but not clearly than {_listing(rest)}" if rest else ""
        return (
            f"The difference holds ({overall}): {winner} has a better {metric} than "
            f"{_listing(beaten)}{ending}."
        )

    def _verdict_of_two(self, winner: str, loser: str, metric: str) -> str:
        row = self.pairs[0, 1]
        evidence = f"{row['test']} {p_text(row['p'])}, Bayesian probability {self._chance(row):.2f}"
        lead = f"{abs(row['difference']):.3g} in {metric} ({evidence})"
        if not round(row["difference"], 9):
            return (
                f"The difference does not hold: {winner} and {loser} have the same mean {metric}."
            )
        if row["holds"]:
            return f"The difference holds: {winner} is better than {loser} by {lead}."
        text = f"The difference does not hold: {winner} leads {loser} by {lead}."
        if row["test"] == "Wilcoxon" and self.scores.shape[1] < _FEWEST_FOR_WILCOXON:
            text += f" With under {_FEWEST_FOR_WILCOXON} runs each, none could: add seeds."
        return text

    def _beats(self, i: int, j: int) -> bool:
        key = min(i, j), max(i, j)
        ahead = self.merits[i] > self.merits[j] and self._classical(self.pairs[key])
        return bool(ahead and self._tested(*key)["holds"])

    def _classical(self, row: dict[str, Any]) -> bool:
        overall = self.overall is not None and self.overall < ALPHA
        return bool(row["p"] < ALPHA and (overall or row["test"] == "Wilcoxon"))

    def _tested(self, i: int, j: int) -> dict[str, Any]:
        row = self.pairs[i, j]
        if row["bayes"] is None:
            row["bayes"] = bayesian(self.scores[i], self.scores[j], self.rope)
            row["holds"] = self._classical(row) and self._chance(row) >= 1 - ALPHA
        return row

    @staticmethod
    def _chance(row: dict[str, Any]) -> float:
        """The Bayesian probability of a difference in the direction of the means."""
        return float(row["bayes"]["first" if row["difference"] > 0 else "second"])


def _listing(names: list[str]) -> str:
    return f"{', '.join(names[:-1])} and {names[-1]}" if names[1:] else names[0]
