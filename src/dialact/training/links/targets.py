"""From marks on words to what the scorer should say of each act, in a conversation's variants."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from dialact.analysis.acts import Act, words_of
from dialact.analysis.analysed import analyse
from dialact.analysis.roles import OPENING, QUESTIONS, TELLING, Role
from dialact.analysis.scorer.scores import NEEDS_NONE, UNANSWERED
from dialact.core.conversation import Conversation
from dialact.corpora.links.marks import (
    NO_FOLLOW_UP,
    NO_RESPONSE,
    OF_A_STATEMENT,
    STANCE_MARKS,
    Mark,
)

_KINDS = {"N": (NEEDS_NONE,), "U": (UNANSWERED,), NO_RESPONSE: (NEEDS_NONE, UNANSWERED)}
_CUT_SHORT = 0.3
_FEWEST_WORDS = 4  # of a question that surely wants an answer, and of a reply that says something
_FURTHEST_SPLICE, _LEFT_AFTER_IT = 40, 4  # acts
_GROUP_ROLES = dict.fromkeys(QUESTIONS, Role.QUESTION)
_GROUP_ROLES |= dict.fromkeys(OPENING - QUESTIONS, Role.REQUEST)
_GROUP_ROLES |= dict.fromkeys((Role.YES, Role.NO, Role.ACKNOWLEDGEMENT, Role.REACTION), Role.REPLY)


@dataclass(frozen=True)
class Outcome:
    """Any of these is right. Without `responses`, so is any later act if `or_any`."""

    kinds: tuple[int, ...] = ()
    responses: frozenset[int] = frozenset()
    stance: int | None = None
    or_any: bool = False


@dataclass(frozen=True)
class Taught:
    """Acts, and what is known of them by their indexes."""

    acts: Sequence[Act]
    outcomes: dict[int, Outcome]
    follow_ups: dict[int, bool] = field(default_factory=dict)
    when: dict[int, set[int]] = field(default_factory=dict)  # the words that say it

    def untimed(self) -> "Taught":
        return replace(self, acts=[replace(act, start=None, end=None) for act in self.acts])

    def by_groups(self) -> "Taught":
        """As a codebook gives it, which tells only each act's group."""
        acts = [replace(act, role=_GROUP_ROLES.get(act.role, act.role)) for act in self.acts]
        return replace(self, acts=acts)

    def misattributed(self, chance: random.Random) -> "Taught":
        """Half of the turns that answer go to the asker, as when a recogniser confuses voices."""
        askers = {
            response: act.speaker
            for act in self.acts
            if act.role in QUESTIONS and act.index in self.outcomes
            for response in self.outcomes[act.index].responses
        }
        acts: list[Act] = []
        for _, group in groupby(self.acts, lambda act: act.speaker):
            turn = list(group)
            asker = next((askers[act.index] for act in turn if act.index in askers), None)
            moved = asker is not None and chance.random() < 0.5
            acts += (replace(act, speaker=asker or "") for act in turn) if moved else turn
        return replace(self, acts=acts)

    def cropped(self, chance: random.Random) -> "Taught | None":
        """A few acts around one question. They end soon after its answer, or else before it."""
        places = {act.index: at for at, act in enumerate(self.acts)}
        answers = {
            places[index]: min(places[response] for response in own.responses)
            for index, own in self.outcomes.items()
            if own.responses and _surely_asks(self.acts[places[index]])
        }
        if not answers:
            return None
        at, answer = chance.choice(sorted(answers.items()))
        index, stop = self.acts[at].index, answer + chance.randint(1, 3)
        outcome = self.outcomes[index]
        if chance.random() < _CUT_SHORT and answer > at:
            outcome, stop = Outcome((UNANSWERED,)), chance.randint(at + 1, answer)
        acts = self.acts[max(0, at - chance.randrange(6)) : stop]
        return replace(self, acts=acts, outcomes={index: outcome})

    def spliced(self, share: float, chance: random.Random) -> "Taught":
        """Some questions are talked past: a later turn stands in the place of their answer."""
        acts, outcomes, at = list(self.acts), dict(self.outcomes), 0
        while (at := at + 1) < len(acts):
            if chance.random() < share and (cuts := list(_splices(acts, at, outcomes))):
                cut = chance.choice(cuts)
                gone = {act.index for act in acts[cut]}
                outcomes = {k: own for k, own in outcomes.items() if not own.responses & gone}
                outcomes[acts[at].index] = Outcome((UNANSWERED,))
                del acts[cut]
        return replace(self, acts=acts, outcomes=outcomes)


