"""Which act follows which, and how far each pair is from chance."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from dialact.analysis.analysed import Analysed
from dialact.text.notes import is_note

Pairs = Counter[tuple[str, str]]


def transitions(item: Analysed, chosen: Sequence[bool]) -> dict[tuple[str, str], Pairs]:
    """For each speaker, the acts that begin straight after theirs: from `other` and `same`."""
    found: dict[tuple[str, str], Pairs] = {}
    said = (pair for pair in enumerate(item.conversation) if not is_note(pair[1].words))
    for (at, first), (_, then) in pairwise(said):
        if chosen[at] and not then.resumed:
            key = first.speaker, "same" if then.speaker == first.speaker else "other"
            found.setdefault(key, Counter())[first.act or "", then.act or ""] += 1
    return dict(sorted(found.items()))


def residuals(pairs: Pairs) -> Iterator[tuple[str, str, int, float, float | None]]:
    """Each cell of the table, with its count, expected count and Haberman's adjusted residual."""
    rows, columns, total = Counter[str](), Counter[str](), pairs.total()
    for (first, then), count in pairs.items():
        rows[first] += count
        columns[then] += count
    for first, row in sorted(rows.items()):
        for then, column in sorted(columns.items()):
            count, expected = pairs[first, then], row * column / total
            spread = math.sqrt(expected * (1 - row / total) * (1 - column / total))
            yield first, then, count, expected, (count - expected) / spread if spread else None
