"""A question, request or offer that waits, and the signs that an act does not respond to it.

Each sign counts a point or two of doubt. They see acts, speakers, order, times and a few English
words, and nothing of the meaning.
"""

from bisect import bisect_left
from dataclasses import dataclass, field

from dialact.analysis.acts import Act
from dialact.analysis.roles import QUESTIONS, REPLIES, Role

PROPOSALS = frozenset({Role.SUGGESTION, Role.COMMITMENT})  # may get a yes or a no, but need none
CONTENT = PROPOSALS | REPLIES | {Role.STATEMENT, Role.REQUEST, Role.OFFER}

_TAG, _SHORT, _LONG = 2, 5, 10  # words
_WENT_ON = (10, 25, 60, 150)  # a point for each that the asker's further words exceed
_SILENCES = (1, 2.5, 5)  # the same for seconds
_BREATH = 0.3  # seconds; after less than this, a speaker is still going on
_WELL_BEFORE = 1.5  # seconds before the end of the question
_FREE_QUESTIONS = 2  # that the responder may ask first
_ANSWERING = {"yes", "yeah", "yep", "no", "nope", "right", "sure", "exactly", "well", "uh", "um"}
_ANSWERING |= {"oh", "uhhuh", "uh-huh", "mm-hm", "mm-hmm"}
_CONTINUING = {"and", "but", "so", "because", "which", "or"}


@dataclass(slots=True, eq=False)
class Waiting:
    act: Act
    follows: str | None  # who said something last before it
    partner: str | None  # the last such speaker other than its own
    in_a_group: bool
    since: float | None  # when the asker last asked, or cleared something up
    went_on: int = 0  # the asker's words since
    passed: int = 0  # points for what others have said instead
    nodded: bool = False
    asked_back: list[str] = field(default_factory=list)  # who asked each question in between

    @property
    def in_a_meeting(self) -> bool:
        """Whether it was spoken in a group, as its times show: a typed message takes none."""
        start, end = self.act.start, self.act.end
        return self.in_a_group and start is not None and end is not None and start < end

    @property
    def wants_a_nod(self) -> bool:
        """Whether it is a tag such as "okay?", just now put to the only listener."""
        is_tag = self.act.role in (Role.CLOSED, Role.CHECK) and self.act.words == 1
        return is_tag and not (self.in_a_group or self.went_on or self.passed or self.asked_back)

    def note(self, act: Act, is_response: bool) -> None:
        """Take in an act that did not answer it."""
        if act.speaker == self.act.speaker:
            if act.role in CONTENT and not is_response:
                self.went_on += act.words
            elif is_response or (act.role in QUESTIONS and not (self.went_on or self.passed)):
                self.since = act.end
        elif self._overlap(act):
            return
        elif act.asks:
            self.asked_back.append(act.speaker)
        elif act.role in CONTENT:
            self.passed += 3
        elif act.role is Role.ACKNOWLEDGEMENT and not self.asked_back:
            self.nodded = True

    def accepts(self, act: Act, before: Act | None) -> bool:
        """`before` is the act of the same speaker before `act`."""
        if self.act.to not in (None, act.speaker) or act.to not in (None, self.act.speaker):
            return False
        if self.act.role in PROPOSALS:
            return not (self.went_on or self.passed or self.asked_back or self._overlap(act))
        if act.to or self.act.to:
            return True
        doubt = self._weakness() + self._distance(act) + self._unlike_an_answer(act, before)
        # Between two people, nobody can be unsure whose turn it is.
        return doubt <= (2 if self.in_a_group else 3)

    def _weakness(self) -> int:
        """Tags, echoes and questions that break off often get nothing."""
        words = self.act.words
        return (
            (words <= _SHORT)
            + (words <= _TAG and (self.follows != self.act.speaker or self.went_on > _SHORT))
            + (words <= _LONG and self.act.broken_off)
            + (words <= _SHORT and self.act.broken_off)
        )

    def _distance(self, act: Act) -> int:
        own = self.asked_back.count(act.speaker)
        doubt = bisect_left(_WENT_ON, self.went_on) + self.passed + self.nodded
        doubt += len(self.asked_back) - min(own, _FREE_QUESTIONS) + 2 * self._overlap(act)
        if self.in_a_meeting and act.start is not None and self.since is not None:
            doubt += bisect_left(_SILENCES, act.start - self.since)
        return doubt

    def _unlike_an_answer(self, act: Act, before: Act | None) -> int:
        still_talking = (
            before is not None
            and before.role is Role.STATEMENT
            and before.end is not None
            and act.start is not None
            and act.start - before.end < _BREATH
        )
        return (
            still_talking
            + (act.first_word in _CONTINUING)
            + (act.words > _SHORT)
            - (act.first_word in _ANSWERING or act.role in REPLIES)
            - (act.speaker == self.partner)
        )

    def _overlap(self, act: Act) -> int:
        """1 or 2 if it began before much of the prompt was said."""
        start, end = self.act.start, self.act.end
        if start is None or end is None or act.start is None:
            return int(act.index < self.act.pieces[-1] and act.role not in REPLIES)
        if not start < act.start < end:
            return 0
        heard = (act.start - start) / (end - start)
        return (heard < 0.3) + (heard < 0.7 and end - act.start > _WELL_BEFORE)
