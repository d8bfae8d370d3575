"""Runs of words that a model reads as one: in scripts without spaces, and before a lone mark."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from dialact.core.conversation import Conversation, Segment
from dialact.core.words import Word, gaps, has_unspaced

# Given words that have spaces only before lone marks, it says how many of the first are one unit.
FirstUnit = Callable[[Sequence[Word]], int]

LONE_MARK = re.compile(r"(?<!\S)[.,;:?!]+(?!\S)")  # as in French, and in tokenised text

_LONGEST = 500  # words


def in_units(conversation: Conversation, first_unit: FirstUnit) -> Conversation:
    """The conversation itself, if each of its words is a unit."""
    if not _may_join(conversation.words):
        return conversation
    rows = (replace(row, words=tuple(units(row.words, first_unit))) for row in conversation)
    return replace(conversation, segments=tuple(rows))


def units(words: Sequence[Word], first_unit: FirstUnit) -> Iterator[Word]:
    if not _may_join(words):
        yield from words
        return
    places = enumerate(gaps(words), 1)
    spaces = (at for at, gap in places if gap and not LONE_MARK.match(words[at].text))
    for start, stop in pairwise([0, *spaces, len(words)]):
        while start < stop:
            run = words[start : min(stop, start + _LONGEST)]
            first, *rest = own = run[: first_unit(run)]
            text = "".join(word.text for word in own)
            yield replace(first, text=text, end=rest[-1].end) if rest else first
            start += len(own)


def _may_join(words: Sequence[Word]) -> bool:
    text = " ".join([word.text for word in words])
    return has_unspaced(text) or LONE_MARK.search(text) is not None


def in_words(segments: Iterable[Segment], words: Iterator[Word]) -> Iterator[Segment]:
    """Segments of units, with the words that those were made of."""
    for segment in segments:
        own, left = [], sum(len(unit.text) for unit in segment.words)
        while left > 0:
            own.append(next(words))
            left -= len(own[-1].text)
        yield replace(segment, words=tuple(own))
