"""Plain text with one `Speaker: text` turn a line."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dialact.formats.rows import Row, RowError

# Up to five words and a colon that belongs to no time of day and no address.
_PREFIX = re.compile(
    r"(\s*)((?:[^\s:\uff1a]{1,40}\s+){0,4}[^\s:\uff1a]{1,40})\s*[:\uff1a](?!(?<=\d:)\d\d|//)"
)
_EARLY_COLON = re.compile(r"\S.{0,80}?:\s")


class Prefix(NamedTuple):
    name: str
    indent: int
    spaced: bool  # white space follows the colon
    rest: str


def find_prefix(line: str) -> Prefix | None:
    if not (match := _PREFIX.match(line)):
        return None
    rest = line[match.end() :]
    return Prefix(" ".join(match[2].split()), len(match[1]), not rest[:1].strip(), rest)


def read(lines: Sequence[str]) -> Iterator[Row]:
    """A line without a speaker goes on with the turn above it."""
    prefixes = [find_prefix(line) for line in lines]
    uses = Counter(prefix.name for prefix in prefixes if prefix)
    first = next(filter(None, prefixes), None)
    turns: list[tuple[int, str, list[str]]] = []
    doubts: dict[int, str] = {}
    for number, (line, prefix) in enumerate(zip(lines, prefixes, strict=True), 1):
        if prefix and first and _names_a_speaker(prefix, first, uses[prefix.name]):
            turns.append((number, prefix.name, [prefix.rest]))
        elif turns:
            start, speaker, texts = turns[-1]
            texts.append(line)
            if prefix or _EARLY_COLON.match(line):
                doubts[start] = (
                    f"line {number}: {line.strip()!r:.50} was read as more words of {speaker!r}. "
                    'If it is a turn, start it with just "Name: ".'
                )
        elif line.strip():
            raise RowError(
                number,
                f"{line.strip()!r:.60} does not start with a speaker. Write each turn as "
                '"Speaker: text", without titles or time stamps, or give a table with the '
                'columns "speaker" and "text".',
            )
    for number, speaker, texts in turns:
        yield Row(number, "", speaker, "".join(texts).strip(), doubt=doubts.get(number))


def _names_a_speaker(prefix: Prefix, first: Prefix, uses: int) -> bool:
    """Tell a new turn from a wrapped line, such as `she said: no` or a lengthened `Ye:s`."""
    if prefix.name == first.name:
        return True
    words = prefix.name.split()
    prose = len(words) > 1 and words[0][0].islower() and words[-1][0].islower()
    if prose and not first.name[0].islower():
        return False
    laid_out_alike = prefix.indent <= first.indent and prefix.spaced >= first.spaced
    return laid_out_alike or uses > 1
