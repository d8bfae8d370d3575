"""From the scorer's probabilities to links, unanswered questions and follow-ups."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from dialact.analysis.acts import Act
from dialact.analysis.links import Exchanges
from dialact.analysis.roles import OPENING, PROMPTS, QUESTIONS
from dialact.analysis.scorer.relations import REACH
from dialact.analysis.scorer.scores import RESPONSES, STANCES, UNANSWERED, Scorer, Scores
from dialact.core.ahead import Map
from dialact.core.words import text_of

_PLACES = 2
_BEFORE, _FURTHEST = 2, 100  # acts
_AROUND_WHEN = " .,;:!?…\"'()"


class FollowUp(NamedTuple):
    confidence: float
    when: str | None


@dataclass
class Findings(Exchanges):
    stances: dict[int, str] = field(default_factory=dict)  # by what was responded to
    unanswered: dict[int, float] = field(default_factory=dict)  # with the confidence
    follow_ups: dict[int, FollowUp] = field(default_factory=dict)


def findings(acts: Sequence[Act], scorer: Scorer, reads: bool = True, map: Map = map) -> Findings:
    """Unless it `reads` the words, it finds only responses. In a monologue, only follow-ups."""
    found = Findings()
    least, is_dialogue = scorer.about, len({act.speaker for act in acts}) > 1
    scores = scorer(acts, reads, map)
    for at, (act, own) in enumerate(zip(acts, scores, strict=True)):
        if follows := reads and own.follow_up >= least.follow_up:
            found.follow_ups[act.index] = FollowUp(round(own.follow_up, _PLACES), _when(act, own))
        if not (is_dialogue and (follows or act.role in OPENING)):
            continue
        if act.role in PROMPTS:
            found.responses[act.index] = None
        later = acts[at + 1 : at + 1 + REACH]
        if listed := act.role in PROMPTS and reads and own.outcomes[UNANSWERED] >= least.unanswered:
            before, later = acts[max(0, at - _BEFORE) : at], _thread(acts, at)[:REACH]
            own = scorer.one([*before, act, *later], len(before))
            listed = own.outcomes[UNANSWERED] >= least.unanswered
        if listed:
            found.unanswered[act.index] = round(float(own.outcomes[UNANSWERED]), _PLACES)
        elif own.outcomes[RESPONSES:].sum() >= least.response:
            best = int(own.outcomes[RESPONSES:].argmax())
            found.add(act, later[best])
            if act.role not in QUESTIONS:
                found.stances[act.index] = STANCES[own.stances[best].argmax()]
    return found


def _thread(acts: Sequence[Act], at: int) -> Sequence[Act]:
    """What a second look at a question reads. In a chat, others' talk may bury the answer."""
    asker, later = acts[at].speaker, acts[at + 1 : at + 1 + _FURTHEST]
    if any(act.to == asker for act in later):
        later = [act for act in later if asker in (act.speaker, act.to)]
    return later


def _when(act: Act, scores: Scores) -> str | None:
    """The run of words whose tokens' odds add up to most, if any is likelier than not."""
    best, span, total, first = 0.0, slice(0), 0.0, 0
    for word, odds in zip(scores.words.tolist(), scores.when.tolist(), strict=True):
        if total <= 0:
            total, first = 0.0, word
        if (total := total + odds) > best:
            best, span = total, slice(first, word + 1)
    return text_of(act.said[span]).strip(_AROUND_WHEN) or None
