"""Any JSON, read by the paths that the user gives with `--column`.

A path is keys joined by dots. Lists are entered by themselves, `*` enters every value of an
object, `[0]` takes one item, and `[Action=utter,reply]` takes the items with those values.
"""

import re
from collections import Counter, deque
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from dialact.core.errors import DialactError
from dialact.core.extra import Extra, as_text
from dialact.formats import limits
from dialact.formats.labels import with_label
from dialact.formats.rows import Row, in_seconds, kept_name, parse_row
from dialact.formats.source import Document, Source
from dialact.formats.structured.records import field_keys
from dialact.formats.tables.names import IN_MILLISECONDS, USUAL, is_in_milliseconds
from dialact.formats.timing import Calendar

_STEP = re.compile(r"\[([^\]]*)\]|([^.\[\]/]+)")
_SURVEYED = 50_000  # values
_DEEPEST = 32
_TIMES = ("start", "end")
_MISSING = object()

Keys = tuple[str, ...]


class NoSuchPath(DialactError):
    """The file has nothing at a path that the user gave."""


class Scope(NamedTuple):
    """An object on the way to a text, and the keys that lead to it."""

    keys: Keys
    value: dict[str, Any]
    name: str  # its key or its number among its like, if it has any


def read(value: Any, source: Source) -> Document:
    columns = {IN_MILLISECONDS.get(f, f): path for f, path in source.options.columns.items()}
    scaled = [
        IN_MILLISECONDS[field] for field in source.options.columns if field in IN_MILLISECONDS
    ]
    steps = _whole_path(columns.pop("text", "") or _usual_text(value), value)
    paths = {field: _steps(path) for field, path in columns.items()}
    unfound = {field for field, path in paths.items() if path}
    calendar, rows = Calendar(), []
    for text, scopes, position in _texts(value, steps, (), (), "", source):
        record, used = {"text": text}, {_keys(steps)[len(scopes[-1].keys) :]}
        for field, path in paths.items():
            for scope in scopes if field == "conversation" else reversed(scopes):
                if path and (found := _find(scope, path)) is not _MISSING:
                    record[field] = _own(found, position)
                    unfound.discard(field)
                    used.add(_keys(_relative(scope, path)))
                    break
        rows.append(
            _row(record, scopes, {k[0] for k in used if len(k) == 1}, paths, calendar, source)
        )
        limits.ROWS.check(len(rows))
        limits.VALUES.check(len(rows) * len(rows[-1].extra))
    if unfound or not rows:
        field = min(unfound) if rows else "text"
        given = columns.get(field) or source.options.columns.get("text", "text")
        raise NoSuchPath(f"it has nothing at {given!r} for --column {field}. {suggestion(value)}")
    if "speaker" not in paths and not any(row.speaker for row in rows):
        raise NoSuchPath(
            f"no speakers were found beside {'.'.join(_keys(steps))!r}. Give --column "
            f"speaker=PATH, or --column speaker= if it has none. {suggestion(value)}"
        )
    rows = [in_seconds(row, scaled) for row in rows] if scaled else rows
    chat = bool(source.options.columns.keys() & {"text", "speaker"}) and all(
        row.start is None for row in rows
    )
    return Document(rows, rows_bind=chat, layout=f"JSON with text={'.'.join(_keys(steps))}")


def suggestion(value: Any) -> str:
    """Where the words seem to be, and the keys beside them."""
    leaves = _leaves(value)
    if not leaves or not (best := max(leaves, key=leaves.__getitem__)):
        return ""
    beside = [".".join(keys) for keys in leaves if keys[:-1] == best[:-1] and keys != best]
    others = f" Beside them are {', '.join(beside[:8]):.200}." if beside else ""
    return f"Its words may be at --column text={'.'.join(best):.100}.{others}"


def _row(
    record: dict[str, Any],
    scopes: Sequence[Scope],
    used: set[str],
    named: dict[str, list[str]],
    calendar: Calendar,
    source: Source,
) -> Row:
    """Fields that the user did not name are looked for under their usual names."""
    *outer, own = scopes
    for scope, fields in [
        (own, ("conversation", "speaker", "start", "end", "act")),
        *((s, ("conversation",)) for s in outer),
    ]:
        keys = field_keys(scope.value)
        for field in fields:
            key = keys.get(field, field)
            usable = isinstance(scope.value.get(key), str | int | float) and key not in used
            if usable and field not in record and field not in named:
                record[field] = scope.value[key]
                used.add(key)
                if field in _TIMES and is_in_milliseconds(key.lower()):
                    record[field] = float(record[field]) / 1000
    if "conversation" not in record and "conversation" not in named:
        names = [
            scope.name
            for scope in (outer or scopes[: isinstance(record["text"], _Listed)])
            if scope.name
        ]
        if names:
            record["conversation"] = "-".join([source.name.stem] * names[0].isdigit() + names)
    extra = {k: v for s in outer for k, v in s.value.items() if not isinstance(v, list | dict)}
    extra = {kept_name(k): v for k, v in (extra | own.value).items() if k not in used}
    for key in _TIMES:
        if (time := calendar.seconds(str(record.get("conversation")), record.get(key))) is not None:
            extra[kept_name(key)], record[key] = record[key], time
    if isinstance(record["text"], _Listed):
        record["text"] = record["text"].text
        extra = {key: value for key, value in extra.items() if not isinstance(value, list | dict)}
    row = parse_row(0, record)._replace(extra=Extra(extra))
    return with_label(row, row.act) if row.act else row


