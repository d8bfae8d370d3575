"""People's labels, from a file or a workspace. What nobody has checked is only context."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from dialact.core.conversation import Conversation, Segment
from dialact.core.errors import DialactError, warn
from dialact.core.extra import is_true
from dialact.formats.rows import RowError, typed
from dialact.formats.source import Options
from dialact.formats.transcript import (
    Transcript,
    check_labelled,
    has_acts,
    in_file,
    open_transcript,
)
from dialact.metrics.counts import UNCHECKED
from dialact.review.results import Results
from dialact.review.schema import workspace_at
from dialact.review.store import Store


def is_checked(segment: Segment, field: str = "checked") -> bool:
    return is_true(segment.extra.get(field))


def _truth(value: object) -> object:
    return typed("checked", str(value or ""))


def only(conversation: Conversation, wanted: Callable[[Segment], object]) -> Conversation:
    """The conversation with the act `UNCHECKED` on all other segments."""
    segments = (
        s if wanted(s) else Segment(s.words, UNCHECKED, resumed=s.resumed) for s in conversation
    )
    return replace(conversation, segments=tuple(segments))


def has_labels(conversations: Iterable[Conversation]) -> bool:
    return any(s.act != UNCHECKED for conversation in conversations for s in conversation)


def says_what_is_checked(transcript: Transcript) -> bool:
    return any("checked" in row.extra for row in transcript.rows)


def read_labels(
    path: Path | str, reading: Options | None, partly: bool = False
) -> list[Conversation]:
    """A workspace's or a file's checked acts, or all the acts of a file that does not say.

    There, every word needs an act unless it may be `partly` labelled.
    """
    if file := workspace_at(Path(path)):
        with Store(file) as store, store.snapshot() as snapshot:
            results = Results(snapshot)
            for doubt in results.doubts():
                warn(doubt)
            return [only(conversation, is_checked) for conversation in results]
    transcript = open_transcript(path, reading)
    if says_what_is_checked(transcript):
        _check_marks(transcript)
        return [only(conversation, is_checked) for conversation in transcript]
    if partly and has_acts(transcript.rows):
        return [only(conversation, lambda segment: segment.act) for conversation in transcript]
    check_labelled(transcript)
    return list(transcript)


def read_checked(path: str, reading: Options | None, field: str) -> list[Conversation]:
    """Only the segments in which this field is true are labels, and there must be some."""
    found = [only(c, lambda s: is_checked(s, field)) for c in read_labels(path, reading)]
    if not has_labels(found):
        raise DialactError(
            f'{path} has no record with "{field}": true. Check some with `dialact review`'
            + (" in random order." if field == "checked_sample" else ".")
        )
    return found


def _check_marks(transcript: Transcript) -> None:
    with in_file(transcript.name):
        for row in transcript.rows:
            if not isinstance(_truth(value := row.extra.get("checked")), bool):
                raise RowError(
                    row.line,
                    f'"checked" is {value!r:.40}, but must be true or false. If it does not say '
                    "whether a person checked the act, rename it.",
                )
    checked = [row for row in transcript.rows if _truth(row.extra.get("checked"))]
    check_labelled(replace(transcript, rows=checked))
