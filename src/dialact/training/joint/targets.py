"""What a model should predict for a conversation: its labels, or a teacher's probabilities."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from dialact.core.conversation import POSSIBLE, Conversation
from dialact.core.tagsets import UNCHECKED
from dialact.runtime.predict import Predictor
from dialact.text.coding import encode, given_pieces
from dialact.text.tokens import Floats, Ints
from dialact.training.data import Group
from dialact.training.partial import IGNORED, possible_acts
from dialact.training.taught import Taught, soft_ends

Segmenter = Callable[[Conversation], Conversation]


class Guides(NamedTuple):
    """The other models from which a group learns."""

    segmenter: Segmenter | None = None  # its boundaries are learned in place of the data's
    teacher: Predictor | None = None  # how a teacher reads the text


class Targets(NamedTuple):
    """The first three have a row for each word."""

    ends: Floats
    chains: Ints
    acts: Ints  # a column for each head; IGNORED for words that are only context
    chances: Floats | None  # of the first head's acts, for each chain
    partial: bool = False  # `chances` only says which acts are possible, and `ends` are not learned


def targets(group: Group, versions: Sequence[Conversation], segmenter: Segmenter | None) -> Targets:
    """`versions` are one conversation, as each of the group's datasets labels it."""
    conversation = versions[0]
    pieces = given_pieces(conversation)
    lengths = [piece.stop - piece.start for piece in pieces]
    chains = np.array([piece.chain for piece in pieces], np.int32).repeat(lengths)
    cut = segmenter(conversation) if segmenter else conversation
    ends = np.array([tag is not None for tag in encode(cut)], np.float32)
    columns = [{act: i for i, act in enumerate(d.names)} | {UNCHECKED: IGNORED} for d in group]
    acts = np.array(
        [
            [column[segment.act or ""] for segment in version.segments]
            for column, version in zip(columns, versions, strict=True)
        ],
        np.int32,
    ).T.repeat(lengths, axis=0)

    both = zip(pieces, conversation, strict=True)
    if any(POSSIBLE in segment.extra for segment in conversation):
        possible = {
            piece.chain: [s.act == UNCHECKED or act in possible_acts(s) for act in group[0].names]
            for piece, s in both
        }
        return Targets(ends, chains, acts, np.array(list(possible.values()), np.float32), True)
    if taught := {piece.chain: s.chances for piece, s in both if isinstance(s, Taught)}:
        chances = np.array(list(taught.values()), np.float32)
        return Targets(soft_ends(cut, ends), chains, acts, chances)
    return Targets(ends, chains, acts, None)
