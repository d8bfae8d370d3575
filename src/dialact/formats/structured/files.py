"""JSON and JSON Lines: tells segment records, chats and recognisers' output apart."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import chain, islice
from typing import Any, NamedTuple

from dialact.core.errors import DialactError
from dialact.core.extra import Extra, as_text
from dialact.formats import jsonl, limits
from dialact.formats.rows import Row, RowError, other_keys, parse_row
from dialact.formats.source import Document, Source
from dialact.formats.structured import paths, recognisers
from dialact.formats.structured.messages import (
    is_empty_chat,
    is_machine,
    is_message,
    message_row,
    messages_of,
)
from dialact.formats.structured.records import field_keys, has, is_ours, record_row
from dialact.formats.structured.shape import EACH
from dialact.formats.structured.shapes import SHAPES

_WHOLE_LINE_THEN_MORE = re.compile(r"\s*[{\[].*[}\]][^\S\n]*\n\s*\ufeff?[{\[]")
_LISTS_OF_TURNS = ("turns", "utterances", "messages", "transcript", "dialogue", "dialog")
_WRITERS = (
    "role",
    "author",
    "author_name",
    "sender",
    "sender_name",
    "user",
    "user_name",
    "username",
)
_MARKS = "checked", "checked_sample"
_PEEKED = 20  # lines
_OF_EACH = [shape for shape in SHAPES if shape.items == EACH]


class _Found(NamedTuple):
    layout: str
    rows: list[Row]
    chat: bool = False
    whole: bool = True  # a conversation, rather than one turn of it


def read(source: Source) -> Document:
    """`--column` is given for all inputs at once, so a file without its paths is read as usual."""
    columns, missed = source.options.columns, ""
    if any(columns.values()) and not is_ours(_first(source)):
        try:
            return paths.read(_whole(source), source)
        except paths.NoSuchPath as error:
            missed = str(error)  # the error itself would keep the whole value alive
            source.aside.clear()
    try:
        document = _known(source)
    except DialactError:
        if missed:
            raise DialactError(missed) from None
        if not columns:
            raise
        return paths.read(_whole(source), source)
    if missed:
        source.doubts.append(f"it was read as {document.layout}, as {missed.split('. ')[0]}.")
    return document


def _is_lines(source: Source) -> bool:
    return source.is_our_lines or _WHOLE_LINE_THEN_MORE.match(source.text) is not None


def _lines(source: Source) -> Iterator[tuple[int, Any]]:
    return jsonl.values(source.each_line())


def _whole(source: Source) -> Any:
    if not _is_lines(source):
        return jsonl.parse(source.text)
    limits.VALUES.check(jsonl.count_values(source.text))
    return [value for _, value in _lines(source)]


def _first(source: Source) -> Any:
    value = next(_lines(source))[1] if _is_lines(source) else jsonl.parse(source.text)
    return value[0] if isinstance(value, list) and value else value


def _known(source: Source) -> Document:
    values: Iterator[tuple[int, Any]]
    if several := _is_lines(source):
        values = jsonl.standing(_lines(source))
        top = list(islice(values, _PEEKED))
        values = chain(top, values)
        if _shape_of([value for _, value in top]):  # each line is one message of a stream
            values, several = iter([(0, _whole(source))]), False
    else:
        value = jsonl.parse(source.text)
        several = isinstance(value, list) and bool(value) and _is_conversation(value[0])
        several = several and not _is_exported(value)
        values = ((0, item) for item in value) if several else iter([(1, value)])
    rows: list[Row] = []
    layouts: dict[str, bool] = {}
    kept = 0
    for count, (line, value) in enumerate(values, 1):
        if several and is_empty_chat(value) and not has(value, "text"):
            continue
        found = _read_value(line, value, source, several)
        layouts[found.layout] = layouts.get(found.layout, False) or found.chat
        own = found.rows
        if found.whole and (several or found.chat):
            own = _as_one(own, value, f"{source.name.stem}-{count}" * several, found.chat)
        rows += own
        limits.ROWS.check(len(rows))
        limits.VALUES.check(kept := kept + sum(map(_values_kept, own)))
    return Document(rows, rows_bind=any(layouts.values()), layout=", ".join(layouts))


def _lean(row: Row) -> Row:
    marks = {key: row.extra[key] for key in _MARKS if key in row.extra}
    shared = all(type(mark) is bool for mark in marks.values())
    extra = _shared(tuple(marks.items())) if shared else Extra(marks)
    return row._replace(start=None, end=None, extra=extra)


@cache
def _shared(marks: tuple[tuple[str, bool], ...]) -> Extra:
    return Extra(marks)


def _read_value(line: int, value: Any, source: Source, several: bool) -> _Found:
    if isinstance(value, dict) and "speaker" in value and "text" in value:
        row = record_row(line, value, times=not source.lean)
        return _Found("Segment records", [_lean(row) if source.lean else row], whole=False)
    if is_message(value):
        return _Found("Chat messages", [message_row(line, value, source)], True, whole=False)
    if (messages := messages_of(value)) is not None and not _is_exported(value):
        layout = "Chat messages" if "role" in messages[0] else "ShareGPT"
        return _Found(layout, [message_row(line, own, source) for own in messages], True)
    if shape := _shape_of(value):
        with recognisers.unedited(shape.name):
            return _Found(shape.name, shape.read(value, source), shape.chat)
    is_turn = has(value, "speaker", "text") or (several and has(value, "start", "text"))
    if not is_turn and (heard := recognisers.read(value)):
        return _Found(*heard)
    return _records(line, value, source, is_turn)


def _shape_of(value: Any) -> Any:
    first = value[0] if isinstance(value, list) and value else value
    if isinstance(first, dict) and ("speaker" in first or is_message(first)):
        return None
    return next((shape for shape in SHAPES if shape.fits(value)), None)


def _is_exported(value: Any) -> bool:
    """Whether a shape reads all of its conversations, and names them."""
    return any(shape.fits(value) for shape in _OF_EACH)


def _is_conversation(value: Any) -> bool:
    if messages_of(value) is not None or (is_empty_chat(value) and not has(value, "text")):
        return True
    if not isinstance(value, dict) or has(value, "speaker", "text") or has(value, "start", "text"):
        return False
    return bool(_shape_of(value) or _turns_in(value) or "segments" in value)


def _turns_in(value: Any) -> list[Any] | None:
    lists = (value.get(key) for key in _LISTS_OF_TURNS) if isinstance(value, dict) else [value]
    return next((found for found in lists if isinstance(found, list)), None)


def _records(line: int, value: Any, source: Source, is_turn: bool) -> _Found:
    turns = None if is_turn else _turns_in(value)
    first = turns[0] if turns else value
    if turns != [] and isinstance(first, dict) and not (has(first, "text") or "speaker" in first):
        raise RowError(
            line,
            'this JSON is no transcript that dialact knows. Give records with "speaker" and '
            f'"text", or say where they are with --column FIELD=PATH. {paths.suggestion(value)}',
        )
    rows = []
    for record in [value] if turns is None else turns:
        row = record_row(line * (turns is None), record, not has(record, "start"))
        if is_machine(row.speaker) and "speaker" not in record:
            source.set_aside(row.line, "tool or attachment", row.text)
        else:
            rows.append(row)
    chat = isinstance(first, dict) and field_keys(first).get("speaker", "").lower() in _WRITERS
    return _Found("Segment records", rows, chat and not has(first, "start"), turns is not None)


def _as_one(rows: list[Row], value: Any, name: str, chat: bool) -> list[Row]:
    """Give the rows their conversation's name and, in a chat, its other plain keys."""
    shared: Any = {}
    if isinstance(value, dict):
        plain = {key: own for key, own in value.items() if not isinstance(own, list | dict)}
        key = field_keys(plain).get("conversation", "conversation")
        if name and not chat:
            name = parse_row(0, {"conversation": plain.get(key)}).conversation or name
        shared = other_keys(plain, ()) if chat and name else {}
    return [
        row._replace(
            conversation=row.conversation or name,
            extra=Extra({**shared, **row.extra}) if shared else row.extra,
        )
        for row in rows
    ]


def _values_kept(row: Row) -> int:
    if not row.extra:
        return len(row.timed)
    nested = (value for value in row.extra.values() if isinstance(value, list | dict))
    return len(row.timed) + len(row.extra) + sum(jsonl.count_values(as_text(v)) for v in nested)
