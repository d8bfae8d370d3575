"""Praat TextGrids, long, short and chronological.

Praat reads each as one stream of numbers and quoted strings. Doing likewise checks every stated
count, so a file that is cut short is noticed, and lets new tiers be appended to untouched text.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError
from dialact.formats import limits
from dialact.formats.annotation.tiers import Interval, Tier, act_tiers, all_tiers, tier_rows
from dialact.formats.labels import Placed
from dialact.formats.rows import RowError
from dialact.formats.source import Document, Source

_TOKEN = re.compile(
    r'"((?:[^"]++|"")*+)"|!.*|(?<![^\s=])(-?\d{1,15}(?:\.\d*+)?(?:[eE][-+]?\d{1,2})?)(?!\S)'
)
_CHRONOLOGICAL = "Praat chronological TextGrid text file"


class _Tokens:
    def __init__(self, text: str) -> None:
        self._text = text
        self._matches = (match for match in _TOKEN.finditer(text) if match.lastindex)
        self._following = next(self._matches, None)
        self._count = 0
        self.span = 0, 0  # of the latest token

    def __bool__(self) -> bool:
        return self._following is not None

    def _next(self, group: int, wanted: str) -> str:
        match, self._following = self._following, next(self._matches, None)
        if match is None:
            raise DialactError("it ends before its last tier does. Save it again from Praat.")
        self.span = match.span()
        if match.lastindex != group:
            line = self._text.count("\n", 0, match.start()) + 1
            raise RowError(
                line, f"expected {wanted}, not {match[0]!r:.40}. Save it again from Praat."
            )
        return match[group]

    def string(self) -> str:
        self._count += 1
        limits.LINES.check(self._count)
        return self._next(1, "text in quotes").replace('""', '"')

    def number(self) -> float:
        return float(self._next(2, "a number"))

    def finish(self) -> None:
        if self:
            raise DialactError("it has more than its stated sizes say. Save it again from Praat.")


def read(source: Source) -> Document:
    text = source.text
    tokens = _Tokens(text)
    kind = tokens.string() if "TextGrid" in text[:200] else ""
    if kind == _CHRONOLOGICAL:
        return _read_chronological(tokens, source)
    if not kind.startswith("ooTextFile"):
        raise DialactError('not a TextGrid. In Praat, choose "Save as text file".')
    tokens.string()
    start, end, count = tokens.number(), tokens.number(), int(tokens.number())
    size = tokens.span
    tiers, edges = [], [size[1]]
    for _ in range(count):
        kind, name = tokens.string(), tokens.string()
        tokens.number(), tokens.number()
        intervals = []
        for _ in range(int(tokens.number())):
            if kind == "IntervalTier":
                intervals.append(Interval(tokens.number(), tokens.number(), tokens.string()))
            else:  # points are not speech
                tokens.number(), tokens.string()
        tiers.append(Tier(name, intervals))
        edges.append(tokens.span[1])
    tokens.finish()

    def annotate(placed: Sequence[Placed], target: Path) -> None:
        added = {tier.name: tier for tier in act_tiers(placed, tiers)}
        long = "xmin" in text[: size[0]]
        body = []
        for number, tier in enumerate(tiers, 1):
            own = text[edges[number - 1] : edges[number]]
            if tier.name in added:  # from an earlier run
                own = _tier(added.pop(tier.name), number, start, end, long)
            body.append(own)
        body += (_tier(t, n, start, end, long) for n, t in enumerate(added.values(), count + 1))
        whole = f"{text[: size[0]]}{len(body)}{''.join(body)}\n"
        target.write_bytes(whole.encode(errors="backslashreplace"))

    return Document(tier_rows(tiers, source), annotate)


def _read_chronological(tokens: _Tokens, source: Source) -> Document:
    """The tiers are declared first. Then each interval or point starts with its tier's number."""
    start, end, count = tokens.number(), tokens.number(), int(tokens.number())
    heads = [
        (tokens.string(), tokens.string(), tokens.number(), tokens.number()) for _ in range(count)
    ]
    items: list[list[Interval]] = [[] for _ in heads]
    while tokens:
        if not 1 <= (number := int(tokens.number())) <= count:
            raise DialactError(f"it has no tier number {number}. Save it again from Praat.")
        first = tokens.number()
        last = tokens.number() if heads[number - 1][0] == "IntervalTier" else first
        items[number - 1].append(Interval(first, last, tokens.string()))
    own = list(zip(heads, items, strict=True))
    tiers = [Tier(head[1], intervals * (head[0] == "IntervalTier")) for head, intervals in own]

    def annotate(placed: Sequence[Placed], target: Path) -> None:
        added = {tier.name: tier.intervals for tier in act_tiers(placed, tiers)}
        last = max(end, *(intervals[-1].end for intervals in added.values()))
        written = [(head, intervals) for head, intervals in own if head[1] not in added] + [
            (("IntervalTier", name, start, last), list(_without_gaps(intervals, start, last)))
            for name, intervals in added.items()
        ]
        lines = [_quoted(_CHRONOLOGICAL), f"{_number(start)} {_number(last)}   ! Time domain."]
        lines.append(f"{len(written)}   ! Number of tiers.")
        entries = []
        for number, ((kind, name, low, high), intervals) in enumerate(written, 1):
            lines.append(f"{_quoted(kind)} {_quoted(name)} {_number(low)} {_number(high)}")
            for interval in intervals:
                times = " ".join(
                    map(_number, interval[:2] if kind == "IntervalTier" else interval[:1])
                )
                entries.append((interval.start, number, f"{times}\n{_quoted(interval.text)}"))
        lines += (f"\n{number} {entry}" for _, number, entry in sorted(entries))
        target.write_bytes(("\n".join(lines) + "\n").encode(errors="backslashreplace"))

    return Document(tier_rows(tiers, source), annotate, layout="Chronological TextGrid")


