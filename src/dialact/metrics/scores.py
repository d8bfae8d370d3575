"""Scores from summed counts, and their bootstrap intervals."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from dialact.metrics.counts import BINS, CERTAIN, Counts

METRICS = {
    "dser": "DSER",
    "segwer": "SegWER",
    "der": "DER",
    "jointwer": "JointWER",
    "micro_f1": "Micro F1",
    "macro_f1": "Macro F1",
    "accuracy": "Accuracy",
}
FRACTIONS = {"kappa": "Cohen's kappa", "ece": "Expected calibration error"}  # not in percent

Array = NDArray[np.float64]


def scores(counts: Sequence[Counts]) -> dict[str, float]:
    """Each metric, pooled over the conversations."""
    weighted = _weighted(counts, np.ones((1, len(counts))))
    return {name: float(values[0]) for name, values in weighted.items()}


def intervals(counts: Sequence[Counts], resamples: int, seed: int) -> dict[str, list[float]]:
    """95% percentile intervals, from drawing whole conversations with replacement."""
    weighted = _weighted(counts, draws(len(counts), resamples, seed))
    return {name: np.percentile(values, [2.5, 97.5]).tolist() for name, values in weighted.items()}


def paired_bootstrap(
    first: Sequence[Counts], second: Sequence[Counts], resamples: int, seed: int
) -> dict[str, tuple[float, float, float]]:
    """For the second system minus the first: the 95% interval's ends, and a two-sided p."""
    drawn = draws(len(first), resamples, seed)
    before, after = _weighted(first, drawn), _weighted(second, drawn)
    tests = {}
    for name in before.keys() & after.keys():
        changes = after[name] - before[name]
        rarer = min((changes <= 0).sum(), (changes >= 0).sum())
        low, high = np.percentile(changes, [2.5, 97.5]).tolist()
        tests[name] = low, high, min(1.0, 2 * (1 + int(rarer)) / (1 + resamples))
    return tests


def per_act(counts: Sequence[Counts]) -> dict[str, dict[str, float]]:
    """Scores over segments, each right only with the right boundaries and act; commonest first."""
    total = Counts.sum(counts)
    acts = sorted(total.reference_acts | total.predicted_acts)
    table = {}
    for act in sorted(acts, key=lambda act: -total.reference_acts[act]):
        wanted, found = total.reference_acts[act], total.predicted_acts[act]
        right = 100 * total.right_acts[act]
        table[act] = {
            "reference": wanted,
            "predicted": found,
            "precision": right / max(found, 1),
            "recall": right / max(wanted, 1),
            "f1": 2 * right / (wanted + found),
        }
    return table


def draws(size: int, resamples: int, seed: int) -> Array:
    chance = np.random.default_rng(seed)
    return chance.multinomial(size, np.full(size, 1 / size), resamples).astype(np.float64)


def kappa(observed: Array, first: Array, second: Array) -> Array:
    """Cohen's, from the share that agrees and each side's counts of the labels. It may be NaN."""
    with np.errstate(divide="ignore", invalid="ignore"):
        by_chance = (first * second).sum(axis=1) / first.sum(axis=1) ** 2
        return np.asarray((observed - by_chance) / (1 - by_chance))


def _weighted(counts: Sequence[Counts], weights: Array) -> dict[str, Array]:
    """Each metric once for every row of `weights`, which says how often a conversation counts."""

    def summed(counters: list[Counter[str]], keys: Sequence[str]) -> Array:
        return np.asarray(weights @ [[counter[key] for key in keys] for counter in counters])

    def rate(part: str, whole: str) -> Array:
        sums = summed([c.totals for c in counts], (part, whole))
        return 100 * sums[:, 0] / np.maximum(sums[:, 1], 1)

    either = [c.reference_tags + c.predicted_tags for c in counts]
    tags = sorted(set().union(*either))
    present, right = summed(either, tags), summed([c.right_tags for c in counts], tags)
    result = {
        "dser": rate("dser", "segments"),
        "segwer": rate("segwer", "words"),
        "der": rate("der", "segments"),
        "jointwer": rate("jointwer", "words"),
        "micro_f1": 200 * right.sum(axis=1) / np.maximum(present.sum(axis=1), 1),
        "macro_f1": 200
        * (right / np.maximum(present, 1)).sum(axis=1)
        / np.maximum((present > 0).sum(axis=1), 1),
    }
    if not any(c.totals["cut_otherwise"] for c in counts):
        result["accuracy"] = rate("same_act", "segments")
        acts = sorted(set().union(*(c.reference_acts for c in counts)))
        wanted = summed([c.reference_acts for c in counts], acts)
        given = summed([c.given_acts for c in counts], acts)
        result["kappa"] = np.nan_to_num(kappa(result["accuracy"] / 100, wanted, given))
    if not any(c.totals["without_confidence"] for c in counts):
        excess = np.abs(summed([c.excess for c in counts], BINS)).sum(axis=1) / CERTAIN
        segments = weights @ [c.given_acts.total() for c in counts]
        result["ece"] = excess / np.maximum(segments, 1)
    return result
