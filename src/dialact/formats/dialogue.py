"""Text with one `Speaker: text` turn a line, perhaps with time stamps; or with no speakers."""

import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from dialact.formats.rows import Row, RowError, parse_row

# Up to eight words and a colon that belongs to no time of day and no address.
_PREFIX = re.compile(
    r"(\s*+)((?:[^\s:\uff1a]{1,40}\s++){0,7}[^\s:\uff1a]{1,40})\s*+[:\uff1a](?!(?<=\d:)\d\d|//)"
)
_EARLY_COLON = re.compile(r"\S.{0,80}?:\s")
_BOLD_NAME = re.compile(r"^(\s*+)\*\*([^*:]{1,60})(?::\*\*|\*\*:)")

CLOCK = r"\d{1,3}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?"
_SPAN = rf"({CLOCK})(?: ?(?:-|-->|\u2013) ?({CLOCK}))?"
_BRACKETED = rf"[\[(]{_SPAN}[\])]"
_STAMP = re.compile(rf"\s*+{_BRACKETED}:?(?!\S)\s*+")
_BARE_STAMP = re.compile(rf"\s*+{_SPAN}(?:\s++[-\u2013])?(?!\S)\s*+")
_STAMP_AFTER_NAME = re.compile(rf"([^:\[(]{{1,80}})(?:{_BRACKETED}|\s{_SPAN})(?=:\s|:$)")
_PARTICLES = {"van", "von", "de", "der", "den", "da", "di", "del", "la", "le", "al", "bin"}


class Prefix(NamedTuple):
    name: str
    indent: int
    spaced: bool  # white space follows the colon
    rest: str


class Line(NamedTuple):
    text: str  # without its time stamp
    prefix: Prefix | None
    times: Sequence[str | None]


def find_prefix(line: str) -> Prefix | None:
    if not (match := _PREFIX.match(line)):
        return None
    rest = line[match.end() :]
    return Prefix(" ".join(match[2].split()), len(match[1]), not rest[:1].strip(), rest)


def looks_like_name(text: str) -> bool:
    """True of `Dr. de Vries (Host)`, and false of `See you at`."""
    words = text.partition("(")[0].split()
    return bool(words) and all(not w[0].islower() or w in _PARTICLES for w in words)


def has_speakers(lines: Sequence[str]) -> bool:
    """Whether the lines are turns: they open with one, or a name recurs, or many have one."""
    prefixes = [_parse(line).prefix for line in lines[:500] if line.strip()]
    uses = Counter(prefix.name for prefix in prefixes if prefix and prefix.spaced)
    names = [name for name in uses if looks_like_name(name)]
    if prefixes and (first := prefixes[0]) and (len(first.name.split()) < 3 or first.name in names):
        return True
    return uses.total() > len(uses) or len(names) > max(1, len(prefixes) / 4)


def read_turns(lines: Sequence[str]) -> Iterator[Row]:
    """A line without a speaker goes on with the turn above it."""
    parsed = [_parse(line) for line in lines]
    uses = Counter(line.prefix.name for line in parsed if line.prefix)
    first = next((line.prefix for line in parsed if line.prefix), None)
    turns: list[tuple[int, str, Sequence[str | None], list[str]]] = []
    doubts: dict[int, str] = {}
    stamp: Sequence[str | None] = ()  # one on a line of its own belongs to the next line
    for number, (text, prefix, times) in enumerate(parsed, 1):
        if not text.strip():
            stamp = times or stamp
            continue
        times, stamp = times or stamp, ()
        if prefix and first and _names_a_speaker(prefix, first, uses[prefix.name]):
            turns.append((number, prefix.name.strip("[]"), times, [prefix.rest]))
            continue
        if not turns:
            doubts[number] = (
                f"line {number}: {text.strip()!r:.50} has no speaker. If it is a title, delete it."
            )
        if not turns or times:
            turns.append((number, turns[-1][1] if turns else "", times, []))
        start, speaker, _, texts = turns[-1]
        texts.append(text)
        if speaker and (prefix or _EARLY_COLON.match(text)):
            doubts[start] = _more_words(number, text, speaker)
    for number, speaker, times, texts in turns:
        yield _row(number, speaker, " ".join(texts), times)._replace(doubt=doubts.get(number))


def read_live_turns(lines: Iterable[str]) -> Iterator[Row]:
    """As `read_turns`, but each line is a row, which is given before the next line is read."""
    first, speaker = None, ""
    names: deque[str] = deque(maxlen=100)
    for number, (text, prefix, times) in enumerate(map(_parse, lines), 1):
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
        if prefix and _names_a_speaker(prefix, first, names.count(prefix.name)):
            speaker, text = prefix.name.strip("[]"), prefix.rest
        elif prefix or _EARLY_COLON.match(text):
            doubt = _more_words(number, text, speaker)
        yield _row(number, speaker, text, times)._replace(doubt=doubt)


def read_plain(lines: Iterable[str]) -> Iterator[Row]:
    """Each line is a row."""
    for number, (text, _, times) in enumerate(map(_parse, lines), 1):
        yield _row(number, "", text, times)


def _more_words(number: int, text: str, speaker: str) -> str:
    return (
        f"line {number}: {text.strip()!r:.50} was read as more words of {speaker!r}. "
        'If it is a turn, start it with just "Name: ".'
    )


def _row(number: int, speaker: str, text: str, times: Sequence[str | None]) -> Row:
    if not times:
        return Row(number, "", speaker, text.strip())
    return parse_row(number, {"speaker": speaker, "text": text, "start": times[0], "end": times[1]})


def _parse(line: str) -> Line:
    """Find a time stamp before the name, between it and its colon, or after the colon."""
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
    if prefix and not times and (stamp := _STAMP.match(prefix.rest)):
        prefix, times = prefix._replace(rest=prefix.rest[stamp.end() :]), stamp.groups()
    return Line(line, prefix, times)


def _opens_turn(text: str) -> bool:
    prefix = find_prefix(text)
    return prefix is not None and (looks_like_name(prefix.name) or " " not in prefix.name)


def _names_a_speaker(prefix: Prefix, first: Prefix, uses: int) -> bool:
    """Tell a new turn from a wrapped line, such as `she said: no` or a lengthened `Ye:s`."""
    if prefix.name == first.name:
        return True
    words = prefix.name.partition("(")[0].split() or [prefix.name]
    lower = len(words) > 1 and words[0][0].islower() and not first.name[0].islower()
    if words[-1][0].islower() and (lower or (len(words) > 2 and uses == 1)):
        return False
    laid_out_alike = prefix.indent <= first.indent and prefix.spaced >= first.spaced
    return laid_out_alike or uses > 1
