"""Describes where some program's JSON keeps who, when and what, and reads it by that."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache
from itertools import compress, repeat
from typing import Any, NamedTuple

from dialact.core.errors import DialactError
from dialact.core.words import Word, count_words, split_text
from dialact.formats import limits
from dialact.formats.rows import Row, other_keys, parse_row
from dialact.formats.source import Source
from dialact.formats.structured.spelling import is_timed, label, spell_as, timed_rows
from dialact.formats.timing import by_time, row_of, seconds, utterances

EACH = "."  # as a shape's items: each object of the file, be it alone, in a list or on a line

_STEP = re.compile(r"\[(-?\d+)\]|([^.\[\]]+)")
_NOBODY = ("?", "UU")  # as whisper.cpp and Speechmatics call a voice that they cannot place
_LEAST_SHARED = 0.8  # of the words of two channels that hold one mix
_JUDGED = 20  # items, to know a file by


class Fields(NamedTuple):
    """Paths such as `nBest[0].display`. Of several with `|` between, the first with a value."""

    text: str
    speaker: str = ""
    start: str = ""
    end: str = ""
    length: str = ""  # in place of `end`


class Shape(NamedTuple):
    name: str
    items: str  # the path to the list of utterances or messages; empty if that is the whole file
    sign: str  # a path, or several with `&` between, that only this shape's first items have
    fields: Fields
    per_second: int = 1
    words: str = ""  # the path from an item to its words
    word: Fields = Fields("")
    channel: str = ""
    conversation: str = ""
    numbered: str = "Speaker "  # goes before a speaker who is only a number
    # Rewrites the items where paths cannot say enough, and sets aside those that are not speech.
    prepare: Callable[[list[Any], Source], Iterable[Any]] | None = None
    punctuated: bool = False  # its text has all the punctuation that its words list
    cut: bool = False  # an item may be as long as the recording, so is cut at pauses
    chat: bool = False  # an item's other keys are kept, and no segment runs on from it

    def fits(self, value: Any) -> bool:
        return isinstance(items := self._items(value), list) and any(
            all(getter(sign)(item) is not None for sign in self.sign.split("&"))
            for item in items[:_JUDGED]
        )

    def _items(self, value: Any) -> Any:
        if self.items == EACH:
            return value if isinstance(value, list) else [value]
        return getter(self.items)(value) if self.items else value

    def read(self, value: Any, source: Source) -> list[Row]:
        items = self._items(value)
        channels: dict[str, list[Row]] = {}
        channel_of = getter(self.channel)
        for count, item in enumerate(self.prepare(items, source) if self.prepare else items):
            limits.VALUES.check(count)
            channels.setdefault(label(channel_of(item)), []).extend(self._rows(item))
        for name, rows in channels.items():
            of_turns = self.chat or self.conversation
            if not of_turns and len(rows) > 1 and all(count_words(r.text) < 2 for r in rows):
                channels[name] = list(utterances(word for row in rows for word in row.words()))
        if _alike(channels):
            fuller = max(channels, key=lambda name: sum(len(row.text) for row in channels[name]))
            for name in channels.keys() - {fuller}:
                source.set_aside(0, "copy of the other channel", f"channel {name}")
            channels = {"": channels[fuller]}
        rows = _named(channels, self.numbered)
        return by_time(rows) if len(channels) > 1 else rows

    def _rows(self, item: Any) -> Iterator[Row]:
        if not isinstance(item, dict):
            raise TypeError(f"{item!r:.30} is not an object")
        listed = getter(self.words)(item)
        text, speaker = getter(self.fields.text)(item), getter(self.fields.speaker)(item)
        words = self._words(listed, label(speaker)) if listed else []
        if words and isinstance(text, str | None):
            spelled = spell_as(text or "", words)
            if all(map(is_timed, spelled)):
                whole = not self.cut and len({word.speaker for word in spelled}) == 1
                yield from [row_of(spelled)] if whole else utterances(spelled)
                return
        [start], [end] = self._times([item], self.fields)
        if start is not None and end is not None and end < start:  # Whisper's windows do this
            end = None
        record = {"text": text, "speaker": speaker, "start": start, "end": end}
        row = parse_row(0, record | {"conversation": getter(self.conversation)(item)})
        if self.chat:
            used = {key for path in (*self.fields, self.conversation) for key in path.split("|")}
            row = row._replace(extra=other_keys(item, used))
        for timed in timed_rows(row, words):
            if len(timed.timed) > 1 == len({(word.start, word.end) for word in timed.timed}):
                yield timed._replace(timed=())  # the words had no times of their own
            elif self.cut and timed.timed:
                yield from utterances(timed.words())
            else:
                yield timed

    def _words(self, listed: list[Any], speaker: str) -> list[Word]:
        """Without spaces, and without the punctuation that has no time and so adds nothing."""
        texts = list(map(str.strip, _column(listed, self.word.text)))
        if "" in texts:
            listed, texts = list(compress(listed, texts)), list(filter(None, texts))
        voices = _column(listed, self.word.speaker)
        names = {who: speaker if who is None else label(who) for who in set(voices)}
        starts, ends = self._times(listed, self.word)
        words = list(map(Word, texts, map(names.__getitem__, voices), starts, ends))
        if None in starts and self.punctuated:
            return [w for w in words if w.start is not None or any(map(str.isalnum, w.text))]
        return words

    def _times(
        self, items: list[Any], fields: Fields
    ) -> tuple[list[float | None], list[float | None]]:
        starts = _seconds(_column(items, fields.start), self.per_second)
        ends = _seconds(_column(items, fields.length or fields.end), self.per_second)
        if fields.length:
            spans = zip(starts, ends, strict=True)
            ends = [
                None if a is None or b is None else round((a + b) * 1e7) / 1e7 for a, b in spans
            ]
        return starts, ends


@cache
def getter(paths: str) -> Callable[[Any], Any]:
    """A function that gives the value at a path, or None."""
    choices = [
        [int(index) if index else key for index, key in _STEP.findall(path)]
        for path in paths.split("|")
        if path
    ]

    def get(item: Any) -> Any:
        for steps in choices:
            value = item
            try:
                for step in steps:
                    value = value[step]
            except (LookupError, TypeError):
                continue
            if value is not None and value != [] and value != "":
                return value
        return None

    return get


def _column(items: list[Any], paths: str) -> list[Any]:
    """The value of each item. Words are many and alike, so their key is looked for only once."""
    if not paths or not items:
        return [None] * len(items)
    if "." in paths or "[" in paths:
        return list(map(getter(paths), items))
    first, last = items[0], items[-1]
    keys = [key for key in paths.split("|") if key in first or key in last]
    if len(keys) == 1:
        return list(map(dict.get, items, repeat(keys[0])))
    return list(map(getter(paths), items))


def _seconds(values: list[Any], per_second: int) -> list[float | None]:
    try:
        if isinstance(values[0], str):
            times = [float(value.removesuffix("s")) / per_second for value in values]
        else:
            times = [value / per_second for value in values]
        if math.isfinite(sum(times)):
            return [*times]
    except (LookupError, TypeError, AttributeError):  # some are missing, or of another kind
        pass
    return [_time(value, per_second) for value in values]


def _time(value: Any, per_second: int) -> float | None:
    """Google writes `1.5s`, or seconds and nanoseconds."""
    if isinstance(value, str):
        value = value.removesuffix("s")
    elif isinstance(value, dict):
        value = int(value.get("seconds", 0)) + value.get("nanos", 0) / 1e9
    return seconds(value, per_second)


def _alike(channels: dict[str, list[Row]]) -> bool:
    """Whether they are one mix, as in a stereo recording from one microphone.

    If only a part is the same, neither can be dropped, and both would count that part twice.
    """
    if len(channels) != 2:
        return False
    left, right = (
        {(row.text, round(row.start or 0)) for row in rows[:200]} for rows in channels.values()
    )
    if len(left & right) <= max(1, len(left) / 3, len(right) / 3):
        return False
    said = [
        Counter(word for row in rows for word in split_text(row.text.lower()))
        for rows in channels.values()
    ]
    if (said[0] & said[1]).total() < _LEAST_SHARED * min(own.total() for own in said):
        raise DialactError(
            "its channels say many of the same words at the same times, so one voice bleeds into "
            "the other's. Transcribe the recording mixed down, with speaker labels."
        )
    return True


def _named(channels: dict[str, list[Row]], numbered: str) -> list[Row]:
    """Name the speakers by their channels too, where their own labels do not tell them apart."""
    voices = {
        channel: {row.speaker for row in rows if row.text} for channel, rows in channels.items()
    }
    labels: Sequence[str] = [who for own in voices.values() for who in own]
    by_channel = len(channels) > 1 and (len(set(labels)) < len(labels) or not _all_known(labels))
    named: list[Row] = []
    for channel, rows in channels.items():
        side = (f"Channel {channel}" if channel.isdigit() else channel) * by_channel
        names = {}
        for who in voices[channel]:
            own = "" if who in _NOBODY else numbered * who.isdigit() + who
            names[who] = side if side and len(voices[channel]) == 1 else f"{side} {own}".strip()
        named += (
            row if names[row.speaker] == row.speaker else row._replace(speaker=names[row.speaker])
            for row in rows
            if row.text
        )
    return named


def _all_known(labels: Sequence[str]) -> bool:
    return all(who and who not in _NOBODY for who in labels)
