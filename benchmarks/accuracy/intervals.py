"""How often the 95% intervals of `summary --by` cover the truth, in a seeded simulation.

Each conversation has a share of its own for one act, and about 80 acts from each group in it.
The model finds 75% of that act in one group and 85% in the other, and sees it in 5% and 3% of the
rest. Simulated counts go straight to the functions that the command uses.
"""

import argparse
from typing import NamedTuple

import numpy as np

from benchmarks.shared.timing import show
from dialact.stats.groups import Array, Estimate, difference, sum_of_means

_ACTS = 80
_FOUND, _IMAGINED = (0.75, 0.85), (0.05, 0.03)
_ALIKE = 20  # the higher, the closer conversations' shares are to their group's


class Design(NamedTuple):
    title: str
    alone: int  # conversations that have only the one group, for each group
    both: int = 0
    checked: int = 0  # whole conversations of each group
    sampled: float = 0  # or the share of all segments
    errs: bool = True
    shares: tuple[float, float] = (0.25, 0.15)


DESIGNS = (
    Design("30 conversations in each group", 30, errs=False),
    Design("8 in each group", 8, errs=False),
    Design("57 with both groups", 0, 57, errs=False),
    Design("20 with both, and 15 with each alone", 15, 20, errs=False),
    Design("100 in each group, a model's acts, not corrected", 100),
    Design("The same, corrected by 20 checked conversations of each", 100, checked=20),
    Design("The same, corrected by 5% of the segments", 100, sampled=0.05),
    Design("57 with both groups, corrected by 20 checked", 0, 57, checked=20),
    Design("The same, corrected by 10% of the segments", 0, 57, sampled=0.1),
    Design("A rare act (2% and 1%), 100 each, 20 checked", 100, checked=20, shares=(0.02, 0.01)),
)


def simulate(design: Design, repeats: int, seed: int = 0) -> list[float]:
    """In percent: the coverage of each group's mean, and of their difference."""
    chance = np.random.default_rng(seed)
    shape = repeats, 2 * design.alone + design.both
    mood = chance.uniform(0.6, 1.4, shape)  # shared by the groups in one conversation
    lots = chance.random(shape)
    groups = []
    for side, share in enumerate(design.shares):
        absent = np.zeros(shape[1], bool)
        absent[side * design.alone : (side + 1) * design.alone] = True
        own = chance.beta(_ALIKE * share * mood, _ALIKE * (1 - share * mood))
        acts = 1 + chance.poisson(_ACTS * chance.uniform(0.5, 1.5, shape))
        real = chance.binomial(acts, own)
        missed = chance.binomial(real, (1 - _FOUND[side]) * design.errs)
        imagined = chance.binomial(acts - real, _IMAGINED[side] * design.errs)
        terms: list[Array] = [(real - missed + imagined) / acts]
        if design.checked:
            ranks = np.where(absent, 2, lots).argsort().argsort()
            terms.append(np.where(ranks < design.checked, (missed - imagined) / acts, np.nan))
        if design.sampled:
            seen = chance.binomial([missed, imagined, acts - missed - imagined], design.sampled)
            terms.append((seen[0] - seen[1]) / np.where(seen.any(axis=0), seen.sum(axis=0), np.nan))
        groups.append([np.where(absent, np.nan, term) for term in terms])

    def covered(estimate: Estimate, truth: float) -> float:
        return 100 * float(np.mean((estimate.low <= truth) & (truth <= estimate.high)))

    first, second = design.shares
    means = map(covered, map(sum_of_means, groups), design.shares)
    return [*means, covered(difference(*groups), first - second)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=4000)
    repeats = parser.parse_args().repeats
    rows = ((own.title, *(f"{p:.1f}" for p in simulate(own, repeats))) for own in DESIGNS)
    show(("Design", "First mean", "Second mean", "Difference"), rows)
