"""Lines that start with `Name:`, perhaps with a time stamp: the layout that people type."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from dialact.core.extra import NO_EXTRA
from dialact.core.words import squeezed
from dialact.formats.rows import Row, RowError
from dialact.formats.text.names import is_device, is_label, is_role, looks_like_name
from dialact.formats.timing import clock

# Up to eight words and a colon that belongs to no time of day and no address.
_PREFIX = re.compile(
    r"(\s*+)((?:[^\s:\uff1a]{1,40}+\s++){0,7}[^\s:\uff1a]{1,40}+)\s*+[:\uff1a](?!(?<=\d:)\d\d|//)"
)
_EARLY_COLON = re.compile(r"\S.{0,80}?:\s")

CLOCK = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?"
_SPAN = rf"({CLOCK})(?: ?(?:-|-->|\u2013) ?({CLOCK}))?"
_BRACKETED = rf"[\[(]{_SPAN}[\])]"
_BOLD_NAME = re.compile(
    rf"^(\s*+(?:[\[(]{CLOCK}[\])]\s*+)?)\*\*((?:[^*:]|:\d\d){{1,60}})(?::\*\*|\*\*:)"
)
_STAMP = re.compile(rf"\s*+{_BRACKETED}:?(?!\S)\s*+")
_BARE_STAMP = re.compile(rf"\s*+{_SPAN}(?:\s++[-\u2013])?(?!\S)\s*+")
_STAMP_IN_A_COLUMN = re.compile(rf"\s*+{_SPAN}(?:\t|\s{{3}})\s*+(?=\S)")
_SECONDS = re.compile(r"\s*+\[ ?(\d{1,6}\.\d{1,6})s? ?(?:-{1,2}>|-) ?(\d{1,6}\.\d{1,6})s?\]\s++")
_REMARK = re.compile(  # how or to whom it is said; `(male)` may tell two people apart
    r"(.+?) ?[(\[]((?:to |(?:[a-z]{3,20}(?:ing|ly)|laughs|sighs|whispers|aside|continued"
    r"|cont['\u2019]d)\b)[^()\[\]]*)[)\]]"
)
_LIST_ITEM = re.compile(r"(?:\d{1,2}[.)]|[-*\u2022]) ")
_SENTENCE = re.compile(r"\s*+[A-Z].*[.?!]\s*")
_SPOKEN = re.compile(r"\s*+(?:[A-Z][a-z]|I\b).*[.?!]\s*")  # and no drawn-out `N:O.`
_STAMP_AFTER_NAME = re.compile(rf"([^:\[(]{{1,80}})(?:{_BRACKETED}|\s{_SPAN})(?=:\s|:$)")


class Prefix(NamedTuple):
    name: str
    indent: int
    spaced: bool  # white space follows the colon, or it is a full-width one
    rest: str


class Line(NamedTuple):
    """What a layout makes of a line. Without a speaker or a start, it goes on from the last."""

    text: str
    speaker: str | None = None
    start: float | None = None
    end: float | None = None
    keys: Mapping[str, str] = NO_EXTRA  # what else the line says, such as the time of day
    suspect: bool = False  # it goes on, though it looks rather like a turn
    heading: bool = False  # a fact about the file, such as `Date: 3 May`
    aside: str = ""  # why its text is not speech
    more: Sequence["Line"] = ()  # the further turns that start within it


class _Parsed(NamedTuple):
    text: str  # without its time stamp
    prefix: Prefix | None
    start: float | None
    end: float | None


def find_prefix(line: str) -> Prefix | None:
    if not (match := _PREFIX.match(line)):
        return None
    rest = line[match.end() :]
    spaced = not rest[:1].strip() or match[0].endswith("\uff1a")
    return Prefix(squeezed(match[2]), len(match[1]), spaced, rest)


def has_speakers(lines: Sequence[str]) -> bool:
    """Whether the lines are turns: they open with one, or a name recurs, or many have one."""
    prefixes = [_parse(line).prefix for line in lines[:500] if line.strip()]
    uses = Counter(prefix.name for prefix in prefixes if prefix and prefix.spaced)
    names = [name for name in uses if looks_like_name(name)]
    if prefixes and (first := prefixes[0]) and (len(first.name.split()) < 3 or first.name in names):
        return True
    return uses.total() > len(uses) or len(names) > max(1, len(prefixes) / 4)


def named_lines(lines: Sequence[str]) -> Iterator[Line]:
    parsed = [_parse(line) for line in lines]
    uses = Counter(line.prefix.name for line in parsed if line.prefix)
    nobody = _no_speakers(parsed, uses)
    first = next((p for _, p, _, _ in parsed if p and p.name not in nobody), None)
    begun, facts = False, _facts_on_top(parsed)
    for at, (text, prefix, start, end) in enumerate(parsed):
        if prefix and (prefix.name in nobody or at < facts):
            yield Line(text, None, start, end, suspect=True, heading=not begun)
        elif prefix and first and _names_a_speaker(prefix, first, uses[prefix.name]):
            begun = True
            if (remark := _REMARK.fullmatch(prefix.name)) and remark[1] in uses:
                yield Line(prefix.rest, _unbracketed(remark[1]), start, end, {"remark": remark[2]})
            else:
                yield Line(prefix.rest, _unbracketed(prefix.name), start, end)
        else:
            yield Line(text, None, start, end, suspect=bool(prefix or _EARLY_COLON.match(text)))


def _unbracketed(name: str) -> str:
    return name if "[" in name[1:] else name.strip("[]")


def _facts_on_top(parsed: list[_Parsed]) -> int:
    """The length of a first paragraph that has only facts and a cast, as `Interviewer: Jo Roe`."""
    length = next((at for at, line in enumerate(parsed[:20]) if not line.text.strip()), 0)
    top = [line.prefix for line in parsed[:length]]
    cast = [prefix for prefix in top if not (prefix and is_label(prefix.name))]
    names = all(
        p and is_role(p.name) and looks_like_name(p.rest) and p.rest.rstrip()[-1] not in ".?!"
        for p in cast
    )
    return length if names and 0 < len(cast) < length else 0


def _no_speakers(parsed: list[_Parsed], uses: Counter[str]) -> set[str]:
    """The prefixes that the rest of the file shows to be nobody's name."""
    busiest = max((count for name, count in uses.items() if not is_label(name)), default=0)
    nobody = {name for name, count in uses.items() if count <= busiest and is_label(name)}
    nobody |= {name for name in uses if name.startswith("# ")}  # a comment, or a title
    stamped = Counter(p.name for _, p, start, _ in parsed if p and start is not None)
    always = len(stamped) > 1 and all(uses[name] == count for name, count in stamped.items())
    if always and 3 * stamped.total() >= 2 * (uses.total() - sum(uses[name] for name in nobody)):
        speaking = {p.name for _, p, _, _ in parsed if p and _SENTENCE.fullmatch(p.rest)}
        nobody |= uses.keys() - stamped.keys() - speaking
    return nobody


