"""Chooses the layout that explains most of a text, with or without numbers in its margin."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from dialact.formats.text.layouts import LAYOUTS, TYPED, Layout
from dialact.formats.text.margins import without_numbers
from dialact.formats.text.openings import tidied, without_markdown
from dialact.formats.text.prefixes import Line, has_speakers, named_lines

_TOP, _BLOCKS, _BLOCK = 400, 4, 50  # the lines that are judged, of a longer text
_LONGEST_LINE = 2000  # characters that are judged
_LONGEST_PREAMBLE = 30
_UNMISTAKABLE = 4  # a weight


class Choice(NamedTuple):
    layout: Layout
    numbered: bool


def choose(lines: Sequence[str]) -> Choice | None:
    """None if no layout finds speakers."""
    sample = _sample(lines)
    top = _top(lines)
    for layout in LAYOUTS:
        if layout.certain and re.search(layout.needs, top, re.MULTILINE):
            return Choice(layout, False)
    scores = {Choice(layout, False): score for layout, score, _ in _scores(sample)}
    if (bare := without_numbers(sample)) != sample:
        # A list within a turn is numbered too, but its lines open no turns.
        numbered = {
            Choice(layout, True): score
            for layout, score, openings in _scores(bare)
            if 2 * sum(bare[at] != sample[at] for at in openings) > len(openings)
        }
        # With its number left on, any line that has a colon would pass for a turn.
        outdone = [TYPED if layout.paged else layout for layout, _ in numbered]
        scores = numbered | {c: n for c, n in scores.items() if c.layout not in outdone}
    return max(scores, key=scores.__getitem__, default=None)


def head_length(layout: Layout, lines: Sequence[str]) -> int:
    """How many lines the layout's own heading takes."""
    match = re.match(layout.head, _top(lines) if layout.head else "")
    return match[0].count("\n") if match else 0


def _top(lines: Sequence[str]) -> str:
    return "".join(tidied(line[:_LONGEST_LINE]) + "\n" for line in lines[:_TOP])


def _sample(lines: Sequence[str]) -> list[str]:
    sample = list(lines[: _TOP + _BLOCKS * _BLOCK])
    if len(lines) > len(sample):
        rest = len(lines) - _TOP
        stops = (_TOP + rest * block // _BLOCKS for block in range(1, _BLOCKS + 1))
        sample[_TOP:] = [line for stop in stops for line in lines[stop - _BLOCK : stop]]
    half = _LONGEST_LINE // 2
    return [line if len(line) <= _LONGEST_LINE else line[:half] + line[-half:] for line in sample]


def _scores(lines: list[str]) -> list[tuple[Layout, int, list[int]]]:
    """Each layout that could be the text's, how much of it that explains, and its openings."""
    text = "\n".join(map(tidied, lines))
    filled = [at for at, line in enumerate(lines) if line.strip()]
    typed = list(named_lines(lines))
    scores = []
    for layout in LAYOUTS:
        if layout.certain or not re.search(layout.needs, text, re.MULTILINE):
            continue
        if layout is TYPED and not has_speakers(lines):
            continue
        found = typed if layout.find is named_lines else list(layout.find(lines))
        head = head_length(layout, lines)
        below = [at for at in filled if at >= head] if layout.headed else filled
        if not (openings := _openings(layout, found, below)):
            continue
        above = [at for at in filled if head <= at < openings[0]]
        enough = len(openings) >= layout.least or (layout.weight > 2 and not above)
        if not enough or len(openings) < layout.share * len(filled):
            continue
        if layout.find not in (named_lines, without_markdown) and len(above) >= max(
            _LONGEST_PREAMBLE, len(openings)
        ):
            continue
        lost = sum(_is_a_turn(typed[at]) for at in above) if layout.least > 1 else 0
        score = layout.weight * (len(openings) - lost)
        if layout.weight >= _UNMISTAKABLE and len(openings) > 1 and _opens(layout, lines, above):
            score += len(filled)  # whatever else looks like a turn was pasted into a message
        if score > 0:
            scores.append((layout, score, openings))
    return scores


def _is_a_turn(line: Line) -> bool:
    """A cover's `APPEARANCES:` is none."""
    return line.speaker is not None and (bool(line.text.strip()) or line.start is not None)


def _opens(layout: Layout, lines: list[str], above: list[int]) -> bool:
    """Whether only the layout's own notices stand above its first turn."""
    return all(re.fullmatch(layout.aside, tidied(lines[at])) for at in above)


def _openings(layout: Layout, found: list[Line], filled: list[int]) -> list[int]:
    timed = layout.headed and bool(layout.needs)  # it is known by its head, even without names
    opens = {
        at
        for at in filled
        if found[at].speaker is not None or (timed and found[at].start is not None)
    }
    if layout.headed and layout.least > 1:  # a heading with no words below it is none
        return [at for at, below in pairwise(filled) if at in opens and below not in opens]
    return sorted(opens)
