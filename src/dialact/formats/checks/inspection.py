"""How a transcript was read, as data: what `dialact inspect` shows."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import Any

from dialact.core.words import count_words, join_texts, squeezed
from dialact.formats.rows import Row
from dialact.formats.transcript import Transcript

FIRST_TURNS = 5
_LONGEST_TURN = 300  # characters that are shown


def inspection(transcript: Transcript) -> dict[str, Any]:
    turns: Counter[str] = Counter()
    words: Counter[str] = Counter()
    for turn in _turns(transcript):
        turns[turn[0].speaker] += 1
        words[turn[0].speaker] += sum(count_words(row.text) for row in turn)
    originals = transcript.originals
    return {
        "file": transcript.name,
        "format": ", ".join(dict.fromkeys(original.format for original in originals)),
        "layout": ", ".join(dict.fromkeys(original.layout for original in originals)),
        "conversations": list(transcript.groups),
        "turns": turns.total(),
        "words": words.total(),
        "speakers": [{"name": name, "turns": turns[name], "words": words[name]} for name in turns],
        **_span(transcript.rows),
        "columns": list(dict.fromkeys(key for row in transcript.rows for key in row.extra)),
        "first_turns": [
            {"speaker": turn[0].speaker, "text": _shortened(turn), **_span(turn)}
            for turn in islice(_turns(transcript), FIRST_TURNS)
        ],
        "set_aside": [
            {"line": line or None, "reason": reason, "text": text}
            for original in originals
            for line, reason, text in original.aside
        ],
        "warnings": [doubt for original in originals for doubt in original.doubts],
    }


def _turns(transcript: Transcript) -> Iterator[list[Row]]:
    for rows in transcript.groups.values():
        for _, turn in groupby(rows, lambda row: row.speaker):
            yield list(turn)


def _span(rows: Sequence[Row]) -> dict[str, float | None]:
    times = [time for row in rows for time in (row.start, row.end) if time is not None]
    return {"start": min(times, default=None), "end": max(times, default=None)}


def _shortened(turn: list[Row]) -> str:
    text = squeezed(join_texts(row.text[:1000] for row in turn[:_LONGEST_TURN]))
    return text if len(text) <= _LONGEST_TURN else text[:_LONGEST_TURN] + "\u2026"
