"""Runs of words that a model reads as one, which only scripts without spaces have."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from dialact.core.conversation import Conversation, Segment
from dialact.core.words import Word, gaps, has_unspaced

# Given words that have no spaces between them, it says how many of the first are one unit.
FirstUnit = Callable[[Sequence[Word]], int]

_LONGEST = 500  # words


def in_units(conversation: Conversation, first_unit: FirstUnit) -> Conversation:
    """The conversation itself, if each of its words is a unit."""
    if not has_unspaced("".join([word.text for word in conversation.words])):
        return conversation
    rows = (replace(row, words=tuple(units(row.words, first_unit))) for row in conversation)
    return replace(conversation, segments=tuple(rows))


def units(words: Sequence[Word], first_unit: FirstUnit) -> Iterator[Word]:
    if not has_unspaced("".join([word.text for word in words])):
        yield from words
        return
    spaces = (at for at, gap in enumerate(gaps(words), 1) if gap)
    for start, stop in pairwise([0, *spaces, len(words)]):
        while start < stop:
            run = words[start : min(stop, start + _LONGEST)]
            first, *rest = own = run[: first_unit(run)]
            text = "".join(word.text for word in own)
            yield replace(first, text=text, end=rest[-1].end) if rest else first
            start += len(own)


def in_words(segments: Iterable[Segment], words: Iterator[Word]) -> Iterator[Segment]:
    """Segments of units, with the words that those were made of."""
    for segment in segments:
        own, left = [], sum(len(unit.text) for unit in segment.words)
        while left > 0:
            own.append(next(words))
            left -= len(own[-1].text)
        yield replace(segment, words=tuple(own))
