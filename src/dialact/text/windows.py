"""Windows over a conversation's tokens, and the blending of their scores."""

from dataclasses import dataclass

import numpy as np

from dialact.text.tokens import SPEAKER_SLOTS, SPEAKER_STEP, Floats, Ints, Tokens, Vocabulary

FRAME = 2  # a window's first and last tokens are the encoder's own


@dataclass(frozen=True)
class Window:
    """The model's input, the words that end inside it, and where in it they end."""

    ids: Ints
    features: Ints
    words: slice
    positions: Ints


def window(tokens: Tokens, start: int, stop: int, vocabulary: Vocabulary) -> Window:
    """Frame `tokens[start:stop]`. Speakers get slots by first appearance, so names never matter."""
    ids = np.empty(stop - start + FRAME, np.int32)
    ids[0], ids[1:-1], ids[-1] = vocabulary.first, tokens.ids[start:stop], vocabulary.last
    speakers = tokens.speakers[start:stop].tolist()
    slots = {speaker: i % SPEAKER_SLOTS for i, speaker in enumerate(dict.fromkeys(speakers))}
    features = np.zeros_like(ids)
    features[1:-1] = tokens.features[start:stop] + [slots[s] * SPEAKER_STEP for s in speakers]
    first, last = np.searchsorted(tokens.word_ends, np.array([start, stop], np.int32)).tolist()
    return Window(ids, features, slice(first, last), tokens.word_ends[first:last] - start + 1)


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


def blend_weights(width: int) -> Floats:
    """How far to trust each position: most in the middle, which has context on both sides."""
    distance = np.minimum(np.arange(1, width + 1), np.arange(width, 0, -1))
    return (distance**2).astype(np.float32)
