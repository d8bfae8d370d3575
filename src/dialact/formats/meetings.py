"""Teams and Otter transcripts, where a heading with a name and a time stands above each turn."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from dialact.formats.dialogue import CLOCK, find_prefix, looks_like_name
from dialact.formats.rows import Row, parse_row

_HEADING = re.compile(rf"(\S(?:.{{0,78}}\S)?)(\s+)({CLOCK})")
_TIME_ALONE = re.compile(CLOCK)
# Older Teams files pad nothing: 0:0:2.90 is 2 seconds and 90 milliseconds.
_TEAMS_TIME = r"(\d{1,3}):(\d{1,2}):(\d{1,2})\.(\d{1,3})"
_TEAMS_SPAN = re.compile(rf"{_TEAMS_TIME} ?--> ?{_TEAMS_TIME}")
_NOTICE = re.compile(r"(.{1,80}) (?:(?:started|stopped) transcription|(?:joined|left) the meeting)")
_FOOTER = "Transcribed by https://otter.ai"
_LONGEST_PREAMBLE = 30


def has_headings(lines: Sequence[str]) -> bool:
    top = [line.strip() for line in lines[:500] if line.strip()]
    headings = [i for i, line in enumerate(top) if _heading(line)]
    turns = sum(bool((p := find_prefix(line)) and p.spaced) for line in top)
    return bool(headings) and headings[0] < _LONGEST_PREAMBLE and len(headings) >= turns


def has_spans(lines: Sequence[str]) -> bool:
    """Whether it starts as an older Teams transcript: times, then a name, then the words."""
    top = [line.strip() for line in lines[:10] if line.strip()]
    return len(top) > 2 and bool(_TEAMS_SPAN.fullmatch(top[0])) and looks_like_name(top[1])


def read_headed(lines: Sequence[str], doubts: list[str]) -> Iterator[Row]:
    turns: list[tuple[int, str, str, list[str]]] = []
    preamble = []
    wide = any(match[2] != " " for match in map(_heading, map(str.strip, lines[:100])) if match)
    for number, line in enumerate(map(str.strip, lines), 1):
        if (heading := _heading(line)) and not (wide and heading[2] == " "):
            turns.append((number, heading[1].strip("[]"), heading[3], []))
        elif turns and turns[-1][3] and _TIME_ALONE.fullmatch(line):  # Otter's new paragraph
            turns.append((number, turns[-1][1], line, []))
        elif line and not turns:
            preamble.append(line)
        elif line and not _is_notice(line):
            turns[-1][3].append(line)
    if preamble and not any(_is_notice(line) or line == "SPEAKERS" for line in preamble):
        doubts.append(f"all above the first speaker was skipped, from {preamble[0]!r:.50} on.")
    for number, speaker, start, texts in turns:
        if not texts:
            doubts.append(f"line {number} was read as a speaker and a time, but no words follow.")
        yield parse_row(number, {"speaker": speaker, "text": " ".join(texts), "start": start})


def read_spans(lines: Sequence[str]) -> Iterator[Row]:
    spans = {i: m for i, line in enumerate(lines) if (m := _TEAMS_SPAN.fullmatch(line.strip()))}
    for at, stop in pairwise([*spans, len(lines)]):
        texts = [line.strip() for line in lines[at + 1 : stop] if line.strip()]
        h1, m1, s1, ms1, h2, m2, s2, ms2 = map(int, spans[at].groups())
        record = {
            "speaker": texts.pop(0) if len(texts) > 1 else "",
            "text": " ".join(texts),
            "start": round(h1 * 3600 + m1 * 60 + s1 + ms1 / 1000, 3),
            "end": round(h2 * 3600 + m2 * 60 + s2 + ms2 / 1000, 3),
        }
        yield parse_row(at + 1, record)


def _heading(line: str) -> re.Match[str] | None:
    """Pasting may shrink the gap to one space, as in a sentence that ends in a time."""
    if len(line) > 120 or not (match := _HEADING.fullmatch(line)):
        return None
    name, gap = match[1], match[2]
    if ":" in name or name[-1] in "?!,-" or len(name.split()) > 8:
        return None
    return match if gap != " " or looks_like_name(name) else None


def _is_notice(line: str) -> bool:
    match = _NOTICE.fullmatch(line)
    return line == _FOOTER or (match is not None and match[1] != "I" and looks_like_name(match[1]))
