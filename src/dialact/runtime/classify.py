"""From a sentence model's scores to labelled segments."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dialact.core.conversation import Conversation
from dialact.runtime.predict import Predictor
from dialact.runtime.segments import Acts
from dialact.text.sentences import sentences
from dialact.text.tokens import Floats

_BATCH = 16


@dataclass(frozen=True)
class Classifier:
    """Labels each act from its own words. Another model finds the segments, unless given."""

    network: Callable[[Sequence[str]], Floats]
    acts: Acts
    transitions: Floats | None
    segmenter: Callable[[], Predictor] | None = None
    map: Callable[..., Iterator[Any]] = map

    def __call__(self, conversation: Conversation, keep_segments: bool = False) -> Conversation:
        if not conversation.words:
            return self.acts.of(conversation)
        if not keep_segments and self.segmenter:
            conversation = self.segmenter()(conversation)
        texts, pieces = sentences(conversation)
        distinct = sorted(set(texts), key=lambda text: (len(text), text))
        batches = (distinct[i : i + _BATCH] for i in range(0, len(distinct), _BATCH))
        scores = np.concatenate(list(self.map(self.network, batches)))
        rows = {text: row for row, text in enumerate(distinct)}
        columns, chances = decode(scores[[rows[text] for text in texts]], self.transitions)
        best: list[int] = columns.tolist()
        sure: list[float] = chances.astype(float).round(4).tolist()
        return self.acts.label(conversation, pieces, best, sure)


def decode(scores: Floats, transitions: Floats | None) -> tuple[NDArray[np.intp], Floats]:
    """Each sentence's act and its probability: under a CRF, the best path and its marginals."""
    logits = scores.astype(np.float64)
    best = logits.argmax(axis=1)
    if transitions is not None:
        paths, before, after = logits.copy(), logits.copy(), np.zeros_like(logits)
        for i in range(1, len(logits)):
            paths[i] += (paths[i - 1, :, None] + transitions).max(axis=0)
            before[i] += np.logaddexp.reduce(before[i - 1, :, None] + transitions, axis=0)
            after[-i - 1] = np.logaddexp.reduce(transitions + logits[-i] + after[-i], axis=1)
        best[-1] = paths[-1].argmax()
        for i in reversed(range(len(logits) - 1)):
            best[i] = (paths[i] + transitions[:, best[i + 1]]).argmax()
        logits = before + after
    chosen = logits[np.arange(len(best)), best] - np.logaddexp.reduce(logits, axis=1)
    return best, np.exp(chosen).astype(np.float32)
