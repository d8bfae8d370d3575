"""Repeated-measures analysis of variance, by one factor or two, with its assumptions."""

from functools import reduce
from itertools import combinations
from typing import Any

import numpy as np
import pandas
from scipy import linalg, stats
from statsmodels.stats.anova import AnovaRM

from dialact.stats.pairs import ALPHA
from dialact.stats.runs import Array

_TINY = 1e-18


def anova(scores: Array, factors: list[str]) -> list[dict[str, Any]]:
    """Each main effect and the interaction, for `scores` of [runs, levels, perhaps levels]."""
    axes = [f"f{i}" for i in range(len(factors))]
    index = pandas.MultiIndex.from_product([range(n) for n in scores.shape], names=["run", *axes])
    frame = pandas.DataFrame({"score": scores.ravel()}, index).reset_index()
    table = AnovaRM(frame, "score", "run", axes).fit().anova_table
    effects = []
    for involved in (c for n in (1, 2) for c in combinations(range(len(factors)), n)):
        parts = (
            linalg.helmert(size) if axis in involved else np.ones((1, size))
            for axis, size in enumerate(scores.shape[1:])
        )
        contrasts = scores.reshape(len(scores), -1) @ reduce(np.kron, parts).T
        f, above, below, p = map(float, table.loc[":".join(axes[i] for i in involved)])
        name = " by ".join(factors[i] for i in involved)
        effects.append({"effect": name, "df": [above, below], **_judged(f, p, contrasts)})
    return effects


def _judged(f: float, p: float, contrasts: Array) -> dict[str, Any]:
    """The test after Greenhouse and Geisser's correction, and Mauchly's test of sphericity."""
    runs, size = contrasts.shape
    covariance = np.atleast_2d(np.cov(contrasts, rowvar=False))
    result: dict[str, Any] = dict.fromkeys(
        ("f", "p", "epsilon", "p_corrected", "mauchly_w", "mauchly_p", "eta_squared", "power")
    )
    if (total := np.trace(covariance)) < _TINY:  # the runs don't vary, so there is no test
        return result
    epsilon = total**2 / (size * (covariance**2).sum())
    above, below = size * epsilon, size * (runs - 1) * epsilon
    f = max(f, 0.0)
    power = stats.ncf.sf(stats.f.isf(ALPHA, above, below), above, below, f * above)
    result |= {
        "f": f,
        "p": p,
        "epsilon": float(epsilon),
        "p_corrected": float(stats.f.sf(f, above, below)),
        "eta_squared": f / (f + runs - 1),
        "power": float(np.clip(np.nan_to_num(power, nan=1), ALPHA, 1)),
    }
    if 1 < size < runs:  # two levels are always spherical, and too few runs cannot tell
        w = max(np.linalg.det(covariance * size / total), _TINY)
        statistic = -(runs - 1 - (2 * size**2 + size + 2) / (6 * size)) * np.log(w)
        freedom = size * (size + 1) / 2 - 1
        result |= {"mauchly_w": float(w), "mauchly_p": float(stats.chi2.sf(statistic, freedom))}
    return result
