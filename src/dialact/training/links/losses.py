"""What is right for a passage, by its marks and by a teacher, and the losses against that."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from dialact.analysis.roles import OPENING, QUESTIONS
from dialact.analysis.scorer.passages import WINDOW, Passage
from dialact.analysis.scorer.relations import OTHERS, REACH
from dialact.analysis.scorer.scores import NEEDS_NONE, RESPONSES, UNANSWERED
from dialact.text.tokens import Floats, Ints
from dialact.training.joint.lessons import state_errors
from dialact.training.links.targets import Outcome, Taught
from dialact.training.links.teacher import Lesson

_UNKNOWN = -1
_MAY_FOLLOW_UP = 0.1
_SOFTER = 2  # both models' log odds are divided by it, so that unlikely findings teach too


class Outputs(NamedTuple):
    """`when` is for each passage's tokens, and the others for all acts that are judged."""

    states: Tensor
    when: Tensor
    outcomes: Tensor
    stances: Tensor
    follow_ups: Tensor


class Example(NamedTuple):
    passage: Passage
    allowed: np.ndarray  # [acts, outcomes]; all, where nothing is known
    stances: Ints  # [acts, reach]
    follow_ups: Floats
    when: Floats
    lesson: Lesson | None  # its outcomes are 0 for an act that gets no response

    @property
    def teaches(self) -> bool:
        return bool(self.lesson or not self.allowed.all() or (self.follow_ups != _UNKNOWN).any())


def example_of(own: Taught, passage: Passage, reads: bool, lesson: Lesson | None) -> Example:
    size, others = len(passage.acts), passage.relations[:, :, 0] == OTHERS
    allowed, stances = np.ones((size, RESPONSES + REACH), bool), np.full((size, REACH), _UNKNOWN)
    follow_ups, when = (np.full(n, _UNKNOWN, np.float32) for n in (size, WINDOW))
    for row, at in enumerate(passage.acts):
        index = own.acts[at].index
        if outcome := own.outcomes.get(index):
            later = [own.acts[passage.acts.start + k].index for k in passage.later[row].tolist()]
            allowed[row] = _allowed(outcome, later, others[row], reads)
            if outcome.stance is not None and own.acts[at].role not in QUESTIONS:
                stances[row, allowed[row, RESPONSES:]] = outcome.stance
        if reads:
            follow_ups[row] = own.follow_ups.get(index, _UNKNOWN)
        if reads and (words := own.when.get(index)) is not None:
            tokens = slice(passage.edges[row] + 1, passage.edges[row + 1])
            when[tokens] = [word in words for word in passage.words[tokens].tolist()]
    part = _in_sight(lesson, own, passage.acts, others) if lesson and reads else None
    return Example(passage, allowed, stances.astype(np.int32), follow_ups, when, part)


def _allowed(outcome: Outcome, later: list[int], others: np.ndarray, reads: bool) -> np.ndarray:
    allowed = np.zeros(RESPONSES + REACH, bool)
    allowed[list(outcome.kinds)] = True
    allowed[RESPONSES:] = others & [outcome.or_any or own in outcome.responses for own in later]
    if not allowed.any():  # the response is out of sight, so it should at least not be listed
        allowed[NEEDS_NONE] = True
    if not reads:
        allowed[[NEEDS_NONE, UNANSWERED]] = allowed[:RESPONSES].any()
    return allowed


def _in_sight(lesson: Lesson, own: Taught, acts: range, others: np.ndarray) -> Lesson:
    outcomes, follow_ups, states = (values[acts.start : acts.stop] for values in lesson)
    outcomes = outcomes.copy()
    outcomes[:, NEEDS_NONE] += outcomes[:, RESPONSES:].sum(axis=1, where=~others)
    outcomes[:, RESPONSES:] *= others
    outcomes[~((follow_ups > _MAY_FOLLOW_UP) | [own.acts[at].role in OPENING for at in acts])] = 0
    return Lesson(outcomes, follow_ups, states)


def marks_losses(outputs: Outputs, batch: Sequence[Example]) -> dict[str, Tensor]:
    """One for each thing that is known."""
    allowed, stance, follow_up, when = _joined([own[1:-1] for own in batch], outputs.when.device)
    asked, said = ~allowed.all(dim=1), stance != _UNKNOWN
    stances = outputs.stances[said], stance[said].long()
    return {
        "outcome": -outputs.outcomes.masked_fill(~allowed, -torch.inf).logsumexp(dim=1)[asked],
        "stance": functional.cross_entropy(*stances, reduction="none"),
        "follow-up": _binary(outputs.follow_ups, follow_up),
        "when": _binary(outputs.when.flatten(), when),
    }


def lesson_losses(
    outputs: Outputs, batch: Sequence[Example], state_map: nn.Module
) -> tuple[Tensor, Tensor]:
    """Summed, against the teacher's probabilities and against its states."""
    device = outputs.when.device
    outcomes, follow_ups, states = _joined([own.lesson for own in batch if own.lesson], device)
    taught = [bool(own.lesson) for own in batch for _ in own.passage.acts]
    rows = torch.tensor(taught, device=device).nonzero()[:, 0]
    ours = (outputs.outcomes[rows] / _SOFTER).log_softmax(dim=1)
    softened = functional.normalize(outcomes ** (1 / _SOFTER), p=1)
    follows = _binary(outputs.follow_ups[rows] / _SOFTER, (follow_ups.logit() / _SOFTER).sigmoid())
    answers = _SOFTER * (follows.sum() - (softened * ours).sum())
    return answers, state_errors(state_map(outputs.states[rows]), states).sum()


def _joined(rows: Sequence[Sequence[np.ndarray]], device: torch.device) -> list[Tensor]:
    return [torch.as_tensor(np.concatenate(own), device=device) for own in zip(*rows, strict=True)]


def _binary(logits: Tensor, wanted: Tensor) -> Tensor:
    known = wanted != _UNKNOWN
    return functional.binary_cross_entropy_with_logits(
        logits[known], wanted[known], reduction="none"
    )
