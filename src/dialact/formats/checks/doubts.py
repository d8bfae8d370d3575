"""Signs that a file could be read, but perhaps not as its author meant."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from dialact.core.words import count_words
from dialact.formats.rows import Row

_CROWD = 100  # speakers in one conversation
_SAMPLE, _LONGEST_SAMPLE = 200, 20_000  # rows, and characters

_ANSWER = re.compile(r"\?\s+(?:Yes|Yeah|Yep|No|Nope|Sure|Uh-huh|Mm-hmm)[,.!]")


def doubts(rows: Sequence[Row]) -> Iterator[str]:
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


def _of_one_speaker(rows: Sequence[Row]) -> Iterator[str]:
    text = "\n".join(row.text[:_LONGEST_SAMPLE] for row in rows[:_SAMPLE])[:_LONGEST_SAMPLE]
    if not rows[0].speaker and len(_ANSWER.findall(text)) >= max(2, count_words(text) / 300):
        yield (
            "it names no speakers, but its questions and answers look like several speakers'. "
            "Acts are more reliable if you export it with speakers."
        )
