"""Means over conversations and their differences, with t intervals.

Every array has conversations along its last axis, and NaN for those that lack the value. An
estimate is a sum of means, whose variance allows for a conversation being in several of them.
For two groups that gives the paired t-test where they share all conversations, and Welch's where
they share none. Adding the mean of a model's errors in the checked conversations to the mean of
its values in all gives prediction-powered inference (Angelopoulos et al. 2023).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special

Array = NDArray[np.float64]

LEVEL = 0.95
_NOISE = 1e-12  # of floating point


class Estimate(NamedTuple):
    """All but `value` are NaN where a mean rests on one conversation. `p` is against 0."""

    value: Array
    low: Array
    high: Array
    df: Array
    p: Array


def sum_of_means(terms: Sequence[Array]) -> Estimate:
    values = np.stack(terms)
    present = ~np.isnan(values)
    counts = present.sum(axis=-1, keepdims=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        means = np.nansum(values, axis=-1, keepdims=True) / counts
        scaled = np.where(present, values - means, 0) / np.sqrt(counts * (counts - 1))
        squares = scaled.sum(axis=0) ** 2  # each conversation's part of the variance
        variance = squares.sum(axis=-1)
        # Satterthwaite's degrees of freedom, over the sets of conversations in the same means.
        kinds = np.tensordot(2 ** np.arange(len(terms)), present, axes=1)
        spread = np.zeros_like(variance)
        for kind in range(1, 2 ** len(terms)):
            own = kinds == kind
            spread += (squares * own).sum(axis=-1) ** 2 / np.maximum(own.sum(axis=-1) - 1, 1)
        value, error = means.sum(axis=0)[..., 0], np.sqrt(variance)
        constant = error < _NOISE
        df = np.where(constant, np.nan, variance**2 / spread)
        margin = np.where(constant, 0, special.stdtrit(df, (1 + LEVEL) / 2) * error)
        p = 2 * special.stdtr(df, -abs(value) / error)
    p = np.where(constant & (abs(value) > _NOISE), 0, p)
    return Estimate(value, value - margin, value + margin, df, p)


def difference(first: Sequence[Array], second: Sequence[Array]) -> Estimate:
    return sum_of_means([*first, *(-term for term in second)])


def holm(p: Array) -> Array:
    """Holm's adjustment for making all these tests. NaN stays, and is no test."""
    tests = int((~np.isnan(p)).sum())
    order = np.argsort(p)[:tests]
    adjusted = np.full_like(p, np.nan)
    adjusted[order] = np.minimum(1, np.maximum.accumulate(p[order] * np.arange(tests, 0, -1)))
    return adjusted
