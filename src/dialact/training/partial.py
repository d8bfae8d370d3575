"""Data that is labelled in part: some segments are only context, or have several possible acts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby

from dialact.core.conversation import POSSIBLE, Conversation, Segment
from dialact.core.tagsets import UNCHECKED

IGNORED = -100  # in place of an act's column; torch's losses skip it

_CONTEXT = 100  # words on either side of a label, which is about a window


def labels(conversations: Iterable[Conversation]) -> list[Segment]:
    return [s for conversation in conversations for s in conversation if s.act != UNCHECKED]


def possible_acts(segment: Segment) -> list[str | None]:
    """Its act, and the others that its record allows: a list, or in a table's cell with spaces."""
    others = segment.extra.get(POSSIBLE) or ()
    return [segment.act, *(others if isinstance(others, list | tuple) else str(others).split())]


def is_partial(conversations: Iterable[Conversation]) -> bool:
    return any(s.act == UNCHECKED for conversation in conversations for s in conversation)


def excerpts(conversations: Iterable[Conversation]) -> list[Conversation]:
    """The labels with their context, so that a few in a large archive cost only their share."""
    return [part for c in conversations for part in (_around(c) if is_partial([c]) else [c])]


def _around(conversation: Conversation) -> Iterator[Conversation]:
    edges = [0, *accumulate(len(segment.words) for segment in conversation)]
    near = [False] * len(conversation)
    for index in (i for i, segment in enumerate(conversation) if segment.act != UNCHECKED):
        near[index] = True
        for step in (-1, 1):
            at = index + step
            while 0 <= at < len(near) and conversation[at].act == UNCHECKED:
                if edges[max(at, index)] - edges[min(at, index) + 1] >= _CONTEXT:
                    break
                near[at], at = True, at + step
    for wanted, run in groupby(range(len(near)), near.__getitem__):
        if wanted:
            places = list(run)
            segments = conversation.segments[places[0] : places[-1] + 1]
            yield replace(conversation, id=f"{conversation.id}/{places[0] + 1}", segments=segments)


def hold_out_labels(
    conversations: Sequence[Conversation], every: int
) -> tuple[list[Conversation], list[Conversation]]:
    """Validate on one label in `every`, from the ends of the conversations.

    Whole conversations will not do, since one may hold nearly all the labels.
    """
    train, val, seen = [], [], 0
    for conversation in conversations:
        places = [i for i, segment in enumerate(conversation) if segment.act != UNCHECKED]
        held = (seen + len(places)) // every - seen // every
        seen += len(places)
        if not held:
            train.append(conversation)
            continue
        # The context between the last label for training and the first to validate on is shared.
        cut = (places[-held - 1] + places[-held] + 1) // 2 if held < len(places) else 0
        train.append(replace(conversation, segments=conversation.segments[:cut]))
        val.append(replace(conversation, segments=conversation.segments[cut:]))
    return excerpts(filter(len, train)), excerpts(val)
