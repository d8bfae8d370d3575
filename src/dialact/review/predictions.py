"""Reads the second of two labellings of the same words, so that it is not the first one's copy."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError
from dialact.core.spelling import is_word, respelled
from dialact.formats.source import Options, Source
from dialact.formats.transcript import STDIN, Transcript, has_acts, parse_transcript


def reading_for(prediction: str, reference: str, reading: Options) -> Options:
    """`--column act=NAME` finds the reference's acts, and a tagged copy still has that column."""
    if not reading.columns.get("act") or STDIN in (prediction, reference):
        return reading
    usual = replace(reading, columns={k: v for k, v in reading.columns.items() if k != "act"})
    theirs, own = _read(reference, usual), _read(prediction, usual)
    if own and has_acts(own.rows) and not (theirs and _acts(own) == _acts(theirs)):
        return usual
    theirs, own = _read(reference, reading), _read(prediction, reading)
    if own and theirs and _acts(own) == _acts(theirs) and (added := _keys(own) - _keys(theirs)):
        raise DialactError(
            f"{prediction} repeats the column {reading.columns['act']!r} of {reference}. If its "
            f"own acts are in {min(added)!r:.50}, rename that column to act."
        )
    return reading


def refuse_kept(reference: Sequence[Conversation], predicted: Sequence[Conversation]) -> None:
    """Tagging keeps checked acts, which would then be scored against themselves."""
    theirs, own = (
        [(s.text, s.act) for c in side for s in c if s.checked] for side in (reference, predicted)
    )
    if own and own == theirs:
        raise DialactError(
            "it holds the reference's checked acts, not a model's. Tag it with --ignore-checked."
        )


def spelled_as(reference: Sequence[Conversation], other: list[Conversation]) -> list[Conversation]:
    """With the reference's spelling of the acts that differ from its own only in capitals."""
    theirs = {s.act for c in reference for s in c if s.act and is_word(s.act)}
    by_plain = {act.casefold(): act for act in theirs}
    own = {s.act for c in other for s in c if s.act} - theirs
    usual = {act: by_plain[act.casefold()] for act in own if act.casefold() in by_plain}
    return [respelled(conversation, usual) for conversation in other]


def _read(path: str, reading: Options) -> Transcript | None:
    try:
        return parse_transcript(Source(Path(path), reading), path)
    except DialactError:  # reading it in earnest says why
        return None


def _acts(transcript: Transcript) -> list[object]:
    return [(row.act, row.parts) for row in transcript.rows]


def _keys(transcript: Transcript) -> set[str]:
    return set(transcript.rows[0].extra)
