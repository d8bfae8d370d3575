"""What a teacher makes of the very words that the student is shown, and the loss against that."""

from collections.abc import Sequence

import torch
from torch import Tensor

from dialact.runtime.predict import END
from dialact.text.tokens import Tokens, Vocabulary
from dialact.text.windows import FRAME, Window, window
from dialact.training.joint.example import Example, Lesson
from dialact.training.joint.loss import Chains, at_words, head_loss
from dialact.training.joint.model import JointModel
from dialact.training.teacher import Teacher


def lesson(student: Window, tokens: Tokens, size: int, vocabulary: Vocabulary) -> Lesson:
    """The teacher's window, with the student's words in its middle. It may not hold them all."""
    first, width = student.words.start, min(size - FRAME, len(tokens))
    middle = int(tokens.scored[first] + tokens.scored[student.words.stop - 1]) // 2
    start = min(max(0, middle - width // 2), len(tokens) - width)
    own = window(tokens, start, start + width, vocabulary)
    low = max(first, own.words.start)
    high = max(low, min(student.words.stop, own.words.stop))
    places = own.positions[low - own.words.start : high - own.words.start]
    return Lesson(own, places, slice(low - first, high - first))


def state_errors(ours: Tensor, theirs: Tensor) -> Tensor:
    """How far each of the student's mapped states lies from the teacher's, standardised."""
    spread, mean = torch.std_mean(theirs := theirs.float(), dim=0, correction=0)
    return (ours.float() - (theirs - mean) / (spread + 1e-3)).square().mean(dim=1)


class Lessons:
    """A batch as the teacher reads it."""

    def __init__(self, batch: Sequence[Example], teacher: Teacher) -> None:
        self._batch = batch
        self._lessons = {row: own.lesson for row, own in enumerate(batch) if own.lesson}
        windows = [own.window for own in self._lessons.values()]
        self._scores, self._states = teacher.read(windows)

    def loss(
        self,
        scores: Tensor,
        group: int,
        heads: Sequence[tuple[slice, slice]],
        boundary_weight: float,
    ) -> Tensor:
        """For one group. `heads` has the student's columns and the teacher's for each."""
        lessons = {r: own for r, own in self._lessons.items() if self._batch[r].group == group}
        if not lessons:
            return scores.new_zeros(())
        ours, theirs = self._words(scores, self._scores, lessons)
        examples = [(self._batch[row], own.words) for row, own in lessons.items()]
        chains = Chains([example.chains[words] for example, words in examples], scores.device)
        hidden = chains.by_word([not example.given for example, _ in examples])
        total = scores.new_zeros(())
        for columns, teachers in heads:
            wanted = theirs[:, teachers]
            acts, ends = chains.pool(wanted).softmax(dim=1), wanted[:, END].sigmoid()
            own = ours[:, columns]
            total = total + head_loss(own, chains.pool(own), acts, ends, hidden * boundary_weight)
        return total

    def state_loss(self, states: Sequence[Tensor], model: JointModel) -> Tensor:
        total = states[0].new_zeros((), dtype=torch.float32)
        for own, teachers, mapping in zip(states, self._states, model.state_maps, strict=True):
            ours, theirs = self._words(own, teachers, self._lessons)
            total = total + state_errors(mapping(ours), theirs).sum()
        return total

    def _words(
        self, ours: Tensor, theirs: Tensor, lessons: dict[int, Lesson]
    ) -> tuple[Tensor, Tensor]:
        """The student's values and the teacher's, for the words that both read."""
        places = {r: self._batch[r].window.positions[own.words] for r, own in lessons.items()}
        rows = enumerate(self._lessons.items())
        teachers = {at: own.positions for at, (row, own) in rows if row in lessons}
        return at_words(ours, places), at_words(theirs, teachers)