class _Listed(NamedTuple):
    """One of a list of texts, whose speakers may be in a list beside it."""

    text: Any


def _own(found: Any, position: int | None) -> Any:
    listed = isinstance(found, list) and position is not None and position < len(found)
    return found[position] if listed else found


def _steps(path: str) -> list[str]:
    """Keys, and what stood in brackets with its brackets."""
    found = _STEP.findall(path.strip().removeprefix("$"))
    return [key or f"[{inside}]" for inside, key in found if key or inside not in ("", "*")]


def _keys(steps: Sequence[str]) -> Keys:
    return tuple(step for step in steps if step[0] != "[" and step != "*")


def _whole_path(path: str, value: Any) -> list[str]:
    """A path may leave out its start, and need not match the case."""
    steps, leaves = _steps(path), _leaves(value)
    wanted = tuple(key.casefold() for key in _keys(steps))
    if not wanted or _keys(steps) in leaves or "*" in steps:
        return steps
    ends = [keys for keys in leaves if tuple(k.casefold() for k in keys[-len(wanted) :]) == wanted]
    if not ends:
        return steps
    best = max(ends, key=leaves.__getitem__)
    spelled = iter(best[-len(wanted) :])
    return [*best[: -len(wanted)], *(step if step[0] == "[" else next(spelled) for step in steps)]


def _usual_text(value: Any) -> str:
    """Of the usual names for a text, the best that the file has."""
    present = {keys[-1].casefold() for keys in _leaves(value) if keys}
    return next((name for name in USUAL["text"] if name in present), "text")


def _leaves(value: Any) -> Counter[Keys]:
    """The paths to the first plain values, each with the number of spaces in them."""
    leaves: Counter[Keys] = Counter()
    waiting: deque[tuple[Keys, Any]] = deque([((), value)])
    for _ in range(_SURVEYED):
        if not waiting:
            break
        keys, value = waiting.popleft()
        if isinstance(value, list):
            waiting.extendleft((keys, item) for item in reversed(value[:200]))
        elif not isinstance(value, dict):
            leaves[keys] += value.count(" ") if isinstance(value, str) else 0
        elif len(keys) < _DEEPEST:
            waiting.extendleft(
                ((*keys, key), own) for key, own in reversed(list(value.items())[:200])
            )
    return leaves


def _texts(
    value: Any,
    steps: Sequence[str],
    keys: Keys,
    scopes: tuple[Scope, ...],
    name: str,
    source: Source,
) -> Iterator[tuple[Any, tuple[Scope, ...], int | None]]:
    """Each text, the listed objects that it lies in, and its place if it is in a list of texts."""
    if len(scopes) + len(keys) > _DEEPEST:
        return
    if isinstance(value, dict) and (name or not scopes) and not (steps and steps[0] == "*"):
        scopes = (*scopes, Scope(keys, value, name.strip()))
    if not steps:
        if isinstance(value, list) and scopes:
            yield from ((_Listed(text), scopes, at) for at, text in enumerate(value))
        elif scopes and value is not None:
            yield value, scopes, None
    elif isinstance(value, list):
        step, rest = (steps[0], steps[1:]) if steps[0][0] == "[" or steps[0] == "*" else ("", steps)
        for number, item in enumerate(value, 1):
            own = f"{number}" if len(value) > 1 else " "
            if not _is_chosen(item, number - 1, len(value), step):
                if (text := _find(Scope((), item, ""), rest)) is not _MISSING:
                    source.set_aside(0, "not chosen by the path", as_text(text))
            elif isinstance(item, list) and rest:
                inner = (*scopes, Scope(keys, {}, own.strip()))
                yield from _texts(item, rest, keys, inner, "", source)
            else:
                yield from _texts(item, rest, keys, scopes, own, source)
    elif isinstance(value, dict):
        if steps[0] == "*":
            for key, item in value.items():
                inner = scopes if isinstance(item, dict) else (*scopes, Scope(keys, {}, key))
                yield from _texts(item, steps[1:], keys, inner, key, source)
        elif steps[0] in value:
            yield from _texts(value[steps[0]], steps[1:], (*keys, steps[0]), scopes, "", source)


def _is_chosen(item: Any, index: int, count: int, step: str) -> bool:
    key, equals, values = step[1:-1].partition("=")
    if equals:
        among = as_text(item.get(key.strip().removesuffix("!"))) if isinstance(item, dict) else ""
        return (among in map(str.strip, values.split(","))) != key.endswith("!")
    return not re.fullmatch(r"-?\d{1,9}", key) or int(key) in (index, index - count)


def _relative(scope: Scope, steps: Sequence[str]) -> Sequence[str]:
    """The steps from the scope on, whether or not the path spells out the way to it."""
    keys = _keys(steps)
    shared = next(
        (
            n
            for n in range(min(len(scope.keys), len(keys) - 1), 0, -1)
            if keys[:n] == scope.keys[-n:]
        ),
        0,
    )
    starts = [at for at, step in enumerate(steps) if step[0] != "[" and step != "*"]
    return steps[starts[shared] :] if starts else steps


def _find(scope: Scope, steps: Sequence[str]) -> Any:
    value: Any = scope.value
    for step in _relative(scope, steps):
        if isinstance(value, list) and step[0] == "[":
            chosen = (v for at, v in enumerate(value) if _is_chosen(v, at, len(value), step))
            value = next(chosen, _MISSING)
        elif isinstance(value, dict):
            alike = (own for key, own in value.items() if key.casefold() == step.casefold())
            value = value[step] if step in value else next(alike, _MISSING)
        else:
            return _MISSING
    return value
