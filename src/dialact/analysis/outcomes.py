"""What groups can be compared on, and each conversation's value for it."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from dialact.analysis.measures import FUNCTIONS, RATES, Labels, Tally, ratio
from dialact.core.errors import DialactError
from dialact.core.tagsets import GROUPS
from dialact.stats.groups import Array

# What a count of acts may be divided by, and what to call the result.
PER = {
    "segment": "Share of acts",
    "turn": "Acts per turn",
    "words": "Acts per 100 words",
    "minute": "Acts per minute",
}


class Outcome(NamedTuple):
    kind: str  # measure, function, group or act
    measure: str
    name: str

    @property
    def is_count(self) -> bool:
        return self.kind != "measure"

    def count(self, tally: Tally) -> int:
        if self.kind == "function":
            return tally.roles[FUNCTIONS[self.measure]]
        if self.kind == "group":
            return tally.groups[self.measure.removeprefix("any_")]
        return tally.acts[self.measure]


def outcomes_of(labels: Labels, wanted: Sequence[str] = ()) -> list[Outcome]:
    """All that these acts can give, or else the wanted ones, in their order."""
    acts, tell = labels.acts, labels.tell
    used = {group for _, group in acts.values()}
    known = [
        *(Outcome("measure", key, name) for key, name in RATES.items() if tell(key)),
        *(Outcome("function", k, k.replace("_", " ").capitalize()) for k in FUNCTIONS if tell(k)),
        *(Outcome("group", f"any_{group}", f"Any {group}") for group in GROUPS if group in used),
        *(Outcome("act", act, name) for act, (name, _) in acts.items()),
    ]
    return list(dict.fromkeys(_named(name, known) for name in wanted)) or known


def _named(name: str, known: list[Outcome]) -> Outcome:
    exact = (own for own in known if own.measure == name)
    alike = (
        own for own in known if name.casefold() in (own.measure.casefold(), own.name.casefold())
    )
    if found := next(exact, None) or next(alike, None):
        return found
    raise DialactError(
        f"the inputs have no outcome {name!r:.60}. "
        f"Choose from {', '.join(own.measure for own in known):.900}."
    )


def amount(tally: Tally, per: str) -> float | None:
    """How much was said, in this unit."""
    acts, words = tally.acts.total(), tally.words.total() / 100
    return {"segment": acts, "turn": tally.turns, "words": words, "minute": tally.minutes}[per]


def values(tallies: Iterable[Tally | None], outcomes: Sequence[Outcome], per: str) -> Array:
    """A row for each outcome and a column for each conversation, with NaN where it has none."""

    def column(tally: Tally) -> list[float | None]:
        measures, whole = tally.measures(), amount(tally, per)
        return [
            ratio(o.count(tally), whole) if o.is_count else measures[o.measure] for o in outcomes
        ]

    return np.array([column(own) if own else [None] * len(outcomes) for own in tallies], float).T
