"""Names and tags that people have spelled in more than one way."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

from dialact.core.conversation import Conversation

_LONGEST_CODE = 2


def commonest(names: Iterable[str]) -> dict[str, str]:
    """For each rarer spelling, the commonest that differs only in capitals or a closing mark."""
    first: dict[str, str] = {}
    ranked = (name for name, _ in Counter(names).most_common())
    pairs = ((name, first.setdefault(_plain(name), name)) for name in ranked)
    return {name: usual for name, usual in pairs if name != usual}


def respelled(conversation: Conversation, acts: Mapping[str, str]) -> Conversation:
    if not acts:
        return conversation
    segments = (replace(s, act=acts[s.act]) if s.act and s.act in acts else s for s in conversation)
    return replace(conversation, segments=tuple(segments))


def is_word(tag: str) -> bool:
    """A codebook may well mean two things by `Q` and `q`, but not by `Question` and `question`."""
    return len(tag) > _LONGEST_CODE


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().rstrip(".:")
