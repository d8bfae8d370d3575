"""Tells by their times whether files with one speaker each are sides of one conversation."""

from collections.abc import Sequence
from itertools import pairwise

from dialact.core.errors import DialactError
from dialact.formats.rows import Row
from dialact.formats.transcript import Transcript

_JOIN = "Give --pair to join the files whose names differ only in the speaker, or --merge for all"
_MOST_OVERLAP = 0.5  # of the speech of the one who says less


def is_one_side(transcript: Transcript) -> bool:
    rows = transcript.rows
    timed = all(row.start is not None for row in rows)
    return timed and len({(row.conversation, row.speaker) for row in rows}) == 1


def refuse_sides(transcripts: Sequence[Transcript], remedy: str = _JOIN) -> None:
    """Tagged apart, each side would be a monologue in which nothing is answered."""
    sides = list(filter(is_one_side, transcripts))
    for at, first in enumerate(sides):
        for second in sides[at + 1 :]:
            if _take_turns(first.rows, second.rows):
                raise DialactError(
                    f"{first.name} and {second.name} have one speaker each, who take turns. "
                    f"{remedy}, or give --apart if each is a conversation of its own."
                )


def _take_turns(first: list[Row], second: list[Row]) -> bool:
    spans = sorted(
        (row.start or 0, row.end or row.start or 0, side)
        for side, rows in enumerate((first, second))
        for row in rows
    )
    changes = sum(before[2] != after[2] for before, after in pairwise(spans))
    spoken, until, overlap = [0.0, 0.0], [float("-inf")] * 2, 0.0
    for start, end, side in spans:
        spoken[side] += end - start
        overlap += max(0, min(end, until[1 - side]) - start)
        until[side] = max(until[side], end)
    if not min(spoken):  # starts alone show no overlap, so only the names can tell
        return changes > 1 and first[0].speaker != second[0].speaker
    return overlap < _MOST_OVERLAP * min(spoken)
