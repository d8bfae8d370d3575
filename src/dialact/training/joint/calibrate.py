"""Temperature scaling (Guo et al. 2017), so that `confidence` is how often an act is right."""

from collections.abc import Sequence

import numpy as np

from dialact.core.conversation import Conversation
from dialact.core.tagsets import UNCHECKED
from dialact.metrics.counts import is_right
from dialact.runtime.predict import Predictor, pool
from dialact.text.coding import cut, given_pieces
from dialact.text.units import in_units
from dialact.training.data import Dataset, first_words
from dialact.training.settings import JointSettings

_TEMPERATURES = np.geomspace(0.5, 4, 85)
_PULL_TO_ONE = 10  # so that a handful of segments cannot move it far


def validation_sample(dataset: Dataset, settings: JointSettings) -> list[Conversation]:
    sample = first_words(dataset.val, settings.validation_words)
    return [c for form in dataset.conditions(sample, settings).values() for c in form]


def temperature(predictor: Predictor, references: Sequence[Conversation], given: bool) -> float:
    """What to divide a head's act scores by, for the best log loss of being right or wrong.

    The segments are the predictor's own, unless `given`. `metrics.counts` says what is right.
    """
    acts, logits, right = list(predictor.acts.names), [], []
    for whole in references:
        reference = in_units(whole, predictor.featuriser.first_unit)
        if not (words := reference.words):
            continue
        pieces = given_pieces(reference)
        scores = predictor.scores(
            predictor.featuriser(words, [p.stop for p in pieces] if given else None)
        )
        if not given:
            pieces = cut(words, predictor.ends(words, scores, ()))
        wanted = [segment.act for segment in reference for _ in segment.words]
        pooled = pool(scores, pieces)
        for start, stop, chain, _ in pieces:
            if wanted[stop - 1] != UNCHECKED:
                logits.append(pooled[chain] - pooled[chain].max())
                right.append(is_right(acts[pooled[chain].argmax()], wanted[start:stop]))
    if not logits:
        return 1.0
    gaps = np.array(logits, np.float64)

    def loss(value: float) -> float:
        sure = (1 / np.exp(gaps / value).sum(axis=1)).clip(1e-4, 1 - 1e-4)
        return float(
            _PULL_TO_ONE * np.log(value) ** 2 - np.log(np.where(right, sure, 1 - sure)).sum()
        )

    return float(min(_TEMPERATURES, key=loss))
