"""Times: reading them, and putting speakers' words in their order."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from dialact.formats.rows import Row

_PAUSE = 0.7  # seconds of silence that end an utterance, where a file has only words
_BREATH = 0.2  # the same, on a tier of words, which is aligned more closely

# A word's text, speaker, start and end. Readers of single words make plain tuples, for speed.
Heard = tuple[str, str, float | None, float | None]


class Spoken(NamedTuple):
    """`Heard`, with names."""

    text: str
    speaker: str
    start: float | None
    end: float | None


def seconds(value: Any, per_second: int = 1) -> float | None:
    """A time from JSON or a text field. It must be a finite number or null."""
    if value is None:
        return None
    if (number := float(value)) - number:  # infinite, or not a number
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
        whole = word.start is not None and word.end is not None
        yield word if whole else Spoken(word.text, word.speaker, first, last)
        start = start if word.end is None else word.end


def row_of(words: Sequence[Heard], conversation: str = "") -> Row:
    """One speaker's words as a row that keeps their times."""
    texts, speakers, starts, ends = zip(*words, strict=True)
    split = " ".join(texts).split()
    times = tuple(zip(starts, ends, strict=True))
    if tuple(split) != texts:  # an entry is empty, or holds several words
        times = tuple(span for text, span in zip(texts, times, strict=True) for _ in text.split())
    start, end = (times[0][0], times[-1][1]) if times else (None, None)
    speaker = " ".join(speakers[0].split())
    return Row(0, conversation, speaker, " ".join(split), start=start, end=end, times=times)


def utterances(words: Iterable[Heard], conversation: str = "") -> Iterator[Row]:
    """Rows from one stream of words, cut at a new speaker, a pause or the end of a sentence."""
    run: list[Heard] = []
    for word in words:
        if run:
            text, speaker, _, end = run[-1]
            if speaker != word[1] or _breaks(text, end, word[2], _PAUSE):
                yield row_of(run, conversation)
                run = []
        run.append(word)
    if run:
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
    if start != end and start is not None and end is not None and abs(start - end) > pause:
        return True
    return not text.isalnum() and text.rstrip("\"')\u201d").endswith((".", "?", "!"))
