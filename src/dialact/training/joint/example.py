"""What the loss is given for one window."""

from dataclasses import dataclass

from dialact.text.tokens import Floats, Ints
from dialact.text.windows import Window


@dataclass(frozen=True)
class Example:
    """A window, and for each word that is scored in it, what to predict."""

    group: int
    window: Window
    ends: Floats | None  # None where the model is shown the boundaries, or may not learn them
    chains: Ints
    acts: Ints  # [words, the group's heads]; IGNORED for words that are only context
    chances: Floats | None = None  # a teacher's, for the first head: [all chains, acts]
    partial: bool = False  # `chances` is 1 for each possible act, and they may share it in any way
