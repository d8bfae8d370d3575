"""Words, and whether their times were given or estimated."""

import sys
from itertools import accumulate, repeat
from typing import NamedTuple


class Word(NamedTuple):
    """Anything between white space, spelled as in the input. Times are seconds.

    >>> turn = {"speaker": "A", "text": "Hi Bo", "start": 1.0, "end": 2.0}
    >>> word = dialact.Conversation.from_turns([turn]).words[0]
    >>> word, word.estimated
    (Word(text='Hi', speaker='A', start=1.0, end=1.5), True)
    """

    text: str
    speaker: str = ""
    start: float | None = None
    end: float | None = None

    @property
    def start_estimated(self) -> bool:
        return self.start is not None and isinstance(self, _EstimatedStart)

    @property
    def end_estimated(self) -> bool:
        return self.end is not None and isinstance(self, _EstimatedEnd)

    @property
    def estimated(self) -> bool:
        """Whether dialact worked out one of its times, rather than read it."""
        return self.start_estimated or self.end_estimated

    def __repr__(self) -> str:
        return "Word(text={!r}, speaker={!r}, start={!r}, end={!r})".format(*self)


# The class says it, so that a word still unpacks to four values and takes no more memory.
class _EstimatedStart(Word):
    __slots__ = ()


class _EstimatedEnd(Word):
    __slots__ = ()


class _Estimated(_EstimatedStart, _EstimatedEnd):  # type: ignore[misc]
    __slots__ = ()


_KINDS = (Word, _EstimatedEnd), (_EstimatedStart, _Estimated)


def estimate(word: Word, start: bool, end: bool) -> Word:
    """The word, with these of its times marked as estimates too."""
    return _KINDS[start or word.start_estimated][end or word.end_estimated](*word)


def split_words(
    text: str, speaker: str, start: float | None = None, end: float | None = None
) -> tuple[Word, ...]:
    """Split a row into words, sharing its time span among them by their length."""
    texts = list(map(sys.intern, text.split()))
    if not texts:
        return ()
    if start is None or end is None or len(texts) == 1:
        unknown = [None] * (len(texts) - 1)
        fields = zip(texts, repeat(speaker), [start, *unknown], [*unknown, end])
        return tuple(map(tuple.__new__, repeat(Word), fields))
    *offsets, total = accumulate([len(word) + 1 for word in texts])
    times = [round(start + (end - start) * offset / total, 3) for offset in offsets]
    inner = [time if start <= time <= end else min(max(time, start), end) for time in times]
    kinds = [_EstimatedEnd, *[_Estimated] * (len(texts) - 2), _EstimatedStart]
    timed = zip(texts, repeat(speaker), [start, *inner], [*inner, end])
    return tuple(map(tuple.__new__, kinds, timed))
