"""Reads a text as turns, in the layout that was chosen for it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from dialact.core.extra import Extra
from dialact.core.words import SENTENCE_ENDS
from dialact.formats import limits
from dialact.formats.checks.refusal import object_to
from dialact.formats.labels import with_label
from dialact.formats.rows import Row
from dialact.formats.source import Document, Source
from dialact.formats.text import prefixes
from dialact.formats.text.choice import choose, head_length
from dialact.formats.text.layouts import TYPED, WORD_HEAD, Layout
from dialact.formats.text.margins import between_pages, without_numbers
from dialact.formats.text.names import bare
from dialact.formats.text.openings import tidied
from dialact.formats.text.prefixes import Line, more_words, timed_row
from dialact.formats.text.transcribers import ATRAIN_HEAD

_NEVER = "(?!)"
_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
_LONGEST_TITLE = 12  # words


@dataclass(slots=True)
class _Turn:
    number: int
    opening: Line
    texts: list[str] = field(default_factory=list)
    end: float | None = None
    doubt: str | None = None


def read_text(source: Source) -> Document:
    return read_lines(_uncoloured(source), source, "text")


def read_plain(source: Source) -> Document:
    return _plain(_uncoloured(source))


def _uncoloured(source: Source) -> list[str]:
    """A terminal's log, as of whisper.cpp, has codes of colour around its names and words."""
    return [_COLOUR.sub("", line) for line in source.lines]


def read_lines(lines: Sequence[str], source: Source, format: str) -> Document:
    if not (choice := choose(lines)):
        source.doubts.append(
            'no "Speaker:" lines were found, so it was read as one person\'s words.'
        )
        head = head_length(TYPED._replace(head=f"{WORD_HEAD}|{ATRAIN_HEAD}"), lines)
        return _plain(_without(range(head), list(lines), source))
    layout, numbered = choice
    outside = between_pages(lines) if numbered and layout.paged else []
    lines = _without(outside, list(lines), source)
    lines = without_numbers(lines) if numbered else lines
    head = head_length(layout, lines)
    lines = _without(range(head), lines, source)
    turns = _turns(layout, lines, source, format, has_head=head > 0)
    rows = limits.ROWS.listed(_row(turn, layout) for turn in turns)
    name = layout.name + ", with numbered lines" * numbered
    return Document(rows, rows_bind=layout.chat, layout=name)


def _without(headings: Iterable[int], lines: list[str], source: Source) -> list[str]:
    for at in headings:
        source.set_aside(at + 1, "heading", lines[at])
        lines[at] = ""
    return lines


def _plain(lines: Sequence[str]) -> Document:
    return Document(limits.ROWS.listed(prefixes.read_plain(lines)), layout="Lines without speakers")


def _found(layout: Layout, lines: list[str], source: Source) -> Iterator[tuple[int, str, Line]]:
    """Each line's number, its text, and each thing that the layout makes of it."""
    for number, (raw, line) in enumerate(zip(lines, layout.find(lines), strict=True), 1):
        if line.aside:
            source.set_aside(number, line.aside, raw)
            line = line._replace(text="")
        for own in (line, *line.more):
            yield number, raw, own


def _turns(
    layout: Layout, lines: list[str], source: Source, format: str, has_head: bool
) -> Iterator[_Turn]:
    aside, unsaid = (re.compile(pattern or _NEVER) for pattern in (layout.aside, layout.unsaid))
    marks = re.compile(layout.marks or _NEVER)
    # People's own typing has no known heading, so words above the first name may be speech.
    keeps_preamble = layout is TYPED or (layout.find is TYPED.find and not layout.head)
    blocks = [(re.compile(first), re.compile(last or _NEVER)) for first, last in layout.blocks]
    turn, stamp, kept = None, None, 0
    skipped: list[str] = []
    block_end: re.Pattern[str] | None = None
    for number, raw, line in _found(layout, lines, source):
        text = line.text.strip()
        if block_end and line.speaker is None:
            source.set_aside(number, "notice", raw)
            block_end = None if block_end.fullmatch(text) else block_end
            continue
        if blocks:
            block_end = next(
                (last for first, last in blocks if first.fullmatch(tidied(text))), None
            )
        if block_end:
            source.set_aside(number, "notice", raw)
            text = ""
        if line.speaker is None:
            if not text:  # a time on a line of its own belongs to the next line
                stamp = line if line.start is not None else stamp
                if turn and line.start is None and line.end is not None:
                    turn.end = line.end
                continue
            if aside.fullmatch(tidied(raw)):
                has_head = has_head or turn is None
                source.set_aside(number, "notice", raw)
                continue
            timed = layout.headed and stamp is not None and has_head
            spoken = keeps_preamble and (stamp or line.start is not None or not _is_title(text))
            if line.heading or not (turn or spoken or timed):
                skipped.append(text)
                source.set_aside(number, "heading", raw)
                continue
        if stamp and line.start is None:
            line = line._replace(start=stamp.start, end=stamp.end)
        stamp = None
        if line.speaker is not None or line.start is not None or turn is None:
            speaker = line.speaker
            if speaker is None:
                speaker = turn.opening.speaker if turn else ""
            doubt = None
            if line.speaker is None and turn is None and keeps_preamble:
                doubt = f"line {number}: {text[:50]!r} has no speaker. If it is a title, delete it."
            if turn:
                yield turn
            turn = _Turn(number, line._replace(speaker=speaker), doubt=doubt)
        stray = line.speaker is None and layout.share > 0.5  # where every line should be a turn
        if stray and re.search(r"\S[^\S\t]*[|\t]", text):
            problem = f"line {number}, {text[:50]!r}, is divided otherwise than the other turns."
            object_to(f"{problem} Make it like them.", source, format)
        if (line.suspect or stray) and turn.opening.speaker:
            turn.doubt = more_words(number, text, turn.opening.speaker)
        turn.end = turn.end if line.end is None else line.end
        if unsaid.fullmatch(text):
            source.set_aside(number, "not typed", raw)
        elif text:
            turn.texts.append(marks.sub("", text).strip())
            kept += len(text)
    if turn:
        yield turn
    if skipped and not has_head:
        problem = f"all above the first speaker is skipped, from {skipped[0][:50]!r} on."
        sentences = [text for text in skipped if text.endswith(SENTENCE_ENDS)]
        if len(sentences) > 1 and sum(map(len, sentences)) > kept:
            object_to(f"{problem} Start every turn in the same way.", source, format)
        else:
            source.doubts.append(problem)


def _is_title(text: str) -> bool:
    short = text.count(" ") < _LONGEST_TITLE
    return short and not text[0].islower() and not text.rstrip("\"')").endswith((*".?!,\u2026",))


def _row(turn: _Turn, layout: Layout) -> Row:
    opening, doubt = turn.opening, turn.doubt
    if layout.headed and not turn.texts:
        doubt = f"line {turn.number} was read as a speaker's heading, but no words follow."
    speaker, text = bare(opening.speaker or ""), "\n".join(filter(None, turn.texts))
    row = timed_row(turn.number, speaker, text, opening.start, turn.end)
    if layout.rough_starts:
        row = row._replace(estimates="s")
    if opening.keys:
        extra = Extra((key, value) for key, value in opening.keys.items() if key != "act")
        row = with_label(row._replace(extra=extra), opening.keys.get("act"))
    return row._replace(doubt=doubt) if doubt else row
