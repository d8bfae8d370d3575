"""Markdown in which users' text stays text."""

import re
from collections.abc import Iterable, Sequence

from dialact.core.words import squeezed

# An underscore inside a word is not mark-up.
_SPECIAL = re.compile(r"[\\`*\[\]<>|&]|(?<![^\W_])_|_(?![^\W_])")


def escaped(value: object) -> str:
    return _SPECIAL.sub(r"\\\g<0>", squeezed(str(value)))


def table(header: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    first, *others = ([escaped(cell) for cell in row] for row in (header, *rows))
    return "\n".join(f"| {' | '.join(line)} |" for line in (first, ["---"] * len(first), *others))