def read_live_turns(lines: Iterable[str]) -> Iterator[Row]:
    """Each line is a row, which is given before the next line is read."""
    first, speaker = None, ""
    names: deque[str] = deque(maxlen=100)
    for number, (text, prefix, start, end) in enumerate(map(_parse, lines), 1):
        if not text.strip():
            continue
        if not (first := first or prefix):
            raise RowError(
                number,
                f'{text.strip()[:50]!r} is not a turn. Give lines of "Speaker: text", JSON or CSV, '
                "or --input-format plain if there are no speakers.",
            )
        doubt = None
        names.append(prefix.name if prefix else "")
        label = prefix and prefix.name != first.name and is_label(prefix.name)
        if prefix and not label and _names_a_speaker(prefix, first, names.count(prefix.name)):
            speaker, text = _unbracketed(prefix.name), prefix.rest
        elif prefix or _EARLY_COLON.match(text):
            doubt = more_words(number, text, speaker)
        yield timed_row(number, speaker, text, start, end)._replace(doubt=doubt)


def read_plain(lines: Iterable[str]) -> Iterator[Row]:
    """Each line that has words is a row."""
    for number, (text, _, start, end) in enumerate(map(_parse, lines), 1):
        if text.strip():
            yield timed_row(number, "", text, start, end)


