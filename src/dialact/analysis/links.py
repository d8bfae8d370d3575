"""From the scorer's probabilities to links, unanswered questions and follow-ups."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import TYPE_CHECKING, NamedTuple

from dialact.analysis.acts import Act
from dialact.analysis.roles import OPENING, PROMPTS, QUESTIONS
from dialact.core.ahead import Map
from dialact.core.conversation import Links
from dialact.core.words import text_of

if TYPE_CHECKING:
    from dialact.analysis.scorer.scores import Scorer, Scores

_PLACES = 2
_BEFORE, _FURTHEST = 2, 100  # acts
_AROUND_WHEN = " .,;:!?…\"'()"


class FollowUp(NamedTuple):
    confidence: float
    when: str | None


@dataclass
class Exchanges:
    """All by the index of each act's first segment."""

    responds_to: dict[int, int] = field(default_factory=dict)
    responses: dict[int, Act | None] = field(default_factory=dict)  # None where none came
    # These three are by what was responded to.
    delays: dict[int, float] = field(default_factory=dict)
    stances: dict[int, str] = field(default_factory=dict)
    unanswered: dict[int, float] = field(default_factory=dict)  # with the confidence
    follow_ups: dict[int, FollowUp] = field(default_factory=dict)

    def add(self, prompt: Act, response: Act, stance: str) -> None:
        self.responds_to[response.index], self.responses[prompt.index] = prompt.index, response
        asked = prompt.start if prompt.end is None else prompt.end
        if asked is not None and response.start is not None:
            self.delays[prompt.index] = round(response.start - asked, 3)
        if prompt.role not in QUESTIONS:
            self.stances[prompt.index] = stance

    def of(self, index: int) -> Links:
        response = self.responses.get(index)
        return Links(
            self.responds_to.get(index),
            bool(response) if index in self.responses else None,
            response.index if response else None,
            response.speaker if response else None,
            self.delays.get(index),
            self.stances.get(index),
            self.unanswered.get(index),
        )


def find_links(
    acts: Sequence[Act], reads: bool, map: Map = map, scorer: "Scorer | None" = None
) -> Exchanges:
    """Unless it `reads` the words, it finds only responses. In a monologue, only follow-ups."""
    from dialact.analysis.scorer.relations import REACH
    from dialact.analysis.scorer.scores import RESPONSES, STANCES, UNANSWERED, bundled_scorer

    scorer, found = scorer or bundled_scorer(), Exchanges()
    least, is_dialogue = scorer.about, len({act.speaker for act in acts}) > 1
    scores = scorer(acts := _in_time(acts), reads, map)
    for at, (act, own) in enumerate(zip(acts, scores, strict=True)):
        if follows := reads and own.follow_up >= least.follow_up:
            found.follow_ups[act.index] = FollowUp(round(own.follow_up, _PLACES), _when(act, own))
        if not (is_dialogue and (follows or act.role in OPENING)):
            continue
        if act.role in PROMPTS:
            found.responses[act.index] = None
        later = acts[at + 1 : at + 1 + REACH]
        outcomes = own.possible(act, later)
        if listed := act.role in PROMPTS and reads and outcomes[UNANSWERED] >= least.unanswered:
            before, later = acts[max(0, at - _BEFORE) : at], _thread(acts, at)[:REACH]
            own = scorer.one([*before, act, *later], len(before))
            outcomes = own.possible(act, later)
            listed = outcomes[UNANSWERED] >= least.unanswered
        if listed:
            found.unanswered[act.index] = round(float(outcomes[UNANSWERED]), _PLACES)
        elif outcomes[RESPONSES:].sum() >= least.response:
            best = int(outcomes[RESPONSES:].argmax())
            found.add(act, later[best], STANCES[own.stances[best].argmax()])
    return found


def _in_time(acts: Sequence[Act]) -> Sequence[Act]:
    """A question put during another's long row is listed after that row, which has its answer.

    Its turn goes back before the acts that were mostly said later.
    """
    ordered: list[Act] = []
    for _, group in groupby(acts, lambda act: act.speaker):
        turn = list(group)
        asks = any(act.role in PROMPTS for act in turn)
        for act in turn:
            at = len(ordered)
            if asks and at and _said_after(ordered[-1], act, 0):
                while at and _said_after(ordered[at - 1], act, 0.5):
                    at -= 1
            ordered.insert(at, act)
    return ordered


def _said_after(other: Act, act: Act, share: float) -> bool:
    """Whether it is another speaker's, and under this share of it was said when `act` began."""
    if other.start is None or act.start is None or other.speaker == act.speaker:
        return False
    return other.start + share * ((other.end or other.start) - other.start) > act.start


def _thread(acts: Sequence[Act], at: int) -> Sequence[Act]:
    """What a second look at a question reads. In a chat, others' talk may bury the answer."""
    asker, later = acts[at].speaker, acts[at + 1 : at + 1 + _FURTHEST]
    if any(act.to == asker for act in later):
        later = [act for act in later if asker in (act.speaker, act.to)]
    return later


def _when(act: Act, scores: "Scores") -> str | None:
    """The run of words whose tokens' odds add up to most, if any is likelier than not."""
    best, span, total, first = 0.0, slice(0), 0.0, 0
    for word, odds in zip(scores.words.tolist(), scores.when.tolist(), strict=True):
        if total <= 0:
            total, first = 0.0, word
        if (total := total + odds) > best:
            best, span = total, slice(first, word + 1)
    return text_of(act.said[span]).strip(_AROUND_WHEN) or None
