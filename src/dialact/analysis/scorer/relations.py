"""What the scorer is told of each act and the acts after it, beside their words."""

from collections.abc import Sequence

import numpy as np

from dialact.analysis.acts import Act
from dialact.analysis.roles import FLOOR_TAKING, Role
from dialact.text.tokens import Ints

REACH = 16  # how many later acts may hold a response
UNSEEN, OWN, OTHERS = range(3)  # a later act's first relation; only the last kind can respond

_GAPS = (-4, -2, -1, -0.4, 0, 0.3, 0.7, 1.2, 2, 3, 5, 9)  # seconds
_WORDS = (2, 3, 5, 9, 17)
_MOST_TURNS, _MOST_SAID = 6, 3
_TIMES, _LENGTHS = len(_GAPS) + 2, len(_WORDS) + 1
SIZES = (
    *(3, REACH, len(Role), len(Role), len(Role) ** 2, _MOST_TURNS + 1, _MOST_SAID + 1),
    *(_TIMES, _TIMES, _TIMES, _LENGTHS, _LENGTHS, 4, 3, 3),
)
_OFFSETS = np.cumsum((0, *SIZES[:-1]))


class Relations:
    """Times count only in a meeting, since no timed talk between two people has marks."""

    def __init__(self, acts: Sequence[Act]) -> None:
        numbers: dict[str | None, int] = {None: -1}
        self.speakers = np.array([numbers.setdefault(a.speaker, len(numbers) - 1) for a in acts])
        self.roles = np.array([act.role.value - 1 for act in acts])
        self._in_a_group = len(numbers) > 3
        self._to = np.array([numbers.get(act.to, -1) for act in acts])
        self._turns = np.cumsum(np.diff(self.speakers, prepend=0) != 0)
        self._lengths = np.digitize([act.words for act in acts], _WORDS)
        times = np.array([(act.start, act.end) for act in acts], float)
        times[~(times[:, 0] < times[:, 1]) | (not self._in_a_group)] = np.nan
        self._starts, self._ends = times.T
        partners, silences, latest = [], [], dict[str, float]()
        floor = before = None
        for act, (start, end) in zip(acts, times.tolist(), strict=True):
            partners.append(numbers[before if floor == act.speaker else floor])
            silences.append(start - latest.get(act.speaker, -np.inf))
            latest[act.speaker] = end
            if act.speaker != floor and act.role in FLOOR_TAKING:
                floor, before = act.speaker, floor
        self._partners, self._silences = np.array(partners), _graded(np.array(silences))

    def of(self, acts: range, seen: int) -> tuple[Ints, Ints]:
        """For each of `acts`, the next ones below `seen`, and rows of one table of relations."""
        own, ranks = np.array(acts)[:, None], np.arange(REACH)
        later = (own + 1 + ranks).clip(max=seen - 1)
        asker, speakers = self.speakers[own], self.speakers[later]
        said = np.tril(speakers[:, :, None] == speakers[:, None], -1).sum(axis=2)
        relations = (
            np.where(own + 1 + ranks < seen, np.where(speakers == asker, OWN, OTHERS), UNSEEN),
            ranks,
            self.roles[own],
            self.roles[later],
            self.roles[own] * len(Role) + self.roles[later],
            (self._turns[later] - self._turns[own]).clip(max=_MOST_TURNS),
            said.clip(max=_MOST_SAID),
            _graded(self._starts[later] - self._ends[own]),
            _graded(self._starts[later] - self._starts[own]),
            self._silences[later],
            self._lengths[own],
            self._lengths[later],
            (speakers == self._partners[own]) + 2 * self._in_a_group,
            (self._to[own] >= 0) * (1 + (self._to[own] == speakers)),
            (self._to[later] >= 0) * (1 + (self._to[later] == asker)),
        )
        rows = np.stack(np.broadcast_arrays(*relations), axis=2) + _OFFSETS
        return later.astype(np.int32), rows.astype(np.int32)


def _graded(seconds: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(seconds), _TIMES - 1, np.digitize(seconds, _GAPS))
