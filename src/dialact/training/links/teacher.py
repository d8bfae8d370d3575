"""A larger scorer, and what it makes of a conversation for a smaller one to learn."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dialact.analysis.acts import Act
from dialact.analysis.scorer.passages import Passage
from dialact.analysis.scorer.scores import Scorer, act_means
from dialact.bundle.manifest import GRAPH
from dialact.core.errors import DialactError
from dialact.core.machine import cores
from dialact.runtime.session import Session
from dialact.text.tokens import Floats
from dialact.training.joint.fused import giving_states


class Lesson(NamedTuple):
    """Each has a row for each act."""

    outcomes: Floats  # probabilities
    follow_ups: Floats
    states: Floats  # the last layer's


class Teacher:
    """It reads the same acts only once. `width` is that of its states."""

    def __init__(self, folder: str) -> None:
        if not (widened := giving_states(Path(folder, GRAPH).read_bytes())):
            raise DialactError(f"the teacher {folder} needs a BERT or RoBERTa encoder")
        self._scorer, self._encoder, self.width = Scorer(folder), Session(widened[0]), widened[1]
        self._read: dict[tuple[int, ...], Lesson] = {}

    def __call__(self, conversations: Sequence[Sequence[Act]]) -> list[Lesson]:
        """The caller keeps the acts, since they are known by identity."""
        keys = [tuple(map(id, acts)) for acts in conversations]
        new = {k: own for k, own in zip(keys, conversations, strict=True) if k not in self._read}
        with ThreadPoolExecutor(cores()) as threads:
            self._read.update(zip(new, threads.map(self._lesson, new.values()), strict=True))
        return [self._read[key] for key in keys]

    def _lesson(self, acts: Sequence[Act]) -> Lesson:
        parts = zip(*map(self._of_passage, self._scorer.passages(acts)), strict=True)
        return Lesson(*map(np.concatenate, parts))

    def _of_passage(self, passage: Passage) -> Lesson:
        inputs = {"ids": passage.ids[None], "features": passage.features[None]}
        [columns], _, [states] = self._encoder.outputs(**inputs)
        scores = self._scorer.judge(passage, columns)
        return Lesson(
            np.stack([own.outcomes for own in scores]),
            np.array([own.follow_up for own in scores], np.float32),
            act_means(passage, states)[: len(scores)].astype(np.float16),
        )
