"""Tests and effect sizes for two settings' paired runs."""

from typing import Any

import numpy as np
from baycomp import SignedRankTest
from scipy import stats
from statsmodels.stats.power import TTestPower

from dialact.stats.runs import Array

ALPHA = 0.05

_PRIOR, _DRAWS = 0.6, 50_000
_WANTED_POWER, _MOST_RUNS = 0.8, 1000
_PLACES = 10  # so that floating point does not break ties


def wilcoxon(first: Array, second: Array, method: str) -> float:
    """The signed-rank test's two-sided p. Past 50 pairs, or 13 with ties, none is exact."""
    differences = (first - second).round(_PLACES)
    if not differences.any():
        return 1.0
    how = "auto" if method == "exact" else "asymptotic"
    return float(stats.wilcoxon(differences, method=how, correction=method == "corrected").pvalue)


def bayesian(first: Array, second: Array, rope: float) -> dict[str, float]:
    """The probabilities that the first is higher, that they are within `rope`, and the reverse."""
    posterior = SignedRankTest(first, second, rope, prior=_PRIOR, nsamples=_DRAWS, random_state=0)
    return dict(zip(("first", "equal", "second"), map(float, posterior.probs()), strict=True))


def effect(first: Array, second: Array) -> dict[str, Any]:
    """The difference and its size. Power is a paired t-test's, were the true effect this one."""
    differences = (first - second).round(_PLACES)
    count, mean, spread = len(differences), differences.mean(), differences.std(ddof=1)
    margin = stats.t.ppf(1 - ALPHA / 2, count - 1) * spread / count**0.5
    ranks = stats.rankdata(abs(moved := differences[differences != 0]))
    result = {
        "difference": float(mean),
        "interval": [float(mean - margin), float(mean + margin)],
        "rank_biserial": float(np.sign(moved) @ ranks / max(1, ranks.sum())),
        "cohens_dz": None,
        "power": None,
        "runs_for_power": None,
    }
    if spread > 10**-_PLACES:
        sizes = np.arange(2, _MOST_RUNS + 1)
        # Far out in its tail the distribution gives NaN, where the power is all but 1.
        powers = np.nan_to_num(TTestPower().power(abs(mean / spread), sizes, ALPHA), nan=1)
        enough = sizes[powers >= _WANTED_POWER].tolist()
        result |= {"cohens_dz": float(mean / spread), "power": float(powers[count - 2])}
        result |= {"runs_for_power": min(enough, default=None)}
    return result
