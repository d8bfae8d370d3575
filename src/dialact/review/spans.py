"""Segments as offsets into a conversation's words, which no edit can touch."""

import hashlib
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from operator import is_
from typing import Any, NamedTuple

FILE = ""  # in place of a coder's name, for a label that came with the transcript
BEYOND_EVERY_LOT = 2**62


class Span(NamedTuple):
    """The words `start:stop`. Workspaces and pages hold it as a JSON array, in this order."""

    start: int
    stop: int
    speaker: str
    act: str | None = None
    confidence: float | None = None
    resumed: bool = False
    checked: bool = False
    by: str | None = None  # who last changed it; None for a model
    guesses: tuple[str, ...] = ()  # the model's likeliest acts, the best first

    @classmethod
    def parse(cls, fields: Sequence[Any]) -> "Span":
        return cls._make((*fields[:-1], tuple(fields[-1])))


class Change(NamedTuple):
    removed: list[Span]
    added: list[Span]


def difference(old: Sequence[Span], new: Sequence[Span]) -> Change:
    """An edit leaves most spans the very same objects, which need no hashing."""
    first, last = (sum(takewhile(bool, map(is_, way(old), way(new)))) for way in (iter, reversed))
    before, after = (set(spans[first : len(spans) - last]) for spans in (old, new))
    return Change(sorted(before - after), sorted(after - before))


def index_at(spans: Sequence[Span], word: int) -> int:
    return bisect_right(spans, word, key=lambda span: span.start) - 1


def overlapping(span: Span, others: Sequence[Span]) -> list[Span]:
    """The others are in order, and may have gaps between them."""
    first, last = (index_at(others, word) for word in (span.start, span.stop - 1))
    return [other for other in others[max(first, 0) : last + 1] if other.stop > span.start]


def most_of(span: Span, others: Sequence[Span]) -> Span:
    """Of the others, the one that has most of this span's words."""
    near = overlapping(span, others)
    return max(near, key=lambda other: min(other.stop, span.stop) - max(other.start, span.start))


def covers(spans: Sequence[Span], words: int, first: int = 0) -> bool:
    """Whether each of the words `first:words` is in exactly one span, in order."""
    edges = [first, *(span.stop for span in spans)]
    fitting = all(edge == s.start < s.stop for edge, s in zip(edges, spans, strict=False))
    return fitting and edges[-1] == words > first


def edited(spans: Iterable[Span]) -> list[Span]:
    return [span for span in spans if span.by]


def blinded(spans: Iterable[Span]) -> list[Span]:
    """The cuts alone, without any sign of an act."""
    return [Span(s.start, s.stop, s.speaker, resumed=s.resumed) for s in spans]


def overlay(under: Sequence[Span], kept: Iterable[Span]) -> list[Span]:
    """The kept spans, with the gaps between them filled from `under`.

    Nobody has judged the remainder of a span that is partly covered, so it has no confidence.
    """
    waiting = sorted(kept, reverse=True)
    result: list[Span] = []
    whole: dict[str, bool] = {}  # whether a speaker's latest span may still be resumed
    done = 0
    for span in under:
        if done > span.start:
            whole[span.speaker] = False
        while done < span.stop:
            if waiting and waiting[-1].start == done:
                piece = waiting.pop()
                whole[piece.speaker] = whole[span.speaker] = False
            else:
                stop = min(span.stop, waiting[-1].start) if waiting else span.stop
                piece = span
                if not (intact := (done, stop) == span[:2]):
                    piece = span._replace(start=done, stop=stop, confidence=None, checked=False)
                if piece.resumed and not whole.get(span.speaker, True):
                    piece = piece._replace(resumed=False)
                whole[span.speaker] = intact
            result.append(piece)
            done = piece.stop
    return result


def guessed_again(own: Iterable[Span], proposed: Sequence[Span]) -> Iterator[Span]:
    """People's spans with new guesses. The unchecked keep their cuts, but take the proposed act."""
    latest: dict[str, str | None] = {}
    for span in own:
        source = most_of(span, proposed)
        if not span.checked:
            act = latest.get(span.speaker, source.act) if span.resumed else source.act
            span = span._replace(act=act, confidence=None)
        latest[span.speaker] = span.act
        yield span._replace(guesses=source.guesses)


def with_acts(spans: Iterable[Span], proposed: Sequence[Span]) -> Iterator[Span]:
    """What a blind coder has cut or moved, but not coded, takes the proposed act."""
    latest: dict[str, str | None] = {}
    for span in spans:
        if span.by and span.act is None:
            source = most_of(span, proposed)
            act = (latest.get(span.speaker) if span.resumed else None) or source.act
            if (*span[:2], act) == (*source[:2], source.act):
                by = source.by if source.checked else span.by
                span = source._replace(speaker=span.speaker, resumed=span.resumed, by=by)
            span = span._replace(act=act)
        latest[span.speaker] = span.act
        yield span


def lot(conversation: str, span: Span, proposed: Sequence[Span]) -> int:
    """A segment's place in the random order, which is the same for every coder and machine.

    What a person cuts from a proposed segment, or joins to it, comes up with that segment.
    """
    sources = overlapping(span, proposed) if span.by else []
    starts = {span.start, *(source.start for source in sources)}
    keys = (f"{conversation}\n{start}".encode() for start in starts)
    return min(int.from_bytes(hashlib.blake2b(key, digest_size=6).digest()) for key in keys)
