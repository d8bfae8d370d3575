"""The fields of the segment record, and how it spells its words' times."""

from collections.abc import Mapping, Sequence
from typing import Any

from dialact.core.words import Word, split_words

FIELDS = (
    "conversation",
    "speaker",
    "text",
    "act",
    "act_name",
    "confidence",
    "start",
    "end",
    "resumed",
    "act_group",
)
# These come last, and only in the records of which they are known.
KNOWN = "tagset", "tagged_with", "ends_message", "word_times", "word_estimates"
# A letter for each word: is neither of its times an estimate, the start, the end, or both?
ESTIMATES = {"n": (False, False), "s": (True, False), "e": (False, True), "b": (True, True)}

LETTERS = {sides: letter for letter, sides in ESTIMATES.items()}


def word_times(words: Sequence[Word], record: Mapping[str, Any], listed: bool) -> dict[str, object]:
    """What the record's own start and end do not tell. If `listed`, it has the times already."""
    if all(word.start is None and word.end is None for word in words):
        return {}
    if words == split_words(record["text"], record["speaker"], record["start"], record["end"]):
        return {}
    fields: dict[str, object] = {} if listed else {"word_times": [[w.start, w.end] for w in words]}
    letters = "".join(LETTERS[word.start_estimated, word.end_estimated] for word in words)
    return fields | {"word_estimates": letters} if letters.strip("n") else fields


def listed_words(words: Sequence[Word]) -> dict[str, object]:
    return {
        "start_estimated": words[0].start_estimated,
        "end_estimated": words[-1].end_estimated,
        "words": [
            {"text": word.text, "start": word.start, "end": word.end, "estimated": word.estimated}
            for word in words
        ],
    }
