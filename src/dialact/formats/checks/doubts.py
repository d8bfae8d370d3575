"""Signs that a file could be read, but perhaps not as its author meant."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from dialact.formats.checks.language import foreign_language
from dialact.formats.rows import Row
from dialact.formats.text.names import is_label, is_sound

_FEWEST_TO_JUDGE = 8
_CROWD = 100  # speakers in one conversation
_SAMPLE, _LONGEST_SAMPLE = 200, 20_000  # rows, and characters

_NAME = r"[A-Z][\w'.-]{0,20}(?: [A-Z\d][\w'.-]{0,20}){0,2}"
_MARKER = re.compile(
    rf"(?:^|(?<=[.?!] ))[\d\s:.,/\[\]()-]{{0,30}}+"
    rf"(?:({_NAME})(?::|\t| [-\u2013\u2014|>] )|[\[(<]({_NAME})[\])>])",
    re.MULTILINE,
)
_ANSWER = re.compile(r"\?\s+(?:Yes|Yeah|Yep|No|Nope|Sure|Uh-huh|Mm-hmm)[,.!]")


def doubts(rows: Sequence[Row]) -> Iterator[str]:
    step = max(1, len(rows) // _SAMPLE)
    spread = "\n".join(
        row.text[: _LONGEST_SAMPLE // min(len(rows), _SAMPLE)] for row in rows[::step]
    )
    if language := foreign_language(spread):
        yield (
            f"the text seems to be in {language}, not English. The bundled models know only "
            "English, so their acts will be unreliable."
        )
    yield from _of_speakers(rows)
    if len(rows) >= _FEWEST_TO_JUDGE and all(row.text.isdigit() for row in rows):
        yield "every text is a number. Name the column of words with --column text=NAME."


def _of_speakers(rows: Sequence[Row]) -> Iterator[str]:
    voices = dict.fromkeys((row.conversation, row.speaker) for row in rows)
    speakers = dict.fromkeys(speaker for _, speaker in voices)
    crowd = max(Counter(conversation for conversation, _ in voices).values())
    if len(speakers) == 1:
        yield from _of_one_speaker(rows)
    elif crowd >= _CROWD:
        yield (
            f"one conversation has {crowd:,} speakers, such as {list(speakers)[-1]!r:.50}. If they "
            "are not people, or are several conversations', see dialact inspect and --column."
        )
    elif len(speakers) == len(rows) >= _FEWEST_TO_JUDGE:
        yield f"no speaker speaks twice. Is {rows[1].speaker!r:.50} really a speaker?"


def _of_one_speaker(rows: Sequence[Row]) -> Iterator[str]:
    text = "\n".join(row.text[:_LONGEST_SAMPLE] for row in rows[:_SAMPLE])[:_LONGEST_SAMPLE]
    marked = (plain or bracketed for plain, bracketed in _MARKER.findall(text))
    names = Counter(name for name in marked if not is_label(name) and not is_sound(name))
    words = len(text.split())
    if len(names) > 1 and (words < 30 * names.total() or names.most_common(2)[1][1] > 1):
        (first, _), (second, _) = names.most_common(2)
        yield (
            f"it was read as one speaker's, but {first!r} and {second!r} in the text look like "
            'several speakers. Start each turn on a new line with "Name: ".'
        )
    elif not rows[0].speaker and len(_ANSWER.findall(text)) >= max(2, words / 300):
        yield (
            "it names no speakers, but its questions and answers look like several speakers'. "
            "Acts are more reliable if you export it with speakers."
        )