def _surely_asks(act: Act) -> bool:
    return act.role in (Role.OPEN, Role.CLOSED) and act.words >= _FEWEST_WORDS


def _splices(acts: list[Act], at: int, outcomes: dict[int, Outcome]) -> Iterator[slice]:
    question, own = acts[at], outcomes.get(acts[at].index)
    if not (own and _surely_asks(question)):
        return
    last = min(at + _FURTHEST_SPLICE, len(acts) - _LEFT_AFTER_IT)
    turns = [k for k in range(at + 1, last) if acts[k].speaker != acts[k - 1].speaker]
    answer = next((k for k in range(at + 1, last) if acts[k].index in own.responses), last)
    for turn in turns[2:]:
        act = acts[turn]
        says_something = act.role in (Role.STATEMENT, *OPENING) and act.words >= _FEWEST_WORDS
        if turn > answer and act.speaker == acts[answer].speaker and says_something:
            yield slice(turns[0], turn)


def taught(conversation: Conversation, marks: Sequence[Mark], whole: bool) -> Taught:
    """If the marks are `whole`, they name every follow-up and every unanswered question."""
    acts = analyse(conversation).acts
    pairs = zip(acts, words_of(conversation, acts), strict=True)
    places = {word: (act, at) for act, words in pairs for at, word in enumerate(words)}

    def under(start: int, stop: int) -> list[Act]:
        """The acts that these words touch, with the best fit first."""
        found = [places[word][0] for word in range(start, stop) if word in places]
        sizes = {act.index: sum(own is act for own in found) for act in found}
        return sorted({a.index: a for a in found}.values(), key=lambda act: -sizes[act.index])

    unmarked = Outcome((NEEDS_NONE,), or_any=True)
    outcomes = {act.index: unmarked for act in acts if whole and act.role in OPENING}
    result = Taught(acts, outcomes, {act.index: False for act in acts if whole})
    for mark in sorted(marks, key=lambda mark: mark.kind == "U"):
        if not (own := under(mark.start, mark.stop)):
            continue
        if mark.kind == NO_FOLLOW_UP:
            result.follow_ups.update((act.index, False) for act in own)
            continue
        if mark.kind == "F":
            for act in own[1:]:
                result.follow_ups.pop(act.index, None)
            result.follow_ups[own[0].index] = True
            result.when.setdefault(own[0].index, set())
            for act, at in filter(None, map(places.get, range(*(mark.other or (0, 0))))):
                result.when.setdefault(act.index, set()).add(at)
            continue
        responses = frozenset(act.index for act in under(*(mark.other or (0, 0))))
        stance = STANCE_MARKS.index(mark.kind) if mark.kind in STANCE_MARKS else None
        if mark.kind == "A" and whole:  # to give what was asked for is to accept the request
            stance = 0
        outcome = Outcome(_KINDS.get(mark.kind, ()), responses, stance)
        prompts = [act for act in own if act.role in OPENING]
        for act in prompts[:1] or own[: mark.kind in (*STANCE_MARKS, "A", "U") and whole]:
            is_no_question = mark.kind == OF_A_STATEMENT and act.role in QUESTIONS
            outcomes[act.index] = Outcome((NEEDS_NONE,)) if is_no_question else outcome
    return result


def by_next_turn(conversation: Conversation) -> Taught:
    """Without marks: a question that ends its turn is taken to be answered in the next one."""
    acts, outcomes = analyse(conversation).acts, {}
    for at, act in enumerate(acts):
        if _surely_asks(act):
            turn = []
            for later in acts[at + 1 :]:
                if later.speaker == act.speaker:
                    break
                turn += [later.index] * (later.role in TELLING)
            if turn:
                outcomes[act.index] = Outcome(responses=frozenset(turn))
    return Taught(acts, outcomes)
