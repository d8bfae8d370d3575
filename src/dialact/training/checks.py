"""Checks of labelled data, for what would train, but not as its author meant."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import filterfalse, pairwise

from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError, warn
from dialact.core.spelling import commonest, is_word
from dialact.training.partial import labels

_RARE = 5
_MOST_SHOWN = 12
_LEAST_WORDS_OF_A_COPY = 20


def check(splits: Mapping[str, Sequence[Conversation]]) -> None:
    """`splits` are those for training, validation and testing, in that order."""
    for message in _tags(splits):
        warn(message)


def inner_cuts(conversation: Conversation) -> int:
    """How many boundaries lie inside turns."""
    return sum(a.speaker == b.speaker for a, b in pairwise(conversation))


def sorted_by_tag(conversation: Conversation) -> bool:
    """Whether this is a list of examples with each tag's together, rather than talk."""
    acts = [segment.act for segment in conversation]
    kinds = len(set(acts))
    runs = 1 + sum(a != b for a, b in pairwise(acts))
    return 1 < kinds == runs and len(acts) >= max(30, _RARE * kinds)


def _tags(splits: Mapping[str, Sequence[Conversation]]) -> Iterator[str]:
    uses = {name: Counter(s.act or "" for s in labels(part)) for name, part in splits.items()}
    trained, *_ = uses.values()
    if len(trained) == 1:
        yield f"every training segment has the tag {next(iter(trained))!r:.40}."
    if rare := Counter({act: times for act, times in trained.items() if times < _RARE}):
        yield (
            f"rare tags, with under {_RARE} training segments: {_listed(rare)}. "
            "The model will seldom give them. Label more, or merge them with others."
        )
    for split, own in uses.items():
        if unseen := Counter({act: times for act, times in own.items() if act not in trained}):
            yield (
                f"the {split} data has tags that the training data lacks: {_listed(unseen)}. "
                "Their segments count as errors."
            )


def without_copies(
    train: list[Conversation], held_out: Sequence[Conversation]
) -> list[Conversation]:
    """A model that trained on what it is scored on would seem better than it is."""

    def said(conversation: Conversation) -> tuple[str, ...]:
        return tuple(word.text for segment in conversation for word in segment.words)

    texts = {own for c in held_out if len(own := said(c)) >= _LEAST_WORDS_OF_A_COPY}
    kept = [conversation for conversation in train if said(conversation) not in texts]
    if not labels(kept):
        raise DialactError(
            "every training conversation is also in the validation or test data. Give those "
            "conversations of their own."
        )
    if copies := len(train) - len(kept):
        warn(f"left out {copies:,} training conversations that are also held out for scoring.")
    return kept


def usual_spellings(conversations: Sequence[Conversation]) -> dict[str, str]:
    """For each tag that differs from a commoner one only in its capitals, that one."""
    usual = commonest(segment.act or "" for segment in labels(conversations))
    usual = {rare: own for rare, own in usual.items() if rare.casefold() == own.casefold()}
    for rare in filterfalse(is_word, usual):
        raise DialactError(
            f"the tags {rare!r} and {usual[rare]!r} differ only in case. If they are one, spell "
            "them alike, and otherwise rename one."
        )
    return usual


def _listed(uses: Counter[str]) -> str:
    shown = (f"{act!r:.40} ({times:,})" for act, times in uses.most_common(_MOST_SHOWN))
    return ", ".join(shown) + (f" and {len(uses) - _MOST_SHOWN} more" * (len(uses) > _MOST_SHOWN))
