"""The limit on the memory that reading an input may take, and what each thing in it costs."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from itertools import islice
from typing import NamedTuple, TypeVar

from dialact.core.errors import DialactError
from dialact.core.words import count_words

Thing = TypeVar("Thing")

MEMORY = 10**9  # bytes
LARGE_FILES = "DIALACT_LARGE_FILES"  # the variable with which a user lifts it

_CHUNK = 2**20  # characters
_LIFTED = ContextVar("lifted", default=False)


@contextmanager
def lifted(wanted: bool) -> Iterator[None]:
    """Read with no limit but a larger one on the file's size."""
    token = _LIFTED.set(wanted)
    try:
        yield
    finally:
        _LIFTED.reset(token)


def are_lifted() -> bool:
    return _LIFTED.get()


class Cost(NamedTuple):
    size: float  # bytes for each, at the worst moment of any reader
    things: str

    @property
    def most(self) -> int:
        return round(MEMORY / self.size)

    def check(self, count: int) -> None:
        if count > self.most and not _LIFTED.get():
            raise DialactError(
                f"it has more than {self.most:,} {self.things}, so reading it would pass the "
                f"limit of {MEMORY / 1e9:g} GB of memory. Split it."
            )

    def listed(self, things: Iterable[Thing]) -> list[Thing]:
        found = list(islice(things, None if _LIFTED.get() else self.most + 1))
        self.check(len(found))
        return found

    def check_words(self, text: str) -> None:
        """Count piece by piece, since the list of all the words is what would not fit."""
        if len(text) > 2 * self.most:
            chunks = (text[at : at + _CHUNK] for at in range(0, len(text), _CHUNK))
            self.check(sum(count_words(chunk) for chunk in chunks))


ROWS = Cost(2500, "turns, cues or rows")
LINES = Cost(1000, "lines or intervals")
VALUES = Cost(250, "cells, JSON values or XML marks")  # an XML tag or attribute counts twice
WORDS = Cost(125, "words")
WORDS_TOGETHER = Cost(2000 / 3, "words in one conversation")
# One curly quote makes Python store a whole text in two bytes a character, and one emoji in four.
DECODED = Cost(100 / 21, "bytes once decoded and split")


def check_xml(xml: bytes) -> None:
    VALUES.check(2 * (xml.count(b"<") + xml.count(b"=")))
