"""A larger scorer's probabilities, for the bundled one to learn."""

import random
from collections.abc import Iterator, Sequence

import numpy as np

from dialact.analysis.acts import Act
from dialact.analysis.roles import OPENING
from dialact.analysis.scorer.scores import RESPONSES, Scores
from dialact.training.links.job import LinkJob
from dialact.training.links.targets import Outcome, Taught

_SPLICED = 0.25  # of the questions in the second form of a conversation
_LIKELY, _UNLIKELY = 0.5, 0.1


def judged(conversations: Sequence[Taught], teacher: LinkJob) -> Iterator[Taught]:
    """Each as it is and, if it has no times, with some answers taken out."""
    chance = random.Random(0)
    forms = [own.acts for own in conversations]
    for own in (own for own in conversations if own.acts[0].start is None):
        if len(spliced := own.spliced(_SPLICED, chance).acts) < len(own.acts):
            forms.append(spliced)
    return map(_taught, forms, teacher.scores(forms))


def _taught(acts: Sequence[Act], scores: Sequence[Scores]) -> Taught:
    result = Taught(acts, {})
    for at, (act, own) in enumerate(zip(acts, scores, strict=True)):
        result.follow_ups[act.index] = own.follow_up
        if own.follow_up > _UNLIKELY:
            result.when[act.index] = set(own.words[own.when > 0].tolist())
        if act.role in OPENING or own.follow_up > _UNLIKELY:
            later = [other.index for other in acts[at + 1 : at + 1 + len(own.stances)]]
            chances = dict(zip(later, own.outcomes[RESPONSES:].tolist(), strict=False))
            responses = frozenset(index for index, p in chances.items() if p > _LIKELY)
            result.outcomes[act.index] = Outcome(
                responses=responses,
                stance=int(own.stances[np.argmax(own.outcomes[RESPONSES:])].argmax()),
                chances=(own.outcomes[:RESPONSES].tolist(), chances),
            )
    return result
