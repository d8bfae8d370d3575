"""Plain text with one `Speaker: text` turn a line."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from dialact.formats.rows import Row, RowError

# Up to five words and a colon that belongs to no time of day and no address.
_PREFIX = re.compile(
    r"\s*((?:[^\s:：]{1,40}\s+){0,4}[^\s:：]{1,40})\s*[:：](?!(?<=\d:)\d|//)"  # noqa: RUF001
)


def read(lines: Sequence[str]) -> Iterator[Row]:
    """A line without a speaker goes on with the turn above it."""
    matches = [_PREFIX.match(line) for line in lines]
    uses = Counter(_name(match) for match in matches if match)
    turns: list[tuple[int, str, list[str]]] = []
    for number, (line, match) in enumerate(zip(lines, matches, strict=True), 1):
        name = _name(match) if match else ""
        if match and (not turns or uses[name] > 1 or _is_name(name, first=turns[0][1])):
            turns.append((number, name, [line[match.end() :]]))
        elif turns:
            turns[-1][2].append(line)
        elif line.strip():
            raise RowError(
                number,
                f"{line.strip()!r:.60} does not start with a speaker. Write each turn as "
                '"Speaker: text", or give a table with the columns "speaker" and "text".',
            )
    for number, speaker, texts in turns:
        yield Row(number, "", speaker, "".join(texts).strip())


def _name(match: re.Match[str]) -> str:
    return " ".join(match[1].split())


def _is_name(prefix: str, first: str) -> bool:
    """Tell a speaker who speaks once from a wrapped line such as `and she said: no`."""
    words = prefix.split()
    if first[0].islower():
        return len(words) <= len(first.split())
    return not words[0][0].islower() and not words[-1][0].islower()
