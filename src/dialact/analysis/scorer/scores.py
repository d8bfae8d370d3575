"""Runs the scorer: an encoder over each passage, then a small network over pairs of its acts."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from dialact.analysis.acts import Act
from dialact.analysis.scorer.passages import Passage, passages
from dialact.bundle.bundled import bundled_folder
from dialact.bundle.manifest import GRAPH, TOKENIZER
from dialact.core.ahead import Map
from dialact.runtime.session import Session
from dialact.runtime.stored_tokenizer import open_tokenizer
from dialact.text.normalise import Style
from dialact.text.tokens import Featuriser, Floats, Vocabulary

PAIRS, ABOUT = "pairs.onnx", "scorer.json"
NEEDS_NONE, UNANSWERED, RESPONSES = range(3)  # an act's outcomes; then come the later acts
STANCES = ("accepted", "declined", "open")
WHEN, VECTOR = 0, 1  # the encoder's columns: does this token say when, and the rest


@dataclass(frozen=True)
class About:
    """A scorer's own tokens, and the least probability of each finding."""

    vocabulary: Vocabulary
    response: float
    unanswered: float
    follow_up: float


class Scores(NamedTuple):
    """Of one act."""

    outcomes: Floats  # probabilities
    stances: Floats  # [later acts, stances]
    follow_up: float
    when: Floats  # each token's log odds
    words: np.ndarray  # each token's word

    def possible(self, act: Act, later: Sequence[Act]) -> Floats:
        """The outcomes, given that what is addressed to someone else is no response."""
        outcomes = self.outcomes.copy()
        elsewhere = [own.to not in (None, act.speaker) for own in later]
        outcomes[RESPONSES + np.flatnonzero(elsewhere)] = 0
        outcomes /= outcomes.sum() or 1
        return outcomes


class Scorer:
    def __init__(self, folder: str | os.PathLike[str]) -> None:
        files = {n: Path(folder, n).read_bytes() for n in (ABOUT, GRAPH, PAIRS, TOKENIZER)}
        self.about = msgspec.json.decode(files[ABOUT], type=About)
        self._encoder, self._pairs = Session(files[GRAPH]), Session(files[PAIRS])
        tokenizer = open_tokenizer(files[TOKENIZER])
        self._spell = Featuriser(tokenizer, self.about.vocabulary, Style()).spell

    def __call__(self, acts: Sequence[Act], reads: bool, map: Map = map) -> list[Scores]:
        return [scores for own in map(self._read, self.passages(acts, reads)) for scores in own]

    def one(self, acts: Sequence[Act], at: int) -> Scores:
        """Those of one act, with as much after it as a passage holds."""
        return self._read(next(self.passages(acts, first=at)))[0]

    def passages(
        self, acts: Sequence[Act], reads: bool = True, first: int = 0
    ) -> Iterator[Passage]:
        return passages(acts, self._spell, self.about.vocabulary, reads, first=first)

    def _read(self, passage: Passage) -> list[Scores]:
        [columns] = self._encoder(ids=passage.ids[None], features=passage.features[None])
        return self.judge(passage, columns)

    def judge(self, passage: Passage, columns: Floats) -> list[Scores]:
        edges, size = passage.edges, len(passage.acts)
        vectors = act_means(passage, columns[:, VECTOR:])
        outcomes, stances, follow_ups = self._pairs.outputs(
            own=vectors[:size], later=vectors[passage.later], relations=passage.relations
        )
        tokens = (slice(start + 1, stop) for start, stop in pairwise(edges.tolist()))
        chances = np.exp(outcomes), stances, (0.5 + np.tanh(follow_ups / 2) / 2).tolist()
        return [
            Scores(outcome, stance, follow_up, columns[span, WHEN].copy(), passage.words[span])
            for outcome, stance, follow_up, span in zip(*chances, tokens, strict=False)
        ]


def act_means(passage: Passage, values: Floats) -> Floats:
    """From [tokens, width] to [acts in sight, width]."""
    sums: Floats = np.add.reduceat(values[: passage.edges[-1]], passage.edges[:-1])
    sums /= np.diff(passage.edges)[:, None]
    return sums


@cache
def bundled_scorer() -> Scorer:
    return Scorer(bundled_folder("links"))
