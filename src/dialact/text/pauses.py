"""What the silence after a word says about whether an act ends there."""

from collections.abc import Sequence
from itertools import pairwise
from math import isfinite

import numpy as np

from dialact.core.words import Word
from dialact.text.tokens import Floats

# For a pause up to each of these seconds, and for a longer one: the log of how much more often it
# follows an act's last word than another. `benchmarks/accuracy/pauses.py` counts them in
# MRDA's meetings.
LIMITS = (0.02, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6)
_EVIDENCE = np.array([-0.84, 0.18, 0.47, 0.70, 1.12, 1.82, 2.49, 3.66], np.float32)


def pauses(words: Sequence[Word]) -> dict[int, float]:
    """By a word's position, the seconds until the next, if that is its speaker's.

    Both words need times of their own. The times of a whole row say nothing of a pause.
    """
    return {
        position: following.start - word.end
        for position, (word, following) in enumerate(pairwise(words))
        if word.end is not None
        and following.start is not None
        and word.speaker == following.speaker
        and None not in (word.start, following.end)
        and isfinite(following.start - word.end)
        and not (word.estimated or following.estimated)
    }


def pause_evidence(words: Sequence[Word]) -> Floats:
    """For each word, what to add to the log odds that an act ends there. It is 0 without times."""
    evidence, known = np.zeros(len(words), np.float32), pauses(words)
    evidence[list(known)] = _EVIDENCE[np.searchsorted(LIMITS, list(known.values()))]
    return evidence
