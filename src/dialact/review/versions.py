"""What each person has said of a conversation, and which of the settled decisions still stand."""

import json
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from dialact.review.spans import Span, edited, overlapping
from dialact.review.store import PROPOSED, SETTLED, Store


class Versions(NamedTuple):
    proposed: list[Span]
    settled: list[Span]
    stated: dict[str, list[Span]]  # by layer: checked acts, and changed cuts, speakers and links
    touched: list[Span]  # edited, but as they were proposed in all of those


class _Made(NamedTuple):
    edit: int
    kind: str


def shape(span: Span) -> tuple[int, int, str, bool]:
    return span.start, span.stop, span.speaker, span.resumed


def differ(*spans: Span) -> bool:
    """An act that nobody checked is no one's opinion."""
    return len(set(map(shape, spans))) > 1 or len({s.act for s in spans if s.checked}) > 1


def words_of(spans: Iterable[Span]) -> Iterator[int]:
    return (word for span in spans for word in range(span.start, span.stop))


def versions_of(store: Store, conversation: int) -> Versions:
    """A decision overrules earlier edits. A later one against it makes it one more version."""
    proposed = store.spans(conversation, PROPOSED)
    layers = {name: edited(store.spans(conversation, name)) for name in store.layers(conversation)}
    decided = layers.pop(SETTLED, [])
    made = _making(store, conversation) if decided else {}
    settled, undecided, reopened = list[Span](), list[Span](), set[Span]()
    for span in decided:
        decision = made[SETTLED, span.start]
        against = {
            other
            for coder, spans in layers.items()
            for other in overlapping(span, spans)
            if made[coder, other.start].edit > decision.edit and differ(span, other)
        }
        reopened |= against and {span, *against}
        stands = not against and (span.checked or decision.kind == "take")
        (settled if stands else undecided).append(span)
    closed, usual = set(words_of(settled)), set(map(shape, proposed))
    versions = Versions(proposed, settled, {}, [])
    for layer, spans in ({SETTLED: undecided} | layers).items():
        for span in spans:
            if closed.issuperset(words_of([span])) and differ(span, *overlapping(span, settled)):
                continue
            if span.checked or shape(span) not in usual or span in reopened:
                versions.stated.setdefault(layer, []).append(span)
            else:
                versions.touched.append(span)
    return versions


def _making(store: Store, conversation: int) -> dict[tuple[str, int], _Made]:
    """The edit that made each span, by its layer and its first word."""
    query = """SELECT id, layer, kind, change FROM edits
        WHERE conversation = ? AND undone_by IS NULL ORDER BY id"""
    return {
        (layer, start): _Made(id, kind)
        for id, layer, kind, change in store.run(query, conversation)
        for start, *_ in json.loads(change)[1]
    }
