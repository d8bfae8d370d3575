"""Corpus text as a recogniser of telephone speech hears it: unpunctuated, one word in six wrong.

The rates follow a real recogniser's on Switchboard.
`benchmarks/accuracy/recogniser.py` compares the two.
"""

import random
import re
from collections.abc import Sequence

from dialact.core.conversation import Conversation
from dialact.text.conditions import lower, rewritten, uninterrupted

_EVENT = re.compile(r"<[^<>]*>")
# Each word's other spellings, and how often the recogniser chooses them.
_RESPELLED = {
    "uh": {"um": 0.16, "ah": 0.07, "a": 0.04, "er": 0.01, "": 0.06},
    "uh-huh": {"mhm": 0.6, "yeah": 0.03},
    "um": {"mhm": 0.08, "uh": 0.05},
    "huh-uh": {"mm": 0.5},
    "because": {"cause": 0.1},
    "yes": {"yeah": 0.15},
}
_JOINED = {
    "going to": "gonna", "kind of": "kinda", "lot of": "lotta", "got to": "gotta",
    "want to": "wanna", "all right": "alright", "they are": "they're", "it is": "it's",
}  # fmt: skip
# What it most often takes a word for, and the words that it most often adds.
_CONFUSED = {
    "a": "uh uh uh the the it an to", "and": "in in in in yeah", "are": "or", "but": "that",
    "can": "could", "got": "get", "has": "is", "her": "or", "him": "them", "i": "uh i've",
    "i'd": "i", "i've": "i", "in": "and", "is": "it it's", "it": "it's that and", "it's": "it",
    "of": "uh", "oh": "huh", "or": "are", "than": "and", "that": "it it and but", "that's": "that",
    "the": "a a a that they", "their": "they're there", "then": "than", "they": "i", "to": "too",
    "well": "oh", "you": "he", "you've": "you", "your": "or",
}  # fmt: skip
_ADDED = "and and and unk unk uh uh a a it the um i you of mhm at ah that to".split()  # noqa: SIM905
_UNKNOWN = "unk"

# The chance of an error: in general, straight after another, and at either end of a segment.
_WRONG, _WRONG_AGAIN, _WRONG_AT_EDGE = 0.085, 0.43, 0.2
_DELETED, _INSERTED, _UNKNOWN_WORD = 0.38, 0.14, 0.03  # shares of the errors
_KNOWN_CONFUSION, _CANDIDATES = 0.6, 24


def heard(conversation: Conversation, seed: object) -> Conversation:
    """Errors come in runs, and vary by call. Half of the calls have no interrupted acts."""
    chance = random.Random(f"{conversation.id}/{seed}")
    said = lower(uninterrupted(conversation) if chance.random() < 0.5 else conversation)
    said = rewritten(said, _without_events)
    whole = [word.text for word in said.words if not word.text.endswith("-")] or [_UNKNOWN]
    difficulty = chance.uniform(0.5, 1.5)

    def misheard(text: str) -> str:
        draw = chance.random()
        if draw < (_DELETED if len(text) < 5 else _DELETED / 2):
            return ""
        if draw > 1 - _INSERTED:
            return f"{chance.choice(chance.choice([_ADDED, whole]))} {text}"
        if text in _CONFUSED and chance.random() < _KNOWN_CONFUSION:
            return chance.choice(_CONFUSED[text].split())
        return _UNKNOWN if chance.random() < _UNKNOWN_WORD else _alike(text, whole, chance)

    def segment(texts: list[str]) -> list[str]:
        for place in range(len(texts) - 1):
            if (pair := " ".join(texts[place : place + 2])) in _JOINED and chance.random() < 0.5:
                texts[place : place + 2] = _JOINED[pair], ""
        wrong = False
        for place, text in enumerate(texts):
            risk = _WRONG if 0 < place < len(texts) - 1 else _WRONG_AT_EDGE
            risk = _WRONG_AGAIN if wrong else risk * difficulty
            if wrong := bool(text) and (text.endswith("-") or chance.random() < risk):
                texts[place] = misheard(text.rstrip("-"))
            elif others := _RESPELLED.get(text):
                weights = 1 - sum(others.values()), *others.values()
                [texts[place]] = chance.choices([text, *others], weights)
        return texts

    return rewritten(said, segment)


def _without_events(texts: list[str]) -> list[str]:
    """An event such as `<talking to the dog>` may span several words, whose places are kept."""
    return _EVENT.sub(lambda event: " " * event[0].count(" "), " ".join(texts)).split(" ")


def _alike(text: str, words: Sequence[str], chance: random.Random) -> str:
    """Of a few other words of the conversation, the one with most letters in common."""
    letters = set(text)
    others = (word for word in chance.choices(words, k=_CANDIDATES) if word != text)
    return max(
        others,
        key=lambda word: len(letters & set(word)) / len(letters | set(word)),
        default=_UNKNOWN,
    )