def write(conversations: Iterable[Conversation], target: Path) -> None:
    tiers = all_tiers(conversations)
    end = max(tier.intervals[-1].end for tier in tiers)
    head = (
        'File type = "ooTextFile"\nObject class = "TextGrid"\n\n'
        f"xmin = 0 \nxmax = {_number(end)} \ntiers? <exists> \nsize = {len(tiers)} \nitem []: "
    )
    body = "".join(_tier(tier, n, 0, end, long=True) for n, tier in enumerate(tiers, 1))
    target.write_bytes(f"{head}{body}\n".encode(errors="backslashreplace"))


def _tier(tier: Tier, number: int, start: float, end: float, long: bool) -> str:
    end = max(end, tier.intervals[-1].end)
    intervals = list(_without_gaps(tier.intervals, start, end))
    lines = [
        (f"    item [{number}]:", ""),
        ("        class = ", '"IntervalTier"'),
        ("        name = ", _quoted(tier.name)),
        ("        xmin = ", _number(start)),
        ("        xmax = ", _number(end)),
        ("        intervals: size = ", str(len(intervals))),
    ]
    for count, interval in enumerate(intervals, 1):
        lines += [
            (f"        intervals [{count}]:", ""),
            ("            xmin = ", _number(interval.start)),
            ("            xmax = ", _number(interval.end)),
            ("            text = ", _quoted(interval.text)),
        ]
    if long:
        return "".join(f"\n{label}{value}{' ' * bool(value)}" for label, value in lines)
    return "".join(f"\n{value}" for _, value in lines if value)


def _without_gaps(intervals: list[Interval], start: float, end: float) -> Iterator[Interval]:
    for interval in intervals:
        if interval.start > start:
            yield Interval(start, interval.start, "")
        yield interval
        start = interval.end
    if end > start:
        yield Interval(start, end, "")


def _number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def _quoted(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
