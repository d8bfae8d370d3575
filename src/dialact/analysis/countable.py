"""Keeps out of totals what would make them wrong: copies, lists of matches and mixed tag sets."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import PurePath

from dialact.analysis.analysed import ADD_GROUPS, Analysed, linking, no_group
from dialact.core.errors import DialactError, warn
from dialact.core.spelling import is_word, respelled
from dialact.core.tagsets import OneTagSet
from dialact.formats.results import FOUND

_LEAST_WORDS_OF_A_COPY = 20  # shorter calls without times may be alike by chance


def countable(items: Iterable[Analysed], linked: bool = True) -> Iterator[Analysed]:
    """With `linked`, it finds their links, and says where those and their measures are empty."""
    return linking(_countable(items, True)) if linked else _countable(items, False)


def _countable(items: Iterable[Analysed], linked: bool) -> Iterator[Analysed]:
    tagset, spellings = OneTagSet(), dict[str, str]()
    bare: set[str] = set()
    monologues: list[str] = []
    for item in without_copies(items):
        if FOUND in item.conversation[0].extra:
            raise DialactError(
                f"{item.place} holds the matches of dialact find, and not a whole conversation. "
                "Give the transcripts, with --where to choose among their segments."
            )
        item = _spelled_as_before(item, spellings)
        tagset.add(item.conversation, item.file or item.place)
        bare |= item.ungrouped
        if item.is_monologue:
            monologues.append(item.place)
        yield item
    if linked and monologues:
        warn(
            f"{len(monologues):,} of the conversations have one speaker, so they have no links, "
            f"and nothing in them counts as unanswered. See {monologues[0]}."
        )
    if linked and bare:
        warn(f"{no_group(bare)}, so links and the measures of roles are left empty. {ADD_GROUPS}")


def without_copies(items: Iterable[Analysed]) -> Iterator[Analysed]:
    seen: dict[int, list[tuple[str, int]]] = {}  # by the words: each file, and its acts
    copies: list[tuple[str, str]] = []
    for item in items:
        words = item.conversation.words
        said = hash((*((word.text, word.speaker) for word in words), words[0].start, words[-1].end))
        acts = hash(tuple((len(segment.words), segment.act) for segment in item.conversation))
        long = len(words) >= _LEAST_WORDS_OF_A_COPY or words[-1].end is not None
        earlier = seen.setdefault(said, [])
        for file, own in earlier[: 1 if long else None]:
            if file != item.file and (long or _named_alike(file, item.file)):
                if own != acts and item.has_own_acts:
                    raise DialactError(
                        f"{item.place} has the words of {file}, with other acts. Name only the "
                        "one to count, or compare them with dialact agreement."
                    )
                copies.append((item.file, file))
                break
        else:
            earlier.append((item.file, acts))
            yield item
    if copies:
        warn(
            f"{len(copies):,} of the conversations repeat one in another file word for word, and "
            f"were counted once. See {' and '.join(copies[0])}."
        )


def _named_alike(*files: str) -> bool:
    """As `call` and `call (1)` are, but not `call1` and `call10`."""
    short, long = sorted((PurePath(file).stem for file in files), key=len)
    return "copy" in f"{short} {long}".lower() or bool(re.match(rf"{re.escape(short)} ?\(\d", long))


def _spelled_as_before(item: Analysed, spellings: dict[str, str]) -> Analysed:
    """Acts that differ only in their capitals are one."""
    acts = filter(is_word, dict.fromkeys(segment.act or "" for segment in item.conversation))
    usual = {a: first for a in acts if (first := spellings.setdefault(a.casefold(), a)) != a}
    return replace(item, conversation=respelled(item.conversation, usual)) if usual else item
