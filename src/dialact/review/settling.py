"""Where coders disagree, and the one version that results from all their work."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from dialact.review.spans import Span, index_at, overlapping, overlay, with_acts
from dialact.review.store import PROPOSED, SETTLED, Store
from dialact.review.texts import words_shown
from dialact.review.versions import Versions, differ, versions_of, words_of

_CONTEXT = 15  # words


class Dispute(NamedTuple):
    """Overlapping segments that different coders have checked or changed, and that differ."""

    start: int
    stop: int
    versions: dict[str, list[Span]]
    pending: int | None  # the first of the shared words that is not settled


def disputes(versions: Versions) -> Iterator[Dispute]:
    settled = set(words_of(span for span in versions.settled if span.checked))
    stated = sorted((s.start, layer, s) for layer, spans in versions.stated.items() for s in spans)
    groups: list[list[tuple[str, Span]]] = []
    stop = 0
    for start, layer, span in stated:
        if start >= stop:
            groups.append([])
        groups[-1].append((layer, span))
        stop = max(stop, span.stop)
    for group in groups:
        if differ(*(spans := [span for _, span in group])):
            sides: dict[str, list[Span]] = {}
            for layer, span in sorted(group):
                sides.setdefault(layer, []).append(span)
            shared = {word for word, coders in Counter(words_of(spans)).items() if coders > 1}
            pending = min(shared - settled, default=None)
            yield Dispute(spans[0].start, max(s.stop for s in spans), sides, pending)


def combined(versions: Versions) -> list[Span]:
    """What was settled, then what was checked without dispute, then any other edit."""
    disputed = {s for d in disputes(versions) for spans in d.versions.values() for s in spans}
    stated = (span for spans in versions.stated.values() for span in spans)
    offered = *versions.settled, *(s for s in stated if not (s.checked and s in disputed))
    taken: set[int] = set()
    kept = []
    for span in sorted((*offered, *versions.touched), key=lambda span: not span.checked):
        if taken.isdisjoint(words := range(span.start, span.stop)):
            taken.update(words)
            kept.append(span)
    spans = list(with_acts(overlay(versions.proposed, kept), versions.proposed))
    latest: dict[str, str | None] = {}
    for index, span in enumerate(spans):  # the pieces of an act may have come from two people
        if span.by and span.resumed and latest.get(span.speaker, span.act) != span.act:
            spans[index] = span._replace(resumed=False)
        latest[span.speaker] = span.act
    return spans


def version_of(store: Store, conversation: int, layer: str, words: range) -> Iterator[Span]:
    """A layer's side of a dispute. Where it checked no act, that of the others counts."""
    versions = versions_of(store, conversation)
    if not any(span.start in words for span in versions.stated.get(layer, ())):
        return
    own = overlapping(Span(words.start, words.stop, ""), store.current(conversation, layer))
    checked = [s for spans in versions.stated.values() for s in spans if s.checked]
    for span in with_acts((s._replace(by=layer) for s in own), versions.proposed):
        span = span._replace(start=max(span.start, words.start), stop=min(span.stop, words.stop))
        acts = {other.act for other in checked if other[:2] == span[:2]}
        if not span.checked and len(acts) == 1:
            span = span._replace(act=acts.pop(), confidence=None, checked=True)
        yield span


def unsettled(store: Store) -> Iterator[tuple[int, Dispute]]:
    query = "SELECT conversation FROM layers WHERE layer != ? GROUP BY 1 HAVING count(*) > 1"
    for (conversation,) in store.run(query, PROPOSED):
        found = disputes(versions_of(store, conversation))
        yield from ((conversation, dispute) for dispute in found if dispute.pending is not None)


def _said(words: list[str]) -> str:
    return "".join(words).lstrip(" ")


def listing(store: Store, most: int) -> dict[str, Any]:
    """The first disputes, with their words and with what is needed to settle them."""
    with store.transaction():
        found = list(unsettled(store))
        texts = {id: words_shown(store.shown(id)["words"]) for id in dict(found[:most])}
        spans_of = {id: store.current(id, SETTLED) for id in texts}
        shown = [
            {
                "conversation": id,
                "name": store.name(id),
                "start": start,
                "stop": stop,
                "at": spans_of[id][index_at(spans_of[id], pending or 0)].start,
                "revision": store.revision(id, SETTLED),
                "before": _said(texts[id][max(0, start - _CONTEXT) : start]),
                "versions": [
                    {
                        "coder": coder,
                        "revision": store.revision(id, coder),
                        "segments": [(_said(texts[id][s.start : s.stop]), s) for s in spans],
                    }
                    for coder, spans in versions.items()
                ],
            }
            for id, (start, stop, versions, pending) in found[:most]
        ]
    return {"total": len(found), "disputes": shown}