def more_words(number: int, text: str, speaker: str) -> str:
    return (
        f"line {number}: {text.strip()[:50]!r:.50} was read as more words of {speaker!r}. "
        'If it is a turn, start it as the others start, or with just "Name: ".'
    )


def timed_row(number: int, speaker: str, text: str, start: float | None, end: float | None) -> Row:
    if start is not None and end is not None and end < start:
        raise RowError(
            number, f"it ends ({end:g}) before it starts ({start:g}). Correct its times."
        )
    return Row(number, "", speaker, text.strip(), start=start, end=end)


def _parse(line: str) -> _Parsed:
    """Find a time stamp before the name, between it and its colon, or after the colon."""
    if "[" in line and (span := _SECONDS.match(line)) and float(span[1]) <= float(span[2]):
        line = line[span.end() :]
        return _Parsed(line, find_prefix(line), float(span[1]), float(span[2]))
    if ":" not in line and "\uff1a" not in line:
        return _Parsed(line, None, None, None)
    line = _BOLD_NAME.sub(r"\1\2:", line) if "**" in line else line
    times: Sequence[str | None] = ()
    if (stamp := _STAMP.match(line)) or (
        (stamp := _BARE_STAMP.match(line))
        and (stamp.end() == len(line) or _opens_turn(line[stamp.end() :]))
    ):
        line, times = line[stamp.end() :], stamp.groups()
    elif (stamp := _STAMP_AFTER_NAME.match(line)) and (stamp[2] or looks_like_name(stamp[1])):
        line, times = (
            stamp[1] + line[stamp.end() :],
            stamp.group(2, 3) if stamp[2] else stamp.group(4, 5),
        )
    prefix = find_prefix(line)
    rest = prefix.rest if prefix and not times else ""
    if prefix and (stamp := _STAMP.match(rest) or _STAMP_IN_A_COLUMN.match(rest)):
        prefix, times = prefix._replace(rest=prefix.rest[stamp.end() :]), stamp.groups()
    start, end = times or (None, None)
    return _Parsed(line, prefix, clock(start) if start else None, clock(end) if end else None)


def _opens_turn(text: str) -> bool:
    prefix = find_prefix(text)
    return prefix is not None and (looks_like_name(prefix.name) or " " not in prefix.name)


def _names_a_speaker(prefix: Prefix, first: Prefix, uses: int) -> bool:
    """Tell a new turn from a wrapped line, such as `she said: no` or a lengthened `Ye:s`."""
    if prefix.name == first.name:
        return True
    if uses == 1 and _LIST_ITEM.match(prefix.name) and not _LIST_ITEM.match(first.name):
        return False
    words = prefix.name.partition("(")[0].split() or [prefix.name]
    lower = len(words) > 1 and words[0][0].islower() and not first.name[0].islower()
    prose = words[-1][0].islower() and (lower or (len(words) > 2 and uses == 1))
    if prose and not is_device(prefix.name):
        return False
    laid_out_alike = prefix.indent <= first.indent and prefix.spaced >= first.spaced
    return laid_out_alike or uses > 1 or _is_a_whole_turn(prefix)


def _is_a_whole_turn(prefix: Prefix) -> bool:
    return looks_like_name(prefix.name) and _SPOKEN.fullmatch(prefix.rest) is not None
