"""What a record or a table's row states beyond its own fields, taken out of its other keys."""

import json
import sys
from collections.abc import Mapping, Sequence
from itertools import chain, repeat
from typing import Any

from dialact.core.extra import NO_EXTRA, Extra, as_text, is_true
from dialact.core.record import ESTIMATES, KNOWN
from dialact.core.tagsets import TAGSETS
from dialact.core.words import Word, split_text, words_in
from dialact.formats import limits
from dialact.formats.rows import Row, is_missing
from dialact.formats.timing import seconds

_KNOWN = frozenset(KNOWN)
_ROUNDING = 0.0015  # seconds


def with_stated(row: Row, other: Mapping[str, Any], times: bool = True) -> Row:
    """The row with its other keys. Without `times`, its words' own are not wanted."""
    if _KNOWN.isdisjoint(other):
        return row._replace(extra=Extra(other)) if other else row
    rest = dict(other)
    listed = rest.pop("word_times", None)
    tagset, model, ends, letters = (
        "" if is_missing(text := as_text(rest.pop(key, None)).strip()) else text
        for key in ("tagset", "tagged_with", "ends_message", "word_estimates")
    )
    if not (tagset in TAGSETS or (tagset and (model or "checked" in other))):
        # dialact never writes them so, which makes them the user's own.
        own = {"input_tagset": tagset, "input_tagged_with": model}
        rest, tagset, model = rest | {key: text for key, text in own.items() if text}, "", ""
    if times and listed and not (isinstance(listed, str) and is_missing(listed)):
        if timed := with_times(row, listed, edges_count=True):
            row = timed
        else:
            rest["input_word_times"] = listed
    if len(letters) == len(row.timed) > 0 and ESTIMATES.keys() >= set(letters):
        row = row._replace(estimates=letters)
    return row._replace(
        tagset=sys.intern(tagset) or None,
        model=sys.intern(model) or None,
        ends_message=is_true(ends) if ends else None,
        extra=Extra(rest) if rest else NO_EXTRA,
    )


def with_times(row: Row, listed: Any, edges_count: bool = False) -> Row | None:
    """The row with a start and an end for each word, or None if that is not what is listed."""
    limits.WORDS_TOGETHER.check_words(row.text)
    try:
        pairs = json.loads(listed) if isinstance(listed, str) else listed
        starts, ends = zip(*((seconds(start), seconds(end)) for start, end in pairs), strict=True)
    except (TypeError, ValueError, OverflowError, RecursionError):
        return None
    # Where the text has more words than times, they may be those of what lies between spaces.
    texts = own if len(own := split_text(row.text)) == len(starts) else row.text.split()
    if len(texts) != len(starts):
        return unfitting(row)
    if edges_count and (_moved(row.start, starts) or _moved(row.end, (*starts, *ends))):
        return unfitting(row)
    words = map(Word, texts, repeat(row.speaker), starts, ends)
    return row.with_words(words if texts is own else chain.from_iterable(map(words_in, words)))


def _moved(edge: float | None, times: Sequence[float | None]) -> bool:
    """Whether someone has given the record a time that none of its words has."""
    return edge is not None and all(t is None or abs(t - edge) > _ROUNDING for t in times)


def unfitting(row: Row) -> Row:
    return row._replace(doubt=f"the word times of {row.text!r:.40} were left out: they do not fit.")
