"""Ways to find the lines that open turns. Each gives one `Line` for every line of a text."""

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from dialact.core.words import squeezed
from dialact.formats.text.dates import DIRECTION, undirected
from dialact.formats.text.names import is_sound, is_when, looks_like_name
from dialact.formats.text.prefixes import CLOCK, Line, named_lines
from dialact.formats.timing import clock

Finder = Callable[[Sequence[str]], Iterator[Line]]

_HEADING = re.compile(rf"(\S(?:.{{0,78}}\S)?)(\s+)({CLOCK})")
_TIME_ALONE = re.compile(CLOCK)
# Older Teams files pad nothing: 0:0:2.90 is 2 seconds and 90 milliseconds.
_TEAMS_TIME = r"(\d{1,3}):(\d{1,2}):(\d{1,2})\.(\d{1,3})"
_TEAMS_SPAN = re.compile(rf"{_TEAMS_TIME} ?--> ?{_TEAMS_TIME}")
_QUESTION_OR_ANSWER = re.compile(r"\s*+([QA])(\.\s++|\s\s++|\t|\s(?=[^a-z]))")
_OFFICER = re.compile(r"\s++(?:MR|MS|MRS|MISS|DR|THE|JUDGE|JUSTICE)\b[^:]{1,40}:")
_ON_THE_COVER = re.compile(
    r"BY |(?:APPEARANCES|(?:\w+ )?(?:FOR|ON BEHALF OF) |ALSO PRESENT|REPORTED BY|BEFORE$)", re.I
)
_MARKDOWN_TIME = re.compile(rf"#{{1,6}} \**({CLOCK})\**(?: \{{#.*\}})?")
_ESCAPE = re.compile(r"\\(?=[-!.+#*_=()\[\]<>&~])")
_F4_STAMP = re.compile(r"#(\d{1,3}:\d\d:\d\d)[-.,](\d{1,3})#")


def tidied(line: str) -> str:
    """As a layout's patterns expect it. Pasting from a page leaves no-break spaces."""
    return undirected(line.strip().lstrip(DIRECTION).replace("\xa0", " "))


def matching(pattern: str, is_name: Callable[[str], bool] = bool) -> Finder:
    """Lines that match as a whole. The groups `speaker`, `text`, `start` and `end` are fields."""
    opening = re.compile(pattern)

    def find(lines: Sequence[str]) -> Iterator[Line]:
        for line in lines:
            match = opening.fullmatch(tidied(line))
            keys = {key: text for key, text in match.groupdict().items() if text} if match else {}
            speaker = squeezed(keys.pop("speaker", "")) or None
            if not match or (speaker and not is_name(speaker)):
                yield Line(line)
                continue
            start, end = keys.pop("start", keys.pop("later_start", None)), keys.pop("end", None)
            times = clock(start) if start else None, clock(end) if end else None
            yield Line(keys.pop("text", ""), speaker, *times, keys)

    return find


def is_person(name: str) -> bool:
    """For layouts in which only its spelling shows that something is a name."""
    spelled = looks_like_name(name) or name.lower().startswith("speaker")
    short = name.count(" ") < 5 and any(map(str.isalpha, name)) and name[-1] not in "?!,:;"
    sentence = name.endswith(".") and len(name.split()[-1]) > 3
    return spelled and short and not sentence and not is_sound(name) and not is_when(name)


def stacked(time: str) -> Finder:
    """A name, and a time of day on the next line."""
    pattern = re.compile(time)

    def find(lines: Sequence[str]) -> Iterator[Line]:
        opened = False
        for line, below in pairwise([*lines, ""]):
            name, when = squeezed(line), pattern.fullmatch(tidied(below))
            if opened:
                opened = False
                yield Line("")
            elif when and name and ":" not in name and is_person(name):
                opened = True
                yield Line("", name, keys={"time": when[1]})
            else:
                yield Line(line)

    return find


def names_alone(lines: Sequence[str]) -> Iterator[Line]:
    """A name above each paragraph. What stands right below one is speech, even a bare `Yes`."""
    below_name = False
    for line in lines:
        name = squeezed(line)
        if name:
            fits = 1 < len(name) <= 61 and name[-1] != "." and name != "Transcript"
            below_name = not below_name and fits and is_person(name)
        yield Line("", name) if name and below_name else Line(line)


