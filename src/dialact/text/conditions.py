"""The forms in which a labelled conversation is trained on and tested."""

import re
from collections.abc import Callable
from dataclasses import replace
from itertools import groupby

from dialact.core.conversation import Conversation, Segment
from dialact.core.words import Word, split_text
from dialact.text.coding import given_pieces

_PUNCTUATION = re.compile(r"[^\w'<>-]|_")


def lower(conversation: Conversation) -> Conversation:
    """Lower-case, without punctuation but `'-<>`, and without lone or segment-final dashes."""

    def rewrite(texts: list[str]) -> list[str]:
        texts = [_PUNCTUATION.sub("", text.lower()) for text in texts]
        if kept := [i for i, text in enumerate(texts) if text]:
            texts[kept[-1]] = texts[kept[-1]].rstrip("-")
        return _blank_dashes(texts)

    return rewritten(conversation, rewrite)


def without_dashes(conversation: Conversation) -> Conversation:
    """Drop the lone dashes with which SwDA's annotators marked unfinished units."""
    return rewritten(conversation, _blank_dashes)


def whole_turns(conversation: Conversation) -> Conversation:
    """Merge each speaker's neighbouring rows and forget the labels, as in a user's transcript."""
    turns = groupby(conversation.words, lambda word: word.speaker)
    return Conversation(conversation.id, tuple(Segment(tuple(words)) for _, words in turns))


def untimed(conversation: Conversation) -> Conversation:
    segments = (
        replace(s, words=tuple(Word(w.text, w.speaker, spaced=w.spaced) for w in s.words))
        for s in conversation
    )
    return replace(conversation, segments=tuple(segments))


def closed_turns(conversation: Conversation) -> Conversation:
    """Let no act run from one turn into a later one, for a model that sees a turn at a time."""
    turns = groupby(conversation.segments, lambda segment: segment.speaker)
    parts = ((replace(first, resumed=False), *rest) for _, (first, *rest) in turns)
    return replace(conversation, segments=tuple(segment for part in parts for segment in part))


def uninterrupted(conversation: Conversation) -> Conversation:
    """Join each resumed piece to its start, so that whoever interrupted it follows it."""
    acts: dict[int, Segment] = {}
    for piece, segment in zip(given_pieces(conversation), conversation, strict=True):
        start = acts.get(piece.chain, replace(segment, words=(), resumed=False))
        acts[piece.chain] = replace(start, words=start.words + segment.words)
    return replace(conversation, segments=tuple(acts.values()))


def single_tag(conversation: Conversation) -> Conversation:
    """Give every segment the same act, which leaves only segmentation to learn."""
    segments = (replace(s, act="segment", act_name="Segment") for s in conversation.segments)
    return replace(conversation, segments=tuple(segments))


FORMS: dict[str, Callable[[Conversation], Conversation]] = {
    "original": lambda conversation: conversation,
    "lower": lower,
    "no-dashes": without_dashes,
}


def _blank_dashes(texts: list[str]) -> list[str]:
    return [text if text.strip("-") else "" for text in texts]


def rewritten(
    conversation: Conversation, rewrite: Callable[[list[str]], list[str]]
) -> Conversation:
    """Respell each segment's words. A blanked word goes, and so does a segment left with none."""
    segments, started = [], set()
    for piece, segment in zip(given_pieces(conversation), conversation, strict=True):
        texts = rewrite([word.text for word in segment.words])
        words = tuple(
            word if text == word.text else replace(word, text=text)
            for word, spelling in zip(segment.words, texts, strict=True)
            for text in split_text(spelling)
        )
        if words:
            start_lost = piece.resumed and piece.chain not in started
            segments.append(
                replace(segment, words=words, resumed=segment.resumed and not start_lost)
            )
            started.add(piece.chain)
    return replace(conversation, segments=tuple(segments))
