"""Times: reading them, and putting speakers' words in their order."""

import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime, time
from typing import Any

from dialact.core.words import (
    SENTENCE_ENDS,
    Word,
    count_words,
    split_text,
    squeezed,
    text_of,
    words_in,
)
from dialact.formats.rows import Row

_PAUSE = 0.7  # seconds of silence that end an utterance, where a file has only words
_BREATH = 0.2  # the same, on a tier of words, which is aligned more closely


class Calendar:
    """Turns dates with times into seconds since the midnight before each conversation began."""

    _DATED = re.compile(r"\d{4}-\d\d-\d\d[ T]\d\d:\d\d")
    _EXCEL_EPOCH = datetime(1899, 12, 31)  # a long time without a date is a day soon after it

    def __init__(self) -> None:
        self._midnights: dict[str, datetime] = {}

    def seconds(self, conversation: str, value: object) -> float | None:
        """None unless the value is a date and a time, in the order that has only one meaning."""
        if not isinstance(value, str) or not self._DATED.match(value):
            return None
        try:
            moment = datetime.fromisoformat(value.removesuffix(" UTC"))
        except ValueError:
            return None
        midnight = datetime.combine(moment, time(), moment.tzinfo)
        midnight = self._midnights.setdefault(conversation, midnight)
        if moment.year <= 1900:
            midnight = min(self._EXCEL_EPOCH, datetime.combine(moment, time()))
        if (moment.tzinfo is None) != (midnight.tzinfo is None):
            moment = moment.replace(tzinfo=midnight.tzinfo)
        return round((moment - midnight).total_seconds(), 6)


def clock(text: str) -> float:
    """The seconds of `1:02:03.5`, `2:03,5` or `3.5`."""
    total = 0.0
    for part in text.replace(",", ".").split(":"):
        total = total * 60 + float(part)
    return round(total, 6)


def seconds(value: Any, per_second: int = 1) -> float | None:
    """A time from JSON or a text field. It must be a finite number or null."""
    if value is None:
        return None
    if (number := float(value)) - number:  # infinite, or not a number
        raise ValueError(f"{value!r:.40} is not a time")
    return number / per_second


def filled(words: list[Word], start: float | None, end: float | None) -> Iterator[Word]:
    """Give each word that lacks a time the gap between its neighbours, within these bounds."""
    ends = []
    for word in reversed(words):
        ends.append(end if word.end is None else word.end)
        end = end if word.start is None else word.start
    for word, last in zip(words, reversed(ends), strict=True):
        first = start if word.start is None else word.start
        if word.start is None or word.end is None:
            guessed = (
                word.start is None and first is not None,
                word.end is None and last is not None,
            )
            yield Word(word.text, word.speaker, first, last, *guessed, word.spaced)
        else:
            yield word
        start = start if word.end is None else word.end


def row_of(words: Sequence[Word], conversation: str = "") -> Row:
    """One speaker's words as a row that keeps them."""
    speaker, texts = squeezed(words[0].speaker), [word.text for word in words]
    if split_text(text := text_of(words)) != texts:
        words = [own for entry in words for own in words_in(entry)]
        text = text_of(words)
    row = Row(0, conversation, speaker, text)
    return row.with_words(words) if words else row


def utterances(
    words: Iterable[Word], conversation: str = "", pause: float = _PAUSE
) -> Iterator[Row]:
    """Rows from one stream of words, cut at a new speaker, a pause or the end of a sentence."""
    run: list[Word] = []
    for word in words:
        if run and (
            (last := run[-1]).speaker != word.speaker
            or _breaks(last.text, last.end, word.start, pause)
        ):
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
            and max(count_words(previous.text), count_words(row.text)) < 2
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
    return not text.isalnum() and text.rstrip("\"')\u201d\u300d").endswith(SENTENCE_ENDS)
