"""One JSON object as one row: a segment record, or a turn with keys of the usual names."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from dialact.core.record import FIELDS, LETTERS
from dialact.core.words import Word, split_text
from dialact.formats import limits
from dialact.formats.rows import Row, RowError, in_seconds, is_time, other_keys, parse_row
from dialact.formats.stated import unfitting, with_stated, with_times
from dialact.formats.structured.spelling import spell_as
from dialact.formats.tables.names import USUAL, is_in_milliseconds, names_of
from dialact.formats.timing import filled, row_of, seconds

_BY_OTHER_NAMES = ("conversation", "speaker", "text", "start", "end")
_ESTIMATES = "start_estimated", "end_estimated"
_OF_LIVE_OUTPUT = "first_word", "final"
_WRITTEN_BY_US = {"speaker", "text", "act", "act_name", "confidence", "resumed"}


@lru_cache(maxsize=256)
def other_names(keys: tuple[str, ...]) -> dict[str, str]:
    """For each field that lacks its own key, the key of a usual name that holds it."""
    names = dict(zip(names_of(keys), keys, strict=True))
    return {
        field: found[0]
        for field in _BY_OTHER_NAMES
        if field not in keys and (found := [names[n] for n in USUAL[field] if n in names])
    }


def field_keys(record: Mapping[str, Any]) -> dict[str, str]:
    """As `other_names`, but only where the value is of the field's kind."""
    return {
        field: key
        for field, key in other_names(tuple(record)).items()
        if isinstance(record[key], int | float | None)
        or (
            isinstance(record[key], str) and (field not in ("start", "end") or is_time(record[key]))
        )
    }


def has(record: object, *fields: str) -> bool:
    return isinstance(record, dict) and all(f in record or f in field_keys(record) for f in fields)


def is_ours(record: object) -> bool:
    return isinstance(record, dict) and record.keys() >= _WRITTEN_BY_US


def record_row(number: int, record: object, speaker_needed: bool = True, times: bool = True) -> Row:
    """Without `times`, the words' own are not read."""
    if not isinstance(record, dict):
        raise RowError(number, 'each record must be one object with "speaker" and "text"')
    keys = field_keys(record)
    fields = record | {field: record[key] for field, key in keys.items()} if keys else record
    for key in ("speaker", "text")[not speaker_needed :]:
        if key not in fields:
            raise RowError(
                number,
                f'no "{key}" field; each record needs "speaker" and "text". Name another key '
                f"with --column {key}=NAME.",
            )
    used = {*used_keys(record), *keys.values()}
    if "timestamp" in record and "start" not in fields and _is_span(span := record["timestamp"]):
        fields = fields | {"start": span[0], "end": span[1]}  # as Hugging Face's pipelines give it
        used.add("timestamp")
    row = parse_row(number, fields)
    if scaled := [f for f in ("start", "end") if is_in_milliseconds(keys.get(f, "").lower())]:
        row = in_seconds(row, scaled)
    if not times:
        used |= {"words", "times", *_ESTIMATES} if is_ours(record) else set()
    elif ("words" in record or "times" in record) and (found := _with_word_times(row, record)):
        listed = isinstance(record.get("words"), list)
        row, used = found, used | ({"words", *_ESTIMATES} if listed else {"times"})
    return row if used.issuperset(record) else with_stated(row, other_keys(record, used), times)


def _is_span(value: object) -> bool:
    match value:
        case [int() | float() as start, int() | float() as end]:
            return 0 <= start <= end
        case [int() | float() as start, None]:
            return start >= 0
    return False


def used_keys(record: Mapping[str, object]) -> set[str]:
    """The keys that are dialact's own, and so are not among a record's other keys."""
    used = {*FIELDS} if "conversation" in record else {*FIELDS, "conversation_id"}
    return used.union(_OF_LIVE_OUTPUT) if "first_word" in record else used


def _with_word_times(row: Row, record: Mapping[str, Any]) -> Row | None:
    """None if `words` or `times` holds something else. Times that no longer fit are left out."""
    if not isinstance(listed := record.get("words"), list):
        return with_times(row, record.get("times"))
    limits.WORDS_TOGETHER.check_words(row.text)
    try:
        pieces = [_word(word, row.speaker) for word in listed]
    except (LookupError, TypeError, AttributeError, ValueError, OverflowError):
        return None
    if pieces and split_text(row.text) == [p.text for p in pieces] and _ESTIMATES[0] in record:
        guesses = [[bool(word.get("estimated"))] * 2 for word in listed]
        guesses[0][0], guesses[-1][1] = (bool(record.get(key)) for key in _ESTIMATES)
        letters = "".join(LETTERS[start, end] for start, end in guesses)
        return row.with_words(pieces)._replace(estimates=letters)
    words = spell_as(row.text, pieces) if row.text else []
    if all(word.start is None for word in words):
        return unfitting(row) if any(piece.start is not None for piece in pieces) else row
    return row.with_words(row_of(list(filled(words, row.start, row.end))).timed)


def _word(word: Any, speaker: str) -> Word:
    text = word.get("punctuated_word") or (word["word"] if "word" in word else word["text"])
    return Word(text.strip(), speaker, seconds(word.get("start")), seconds(word.get("end")))
