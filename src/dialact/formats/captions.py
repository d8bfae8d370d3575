"""WebVTT and SRT files: their cues, and acts as a last line of each."""

import html
import re
from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

from dialact.core.errors import DialactError
from dialact.formats.cues import Cue, cue_rows
from dialact.formats.labels import Placed, with_label
from dialact.formats.rows import RowError
from dialact.formats.source import Document, Source

_TIME = r"\d{1,6}(?::\d{1,2}){0,2}(?:[.,]\d+)?"
TIMING = re.compile(rf"\s*({_TIME})\s*(?:[-\u2013\u2014]{{1,3}} ?>|\u2192)\s*({_TIME})(?!\S)")
_BROKEN_TIMING = re.compile(r"\s*(?:\S{1,20} ?--> ?\S{0,20}(?!\S)|(?:\d+:)+\d\d[.,]\d{3}(?!\w))")
_NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION)(?!\S)")
_ACT_LINE = re.compile(r"\s*\[act: (.*)\]\s*")


def read(source: Source) -> Document:
    lines = source.text.split("\n")
    is_vtt = source.text.lstrip().startswith("WEBVTT")
    starts = [i for i, line in enumerate(lines) if TIMING.match(line)]
    if not starts:
        raise DialactError(
            "it has no cue, such as 00:00:01.000 --> 00:00:02.000 and a line of text"
        )
    above = [line.strip() for line in lines[: starts[0]] if line.strip()]
    numbered = not is_vtt and bool(above) and above[-1].isdigit()
    _check_timings(lines, range(starts[0]))
    if not is_vtt and len(above) > numbered:
        source.doubts.append(f"{above[0]!r:.50} was skipped, as it stands before the first cue.")

    cues, labels = [], {}
    old: set[int] = set()
    for start, stop in pairwise([*starts, len(lines)]):
        body = _body(lines, start + 1, stop, numbered, is_vtt)
        _check_timings(lines, body)
        acts = {i: match[1] for i in body if (match := _ACT_LINE.fullmatch(lines[i]))}
        body = [i for i in body if i not in acts]
        timing = TIMING.match(lines[start])
        assert timing
        begin, end = clock(timing[1]), clock(timing[2])
        if end < begin:
            raise RowError(start + 1, "the cue ends before it starts. Correct its times.")
        cues.append(Cue(start + 1, begin, end, [lines[i] for i in body], max(body, default=start)))
        labels[cues[-1].last] = [
            html.unescape(act).rpartition(" = ")[0] or act for act in acts.values()
        ]
        old |= acts.keys()
    rows = [
        with_label(row, labels[row.ref].pop(0)) if labels[row.ref] else row
        for row in cue_rows(cues)
    ]

    def annotate(placed: Sequence[Placed], target: Path) -> None:
        output = [[] if i in old else [line] for i, line in enumerate(lines)]
        for item in placed:
            line = f"[act: {item.acts} = {item.names}]"
            output[item.row.ref].append(html.escape(line, quote=False))
        target.write_bytes("\n".join(line for group in output for line in group).encode())

    return Document(rows, annotate)


def clock(text: str) -> float:
    parts = reversed(text.replace(",", ".").split(":"))
    return round(sum(float(part) * 60.0**power for power, part in enumerate(parts)), 6)


def _body(lines: list[str], start: int, stop: int, numbered: bool, is_vtt: bool) -> list[int]:
    """The lines of a cue's text: all up to the next cue, but for its name and any notes."""
    body = []
    in_note = False
    for i in range(start, stop):
        if not lines[i].strip():
            in_note = False
        elif not (in_note := in_note or _opens_note(lines, i, is_vtt)):
            body.append(i)
    if body and stop < len(lines):
        last = body[-1]
        after_gap = (not lines[last - 1].strip() and len(body) > 1) or not lines[last - 1]
        if lines[last].strip().isdigit() if numbered else (last == stop - 1 and after_gap):
            body.pop()
    return body


def _opens_note(lines: list[str], i: int, is_vtt: bool) -> bool:
    return is_vtt and not lines[i - 1].strip() and _NOT_A_CUE.match(lines[i]) is not None


def _check_timings(lines: list[str], numbers: Sequence[int]) -> None:
    for i in numbers:
        if lines[i].lstrip()[:1].isdigit() and _BROKEN_TIMING.match(lines[i]):
            raise RowError(
                i + 1,
                f"cannot read the times {lines[i].strip()!r:.60}. "
                "Write them as 00:00:01.000 --> 00:00:02.000.",
            )
