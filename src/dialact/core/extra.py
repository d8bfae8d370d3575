"""A row's other columns and keys, and which of them a newly tagged segment inherits."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

JOINER = " | "

# What was said about one segment and its act, and is void once a model has tagged it again.
_JUDGEMENT = re.compile(
    r"tagset|tagged_with|checked(?:_.*)?|(?:dialact|act)_.*|responds_to(?:_.*)?"
    r"|got_response|response_(?:index|speaker|delay|stance)|unanswered_confidence"
    r"|(?:input|model|proposed)_(?:act(?:_.*)?)|(?:model|proposed)_confidence"
)


class Extra(Mapping[str, Any]):
    """A read-only mapping that, unlike `MappingProxyType`, can be hashed and sent to a worker."""

    __slots__ = ("_values",)

    def __init__(self, values: Mapping[str, Any] | Iterable[tuple[str, Any]] = ()) -> None:
        self._values = dict(values)

    def __getitem__(self, key: str) -> Any:
        return self._values[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __hash__(self) -> int:
        return hash(frozenset(self._values))  # the values may be lists

    def __or__(self, other: Mapping[str, Any]) -> "Extra":
        return Extra({**self._values, **other})

    def __repr__(self) -> str:
        return repr(self._values)


NO_EXTRA = Extra()


@lru_cache(maxsize=4096)
def is_judgement(key: str) -> bool:
    return bool(_JUDGEMENT.fullmatch(key.lower().replace(" ", "_")))


def is_true(value: object) -> bool:
    """Of a mark such as `checked`, as JSON or a table's cell has it."""
    return value is not None and str(value).lower() in ("true", "yes", "1", "1.0")


def inherited(extra: Mapping[str, Any]) -> Mapping[str, Any]:
    """What a segment keeps of a row's columns when a model cuts or labels it afresh."""
    if not any(map(is_judgement, extra)):
        return extra
    return Extra((key, value) for key, value in extra.items() if not is_judgement(key))


def joined(extras: Iterable[Mapping[str, Any]]) -> Mapping[str, Any]:
    """The columns of a segment that spans these rows. Values that differ are joined as text."""
    rows = list({id(extra): extra for extra in extras if extra}.values())
    if len(rows) < 2:
        return rows[0] if rows else NO_EXTRA
    columns: dict[str, dict[str, Any]] = {}
    for extra in rows:
        for key, value in extra.items():
            columns.setdefault(key, {}).setdefault(as_text(value), value)
    return Extra((key, _one(values)) for key, values in columns.items())


def as_text(value: object) -> str:
    """A value as a table's cell shows it."""
    if value is None or isinstance(value, str):
        return value or ""
    return json.dumps(value, ensure_ascii=False, default=str)


def _one(values: dict[str, Any]) -> Any:
    texts = [text for text in values if text] or [""]
    return values[texts[0]] if len(texts) == 1 else JOINER.join(texts)
