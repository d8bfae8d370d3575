"""What some of a conversation's acts add up to: a speaker's, or a group's."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from statistics import median

from dialact.analysis.acts import Act
from dialact.analysis.analysed import Analysed
from dialact.analysis.roles import FLOOR_TAKING, QUESTIONS, Role, roles_told

# Acts that are counted alike in every tag set that tells them from the rest of their group.
FUNCTIONS = {
    "open_questions": Role.OPEN,
    "closed_questions": Role.CLOSED,
    "requests": Role.REQUEST,
    "offers": Role.OFFER,
    "commitments": Role.COMMITMENT,
    "check_questions": Role.CHECK,
}
RATES = {
    "talk_share": "Share of the talk",
    "answered_share": "Share of questions answered",
    "open_share": "Share of questions that are open",
    "response_seconds": "Response time, in seconds",
    "acknowledgement_rate": "Acknowledgements per 100 words heard",
}
_WITHOUT_GROUPS = ("acts", "words", "talk_share")
_NEEDS = FUNCTIONS | {
    "open_share": Role.OPEN,
    "acknowledgements": Role.ACKNOWLEDGEMENT,
    "acknowledgement_rate": Role.ACKNOWLEDGEMENT,
}


@dataclass
class Tally:
    acts: Counter[str] = field(default_factory=Counter)
    words: Counter[str] = field(default_factory=Counter)  # in each act
    groups: Counter[str | None] = field(default_factory=Counter)
    roles: Counter[Role] = field(default_factory=Counter)
    all_words: int = 0  # the conversation's
    heard: int = 0  # the words of others
    answered: int = 0
    answers: int = 0
    acknowledgements: int = 0
    delays: list[float] = field(default_factory=list)
    is_linked: bool = True
    turns: int = 0
    minutes: float | None = None  # the conversation's

    def count(self, act: Act) -> None:
        self.acts[act.segment.act or ""] += 1
        self.words[act.segment.act or ""] += act.words
        self.groups[act.segment.act_group] += 1
        self.roles[act.role] += 1

    def measures(self) -> dict[str, float | None]:
        opened, closed = self.roles[Role.OPEN], self.roles[Role.CLOSED]
        questions = sum(self.roles[role] for role in QUESTIONS)
        answered = self.answered if self.is_linked else None
        return {
            "acts": self.acts.total(),
            "words": self.words.total(),
            "talk_share": ratio(self.words.total(), self.all_words),
            "questions": questions,
            "questions_answered": answered,
            "answered_share": ratio(self.answered, questions * self.is_linked),
            "answers": self.answers if self.is_linked else None,
            "response_seconds": median(self.delays) if self.delays else None,
            **{name: self.roles[role] for name, role in FUNCTIONS.items() if role != Role.CHECK},
            "open_share": ratio(opened, opened + closed),
            "acknowledgements": self.acknowledgements,
            "acknowledgement_rate": ratio(100 * self.acknowledgements, self.heard),
            "check_questions": self.roles[Role.CHECK],  # new columns come last
        }


def ratio(part: float, whole: float | None) -> float | None:
    return part / whole if whole else None


def tally_of(acts: Iterable[Act]) -> Tally:
    """The counts alone, which need no links."""
    tally = Tally()
    for act in acts:
        tally.count(act)
    return tally


def tallies(item: Analysed, keys: Sequence[str | None]) -> dict[str, Tally]:
    """A tally for each key that segments have. An act goes with its first, and None with none."""
    found: dict[str, Tally] = {}
    members: dict[str, set[str]] = {}
    spoken: Counter[str] = Counter()
    questions = {act.index for act in item.acts if act.role in QUESTIONS}
    links, floor = item.links, None
    turns: dict[str, set[int]] = {}
    speakers = (segment.speaker for segment in item.conversation)
    turn_of = [turn for turn, (_, own) in enumerate(groupby(speakers)) for _ in own]
    for act in item.acts:
        spoken[act.speaker] += act.words
        if act.role in FLOOR_TAKING:
            floor = act.speaker
        if (key := keys[act.index]) is None:
            continue
        if key not in found:
            found[key], members[key] = Tally(is_linked=item.is_linked), set()
        tally, asked = found[key], links.responds_to.get(act.index)
        tally.count(act)
        turns.setdefault(key, set()).add(turn_of[act.index])
        members[key].add(act.speaker)
        tally.answered += act.index in questions and bool(links.responses.get(act.index))
        if asked is not None and asked in questions:
            tally.answers += 1
            if links.responses[asked] is act and asked in links.delays:
                tally.delays.append(links.delays[asked])
        elif asked is None and act.role is Role.ACKNOWLEDGEMENT:
            tally.acknowledgements += floor not in (None, act.speaker)
    for key, tally in found.items():
        tally.all_words, tally.turns, tally.minutes = spoken.total(), len(turns[key]), item.minutes
        tally.heard = sum(spoken.total() - spoken[speaker] for speaker in members[key])
    return found


class Labels:
    """The acts of many conversations, with their names and groups."""

    def __init__(self) -> None:
        # A conversation with more kinds of act is surer to have been fitted to its tag set.
        self._best: dict[str, tuple[int, str, str | None]] = {}
        self._told: set[Role] = set()

    def add(self, item: Analysed, acts: Sequence[Act] = ()) -> None:
        own = {act.segment.act or "": act.segment for act in reversed(acts or item.acts)}
        for act, segment in own.items():
            if act not in self._best or self._best[act][0] < len(own):
                self._best[act] = len(own), segment.act_name or act, segment.act_group
        self._told |= roles_told(item.conversation)

    @property
    def acts(self) -> dict[str, tuple[str, str | None]]:
        return {act: (name, group) for act, (_, name, group) in sorted(self._best.items())}

    def tell(self, measure: str) -> bool:
        """Whether these acts can give this measure."""
        if not all(group for *_, group in self._best.values()):
            return measure in _WITHOUT_GROUPS
        return measure not in _NEEDS or _NEEDS[measure] in self._told
