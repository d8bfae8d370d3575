"""Links responses to the questions, requests and offers that they answer, by rules."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from dialact.analysis.acts import Act
from dialact.analysis.roles import PROMPTS, QUESTIONS, REPLIES, Role
from dialact.analysis.waiting import CONTENT, PROPOSALS, Waiting
from dialact.core.conversation import Links

_REACH = 40  # segments
_TAKING_UP = {Role.ACKNOWLEDGEMENT, Role.REACTION}


@dataclass
class Exchanges:
    """Both directions, by the index of each act's first segment."""

    responds_to: dict[int, int] = field(default_factory=dict)
    responses: dict[int, Act | None] = field(default_factory=dict)  # None where none came
    delays: dict[int, float] = field(default_factory=dict)  # of each response, by what it answers

    def add(self, prompt: Act, response: Act) -> None:
        self.responds_to.setdefault(response.index, prompt.index)
        if not self.responses.get(prompt.index):
            self.responses[prompt.index] = response
            asked = prompt.start if prompt.end is None else prompt.end
            if asked is not None and response.start is not None:
                self.delays[prompt.index] = round(response.start - asked, 3)

    def of(self, index: int) -> Links:
        response = self.responses.get(index)
        return Links(
            self.responds_to.get(index),
            bool(response) if index in self.responses else None,
            response.index if response else None,
            response.speaker if response else None,
            self.delays.get(index),
        )


def find_links(acts: Sequence[Act]) -> Exchanges:
    """Each response goes to the latest prompt that accepts it, so exchanges can nest."""
    linker = _Linker(in_a_group=len({act.speaker for act in acts}) > 2)
    for act in acts:
        linker.hear(act)
    return linker.finish()


class _Linker:
    def __init__(self, in_a_group: bool) -> None:
        self._in_a_group = in_a_group
        self._links = Exchanges()
        self._waiting: list[Waiting] = []
        self._stopgaps: list[tuple[Act, Act]] = []
        self._latest: dict[str, Act] = {}  # of each speaker
        self._floor: str | None = None  # who last said something with content
        self._partner: str | None = None  # who did before them
        self._chorus: tuple[Act, set[str]] | None = None  # a prompt just answered, and by whom

    def hear(self, act: Act) -> None:
        self._waiting = [w for w in self._waiting if act.index - w.act.index < _REACH]
        is_response = self._answer(act)
        if not is_response:
            self._join_in(act)
        for prompt in reversed(self._waiting):
            if act.asks and not is_response:
                self._ask_back(act, prompt)
            prompt.note(act, is_response)
        if act.role in PROMPTS:
            self._links.responses[act.index] = None
        if act.role in PROMPTS or act.role in PROPOSALS:
            partner = self._partner if self._floor == act.speaker else self._floor
            self._waiting.append(Waiting(act, self._floor, partner, self._in_a_group, act.end))
        if act.speaker != self._floor and (act.role in CONTENT or act.role in QUESTIONS):
            self._floor, self._partner = act.speaker, self._floor
        self._latest[act.speaker] = act

    def finish(self) -> Exchanges:
        for request, question in self._stopgaps:
            if not self._links.responses[request.index]:
                self._links.add(request, question)
        return self._links

    def _accepts(self, prompt: Waiting, act: Act) -> bool:
        other = prompt.act.speaker != act.speaker
        return other and prompt.accepts(act, self._latest.get(act.speaker))

    def _answer(self, act: Act) -> bool:
        """One speaker's questions in a row share their response."""
        fitting = [w for w in self._waiting if _can_answer(act, w) and self._accepts(w, act)]
        if not fitting:
            return False
        last = fitting[-1].act
        for prompt in reversed(fitting):
            if prompt.act.speaker == last.speaker:
                self._links.add(prompt.act, act)
                self._waiting.remove(prompt)
        self._chorus = last, {last.speaker, act.speaker}
        return True

    def _join_in(self, act: Act) -> None:
        """A further speaker's yes or no, straight after an answer, answers the same."""
        if self._chorus and act.role in REPLIES and act.speaker not in self._chorus[1]:
            self._links.add(self._chorus[0], act)
            self._chorus[1].add(act.speaker)
        elif act.role is not Role.FILLER:
            self._chorus = None

    def _ask_back(self, question: Act, prompt: Waiting) -> None:
        """In a meeting, a question in return is a first response, as MRDA's labellers have it.

        Elsewhere it is one only to a request that gets no better. The prompt still waits.
        """
        if prompt.asked_back or prompt.act.role in PROPOSALS or not self._accepts(prompt, question):
            return
        if prompt.in_a_meeting:
            self._links.add(prompt.act, question)
        elif prompt.act.role is Role.REQUEST:
            self._stopgaps.append((prompt.act, question))


def _can_answer(act: Act, prompt: Waiting) -> bool:
    role = prompt.act.role
    if role in PROPOSALS:
        return act.role in REPLIES
    if act.asks:
        return role in (Role.REPEAT, Role.OFFER) and not prompt.asked_back
    if prompt.wants_a_nod and act.role is Role.ACKNOWLEDGEMENT:
        return True
    if role in QUESTIONS or prompt.asked_back or act.index < prompt.act.pieces[-1]:
        return act.role in CONTENT
    return act.role in CONTENT or act.role in _TAKING_UP or _thanks_for(act, role)


def _thanks_for(act: Act, role: Role) -> bool:
    return role is Role.OFFER and act.role is Role.SOCIAL and act.first_word.startswith("thank")