def without_markdown(lines: Sequence[str]) -> Iterator[Line]:
    """Google Docs' Markdown has times as headings, and a backslash before some punctuation."""
    times = (_MARKDOWN_TIME.fullmatch(line.strip()) for line in lines)
    return named_lines(
        [time[1] if time else _ESCAPE.sub("", own) for own, time in zip(lines, times, strict=True)]
    )


def headings(lines: Sequence[str]) -> Iterator[Line]:
    """A name and a time above each turn. A time alone is Otter's new paragraph."""
    wide = any(match[2] != " " for match in map(_heading, map(str.strip, lines[:100])) if match)
    begun = has_words = False
    for line in map(str.strip, lines):
        if (heading := _heading(line)) and not (wide and heading[2] == " "):
            begun, has_words = True, False
            yield Line("", squeezed(heading[1].strip("[]")), clock(heading[3]))
        elif has_words and _TIME_ALONE.fullmatch(line):
            yield Line("", None, clock(line))
        else:
            has_words = has_words or (begun and bool(line))
            yield Line(line)


def _heading(line: str) -> re.Match[str] | None:
    """Pasting may shrink the gap to one space, as in a sentence that ends in a time."""
    if len(line) > 120 or not line[-1:].isdigit() or not (match := _HEADING.fullmatch(line)):
        return None
    name, gap = match[1], match[2]
    if ":" in name or name[-1] in "?!,-#" or len(name.split()) > 8:
        return None
    return match if gap != " " or (looks_like_name(name) and not is_when(name)) else None


def spans(lines: Sequence[str]) -> Iterator[Line]:
    """Times, then a name, then the words, as in an older Teams transcript."""
    found = [Line(line.strip()) for line in lines]
    starts = {i: m for i, line in enumerate(found) if (m := _TEAMS_SPAN.fullmatch(line.text))}
    for number, (at, stop) in enumerate(pairwise([*starts, len(lines)])):
        below = [i for i in range(at + 1, stop) if found[i].text]
        name = squeezed(found[below[0]].text) if len(below) > 1 else ""
        if not number and not looks_like_name(name):
            break
        if name:
            found[below[0]] = Line("")
        h1, m1, s1, ms1, h2, m2, s2, ms2 = map(int, starts[at].groups())
        start = round(h1 * 3600 + m1 * 60 + s1 + ms1 / 1000, 3)
        found[at] = Line("", name, start, round(h2 * 3600 + m2 * 60 + s2 + ms2 / 1000, 3))
    return iter(found)


def examination(lines: Sequence[str]) -> Iterator[Line]:
    """A court's `Q` and `A` among named speakers. A wrapped line may start with the word A."""
    marks = [_QUESTION_OR_ANSWER.match(line) for line in lines]
    bare = any(mark and mark[1] == "Q" and mark[2] == " " for mark in marks)
    speaker, above = "", ""
    following = [mark[1] for mark in reversed(marks) if mark]
    flush = [line.lstrip() if _OFFICER.match(line) else line for line in lines]
    for line, named, mark in zip(lines, named_lines(flush), marks, strict=True):
        if mark:
            following.pop()
        if mark and mark[0].lstrip() == "A ":
            unfinished = not above.rstrip("\"')").endswith((".", "?", "!", "-"))
            too_early = unfinished and following[-1:] == ["A"]
            mark = mark if bare and speaker != "A" and not too_early else None
        if mark:
            named = Line(line[mark.end() :], mark[1])
        elif named.speaker and (_ON_THE_COVER.match(named.speaker) or not is_person(named.speaker)):
            named = Line(line)
        speaker, above = named.speaker or speaker, line.strip() or above
        yield named


def stamped_after(lines: Sequence[str]) -> Iterator[Line]:
    """f4's stamps say when the words before them end. A turn starts where the last one ended."""
    latest = 0.0
    bare = named_lines([_F4_STAMP.sub("", line) for line in lines])
    for raw, line in zip(lines, bare, strict=True):
        times = [clock(".".join(stamp)) for stamp in _F4_STAMP.findall(raw)]
        if times and line.text.strip() and _F4_STAMP.match(raw.lstrip()):
            latest = times.pop(0)
        start = latest if line.speaker else None
        latest = max([latest, *times])
        yield line._replace(start=start, end=latest if times else None)
