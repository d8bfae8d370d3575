"""The coding of segments as one tag a word, and its decoder.

The last word of an act carries the act; every other word carries `None` (the papers' `I`).
A piece that another speaker interrupts therefore ends in `None`, and stays open until its
speaker goes on.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from dialact.core.conversation import Conversation, Segment
from dialact.core.words import Word


class Piece(NamedTuple):
    """The words `start:stop`, and the number of the act that they are all or part of."""

    start: int
    stop: int
    chain: int
    resumed: bool


def given_pieces(conversation: Conversation) -> list[Piece]:
    """The conversation's own segments, each resumption linked to its speaker's previous one."""
    pieces = []
    latest: dict[str, int] = {}
    start = chains = 0
    for segment in conversation.segments:
        resumed = segment.resumed and segment.speaker in latest
        if not resumed:
            latest[segment.speaker] = chains
            chains += 1
        stop = start + len(segment.words)
        pieces.append(Piece(start, stop, latest[segment.speaker], resumed))
        start = stop
    return pieces


def cut(words: Sequence[Word], ends: Sequence[bool]) -> list[Piece]:
    """Cut after each word that ends an act, and at each change of speaker."""
    pieces = []
    interrupted: dict[str, int] = {}
    start = chains = 0
    for stop, (word, end) in enumerate(zip(words, ends, strict=True), 1):
        if not end and stop < len(words) and words[stop].speaker == word.speaker:
            continue
        chain = interrupted.pop(word.speaker, chains)
        pieces.append(Piece(start, stop, chain, resumed=chain < chains))
        chains = max(chains, chain + 1)
        if not end:
            interrupted[word.speaker] = chain
        start = stop
    return pieces


def encode(conversation: Conversation) -> list[str | None]:
    """One tag for each word of a labelled conversation."""
    tags: list[str | None] = [None] * len(conversation.words)
    pieces = zip(given_pieces(conversation), conversation.segments, strict=True)
    last = {piece.chain: (piece.stop - 1, segment.act) for piece, segment in pieces}
    for position, act in last.values():
        tags[position] = act
    return tags


def decode(words: Sequence[Word], tags: Sequence[str | None]) -> Iterator[Segment]:
    """Segments from tags. An interrupted piece takes the act of its resumption."""
    pieces = cut(words, [tag is not None for tag in tags])
    acts = {piece.chain: tags[piece.stop - 1] for piece in pieces}
    for start, stop, chain, resumed in pieces:
        yield Segment(tuple(words[start:stop]), acts[chain], resumed=resumed)


def decode_as_paper(words: Sequence[Word], tags: Sequence[str | None]) -> Iterator[Segment]:
    """Żelasko et al.'s decoder: an interrupted piece takes the tag of the next piece in time.

    That piece is another speaker's. If it is interrupted too, there is no act to take.
    """
    pieces = cut(words, [tag is not None for tag in tags])
    own = [tags[piece.stop - 1] for piece in pieces]
    acts = [act or following for act, following in pairwise([*own, None])]
    for (start, stop, _, resumed), act in zip(pieces, acts, strict=True):
        yield Segment(tuple(words[start:stop]), act, resumed=resumed)
