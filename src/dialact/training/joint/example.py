"""What the loss is given for one window."""

from dataclasses import dataclass
from typing import NamedTuple

from dialact.text.tokens import Floats, Ints
from dialact.text.windows import Window


class Lesson(NamedTuple):
    """A teacher's window. At `positions` it scores these `words` of the student's."""

    window: Window
    positions: Ints
    words: slice


@dataclass(frozen=True)
class Example:
    """A window, and for each word that is scored in it, what to predict."""

    group: int
    window: Window
    given: bool  # the model is shown the boundaries, so does not learn them
    ends: Floats
    chains: Ints
    acts: Ints  # [words, the group's heads]; IGNORED for words that are only context
    chances: Floats | None = None  # for the first head: [the window's chains, acts]
    partial: bool = False  # `chances` is 1 for each possible act, and `ends` are not learned
    lesson: Lesson | None = None
