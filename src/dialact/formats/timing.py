"""Times: reading them, and putting speakers' words in their order."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from dialact.formats.rows import Row

_PAUSE = 0.7  # seconds of silence that end an utterance, where a file has only words
_BREATH = 0.2  # the same, on a tier of words, which is aligned more closely
_SENTENCE_END = re.compile(r"[.?!]\W{0,2}$")


class Spoken(NamedTuple):
    """A word as a recogniser gives it."""

    text: str
    speaker: str
    start: float | None
    end: float | None


def seconds(value: object, per_second: int = 1) -> float | None:
    """A time from JSON or a text field. Anything but a finite number or null is a ValueError."""
    if value is None:
        return None
    if not isinstance(value, str | int | float) or not math.isfinite(number := float(value)):
        raise ValueError(f"{value!r:.40} is not a time")
    return number / per_second


def filled(words: list[Spoken], start: float | None, end: float | None) -> Iterator[Spoken]:
    """Give each word that lacks a time the gap between its neighbours, within these bounds."""
    ends = []
    for word in reversed(words):
        ends.append(end if word.end is None else word.end)
        end = end if word.start is None else word.start
    for word, last in zip(words, reversed(ends), strict=True):
        first = start if word.start is None else word.start
        yield Spoken(word.text, word.speaker, first, last)
        start = start if word.end is None else word.end


def row_of(words: list[Spoken], conversation: str = "") -> Row:
    """One speaker's words as a row that keeps their times."""
    texts, times = [], []
    for text, _, start, end in words:
        for word in text.split():
            texts.append(word)
            times.append((start, end if start is None or end is None else max(start, end)))
    start, end = (times[0][0], times[-1][1]) if times else (None, None)
    speaker = " ".join(words[0].speaker.split())
    return Row(0, conversation, speaker, " ".join(texts), start=start, end=end, times=tuple(times))


def utterances(words: Iterable[Spoken], conversation: str = "") -> Iterator[Row]:
    """Rows from one stream of words, cut at a new speaker, a pause or the end of a sentence."""
    for _, turn in groupby(words, lambda word: word.speaker):
        run: list[Spoken] = []
        for word in turn:
            if run and _breaks(run[-1].text, run[-1].end, word.start, _PAUSE):
                yield row_of(run, conversation)
                run = []
            run.append(word)
        yield row_of(run, conversation)


def by_time(rows: Iterable[Row]) -> list[Row]:
    """Merge speakers by start time. Rows of single words stay together until their speaker stops.

    A row without a time stays behind the one before it.
    """
    keyed = []
    latest: dict[tuple[str, str], tuple[Row, float]] = {}
    key = 0.0
    for row in rows:
        previous, run = latest.get((row.conversation, row.speaker), (None, 0.0))
        if (
            previous
            and " " not in previous.text + row.text
            and not _breaks(previous.text, previous.end, row.start, _BREATH)
        ):
            key = run
        elif row.start is not None:
            key = row.start
        latest[row.conversation, row.speaker] = row, key
        keyed.append((key, row))
    order = {name: i for i, name in enumerate(dict.fromkeys(row.conversation for _, row in keyed))}
    return [
        row for _, row in sorted(keyed, key=lambda pair: (order[pair[1].conversation], pair[0]))
    ]


def _breaks(text: str, end: float | None, start: float | None, pause: float) -> bool:
    paused = start is not None and end is not None and abs(start - end) > pause
    return paused or _SENTENCE_END.search(text[-4:]) is not None
