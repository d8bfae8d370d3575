"""Words, and the one place where speech is split into them and joined again."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, repeat

# Names the rules below in a model's manifest, since a model depends on what a word is.
WORD_RULES = "spaces"


@dataclass(frozen=True, slots=True)
class Word:
    """Anything between white space, spelled as in the input. Times are seconds.

    >>> turn = {"speaker": "A", "text": "Hi Bo", "start": 1.0, "end": 2.0}
    >>> word = dialact.Conversation.from_turns([turn]).words[0]
    >>> word.text, word.start, word.end, word.start_estimated, word.end_estimated
    ('Hi', 1.0, 1.5, False, True)
    """

    text: str
    speaker: str = ""
    start: float | None = None
    end: float | None = None
    start_estimated: bool = False
    end_estimated: bool = False

    @property
    def estimated(self) -> bool:
        """Whether dialact worked out one of its times, rather than read it."""
        return self.start_estimated or self.end_estimated


def split_text(text: str) -> list[str]:
    return text.split()


def join_texts(texts: Iterable[str]) -> str:
    """Words, or longer pieces of speech, as one text."""
    return " ".join(texts)


def text_of(words: Iterable[Word]) -> str:
    return join_texts([word.text for word in words])


def count_words(text: str) -> int:
    return len(split_text(text))


def squeezed(text: str) -> str:
    """With one space for each run of white space, and none at the ends."""
    return " ".join(text.split())


def split_words(
    text: str, speaker: str, start: float | None = None, end: float | None = None
) -> tuple[Word, ...]:
    """Split a row into words, sharing its time span among them by their length."""
    texts = list(map(sys.intern, split_text(text)))
    if not texts:
        return ()
    timed = start is not None and end is not None
    inner: list[float | None] = [None] * (len(texts) - 1)
    if start is not None and end is not None:
        *offsets, total = accumulate([len(word) + 1 for word in texts])
        times = [round(start + (end - start) * offset / total, 3) for offset in offsets]
        inner = [time if start <= time <= end else min(max(time, start), end) for time in times]
    guessed = [timed] * len(inner)
    columns = [start, *inner], [*inner, end], [False, *guessed], [*guessed, False]
    return tuple(map(Word, texts, repeat(speaker), *columns))
