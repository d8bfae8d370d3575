"""Windows over a conversation's tokens, and the blending of their scores."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from dialact.text.tokens import SPEAKER_SLOTS, SPEAKER_STEP, Floats, Ints, Tokens, Vocabulary

FRAME = 2  # a window's first and last tokens are the encoder's own


@dataclass(frozen=True)
class Window:
    """The model's input, the words that are scored inside it, and at which positions."""

    ids: Ints
    features: Ints
    words: slice
    positions: Ints


@dataclass(frozen=True)
class Windows:
    """How a conversation is cut for tagging."""

    size: int
    overlap: int
    end_to_end: bool = False  # not spread evenly, so that the last may be shorter
    by_turn: bool = False  # no window holds two turns

    def __post_init__(self) -> None:
        if not 0 <= self.overlap < self.size - FRAME:
            raise ValueError("the windows are out of range")

    def spans(self, tokens: Tokens, vocabulary: Vocabulary) -> list[tuple[int, int]]:
        return [
            (first + start, first + stop)
            for first, last in stretches(tokens, vocabulary, self.by_turn)
            for start, stop in self._within(last - first)
        ]

    def _within(self, length: int) -> list[tuple[int, int]]:
        if self.end_to_end:
            return list(pairwise([*range(0, length, self.size - FRAME), length]))
        return overlapping(length, self.size, self.overlap)


def stretches(tokens: Tokens, vocabulary: Vocabulary, by_turn: bool) -> list[tuple[int, int]]:
    """The whole conversation, or each turn from the TURN token that opens it."""
    if by_turn:
        return list(pairwise(np.flatnonzero(tokens.ids == vocabulary.turn).tolist()))
    return [(0, len(tokens))]


def window(tokens: Tokens, start: int, stop: int, vocabulary: Vocabulary) -> Window:
    """Frame `tokens[start:stop]`. Speakers get slots by first appearance, so names never matter."""
    ids = np.empty(stop - start + FRAME, np.int32)
    ids[0], ids[1:-1], ids[-1] = vocabulary.first, tokens.ids[start:stop], vocabulary.last
    speakers = tokens.speakers[start:stop].tolist()
    slots = {speaker: i % SPEAKER_SLOTS for i, speaker in enumerate(dict.fromkeys(speakers))}
    features = np.zeros_like(ids)
    features[1:-1] = tokens.features[start:stop] + [slots[s] * SPEAKER_STEP for s in speakers]
    first, last = np.searchsorted(tokens.scored, np.array([start, stop], np.int32)).tolist()
    return Window(ids, features, slice(first, last), tokens.scored[first:last] - start + 1)


def stack(windows: list[Window]) -> tuple[Ints, Ints]:
    """Windows of one length as a batch of ids and a batch of features."""
    return np.stack([w.ids for w in windows]), np.stack([w.features for w in windows])


def overlapping(length: int, size: int, overlap: int) -> list[tuple[int, int]]:
    """Evenly spread spans of one length that cover `length` tokens, so that none needs padding."""
    width = size - FRAME
    if length <= width:
        return [(0, length)]
    steps = -(-(length - width) // (width - overlap))
    starts = (i * (length - width) // steps for i in range(steps + 1))
    return [(start, start + width) for start in starts]


@lru_cache(maxsize=256)
def blend_weights(width: int) -> Floats:
    """How far to trust each position: most in the middle, which has context on both sides."""
    distance = np.minimum(np.arange(1, width + 1), np.arange(width, 0, -1))
    return (distance**2).astype(np.float32)
