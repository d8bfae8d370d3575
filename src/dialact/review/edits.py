"""The editing rules. Each takes a conversation's spans and gives new ones for the same words."""

import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from dialact.core.errors import DialactError
from dialact.core.words import squeezed
from dialact.review.spans import Span, index_at

LONGEST_NAME = 100


@dataclass(frozen=True)
class Edit:
    """`at` is the word before which to cut, or else a segment's first word.

    `value` is the act, the speaker's name, or for a join `previous` or `next`.
    """

    kind: Literal["act", "accept", "cut", "join", "link", "unlink", "speaker"]
    at: int
    value: str = ""


def apply(spans: Sequence[Span], edit: Edit, coder: str, tags: Collection[str]) -> list[Span]:
    """No rule looks beyond the acts just before and after, of the speakers that it concerns."""
    if not spans[0].start <= edit.at < spans[-1].stop:
        raise DialactError(f"there is no word {edit.at + 1} in this transcript")
    draft, index = _Draft(list(spans), coder), index_at(spans, edit.at)
    if (spans[index].start == edit.at) == (edit.kind == "cut"):
        wanted = "a word inside a segment" if edit.kind == "cut" else "a segment's first word"
        raise DialactError(f"this edit needs {wanted}, which word {edit.at + 1} is not")
    match edit.kind:
        case "act" | "accept":
            act = edit.value if edit.kind == "act" else spans[index].act
            if act is None:
                raise DialactError("this segment has no act to accept. Choose one.")
            if act not in tags:
                raise DialactError(f"the tag set has no act {act!r:.40}. Choose another.")
            draft.label(index, act, checked=True)
        case "cut":
            draft.cut(index, edit.at)
        case "join":
            draft.join(index, edit.value)
        case "link":
            draft.link(index)
        case "unlink":
            draft.unlink(index)
        case "speaker":
            draft.give_to(index, draft.spelling(index, tidy_name(edit.value)))
    return draft.spans


def tidy_name(given: str) -> str:
    name = squeezed(given)
    if not 0 < len(name) <= LONGEST_NAME:
        raise DialactError(f"give a name of 1 to {LONGEST_NAME} characters")
    return name


def _plain(name: str) -> str:
    return unicodedata.normalize("NFKC", squeezed(name)).casefold()


def _surer(first: Span, second: Span) -> Span:
    """The one whose act both will have. No checked act is given up for another."""
    if first.checked and second.checked and first.act != second.act:
        raise DialactError(
            "these two segments are checked with different acts, and one would be lost. "
            "Give both the same act first."
        )
    return max(first, second, key=lambda span: (span.checked, span.act is not None))


@dataclass
class _Draft:
    """Whatever changes one piece of an interrupted act claims all its pieces for the coder."""

    spans: list[Span]
    coder: str

    def neighbour(self, index: int, step: int) -> int | None:
        """The same speaker's span before (-1) or after (1) this one."""
        others = range(index + step, len(self.spans) if step > 0 else -1, step)
        return next((i for i in others if self.spans[i].speaker == self.spans[index].speaker), None)

    def change(self, index: int, **fields: Any) -> None:
        while self.spans[index].resumed and (earlier := self.neighbour(index, -1)) is not None:
            index = earlier
        while True:
            self.spans[index] = self.spans[index]._replace(by=self.coder, **fields)
            if (later := self.neighbour(index, 1)) is None or not self.spans[later].resumed:
                return
            index = later

    def label(self, index: int, act: str | None, checked: bool) -> None:
        self.change(index, act=act, confidence=None, checked=checked)

    def cut(self, index: int, word: int) -> None:
        self.change(index, confidence=None, checked=False)
        span = self.spans[index]
        halves = span._replace(stop=word), span._replace(start=word, resumed=False)
        self.spans[index : index + 1] = halves

    def join(self, index: int, side: str) -> None:
        if side not in ("previous", "next"):
            raise DialactError("join a segment to the previous one or to the next")
        chosen, first = self.spans[index], index - (side == "previous")
        if first < 0 or self.neighbour(first, 1) != first + 1:
            raise DialactError(f"there is no {side} segment of this speaker's beside it to join")
        one, two = self.spans[first : first + 2]
        joined = chosen._replace(start=one.start, stop=two.stop, resumed=one.resumed)
        surer = _surer(chosen, two if side == "next" else one)
        self.spans[first : first + 2] = [joined]
        self.label(first, surer.act, surer.checked)

    def link(self, index: int) -> None:
        if (earlier := self.neighbour(index, -1)) is None:
            raise DialactError("this speaker has no earlier segment for it to resume")
        if earlier == index - 1:
            raise DialactError("nobody interrupts these two segments. Join them instead.")
        surer = _surer(self.spans[earlier], self.spans[index])
        self.spans[index] = self.spans[index]._replace(resumed=True)
        self.label(index, surer.act, surer.checked)

    def unlink(self, index: int | None) -> None:
        if index is not None and self.spans[index].resumed:
            self.change(index)
            self.spans[index] = self.spans[index]._replace(resumed=False)

    def spelling(self, index: int, name: str) -> str:
        """As the other segments spell this speaker, if it differs only in capitals."""
        known = dict.fromkeys(s.speaker for s in self.spans if s is not self.spans[index])
        alike = (other for other in known if _plain(other) == _plain(name))
        return name if name in known else next(alike, name)

    def give_to(self, index: int, speaker: str) -> None:
        """No act may run through a segment that has changed hands."""
        if speaker == self.spans[index].speaker:
            return
        self.unlink(index)
        self.unlink(self.neighbour(index, 1))
        self.spans[index] = self.spans[index]._replace(speaker=speaker, by=self.coder)
        self.unlink(self.neighbour(index, 1))
