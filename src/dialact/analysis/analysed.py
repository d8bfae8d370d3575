"""A labelled conversation with what every analysis needs of it."""

from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby

from dialact.analysis.acts import Act, whole_acts
from dialact.analysis.links import Exchanges, find_links
from dialact.analysis.roles import completed
from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError
from dialact.core.tagsets import GROUPS, identified
from dialact.text.notes import is_note

ADD_GROUPS = f"Give each an act_group, which is one of {', '.join(GROUPS)}."


def no_group(acts: set[str]) -> str:
    return f"the acts {', '.join(sorted(acts)):.100} have no group"


@dataclass(frozen=True)
class Analysed:
    file: str  # empty for a conversation that came from none
    conversation: Conversation
    has_own_acts: bool = True  # rather than those that a model has just given it

    @cached_property
    def with_notes(self) -> list[Act]:
        return whole_acts(self.conversation)

    @cached_property
    def acts(self) -> list[Act]:
        """What was said, without the transcriber's notes."""
        return [act for act in self.with_notes if not is_note(act.segment.words)]

    @cached_property
    def ungrouped(self) -> set[str]:
        return {act.segment.act or "" for act in self.acts if not act.segment.act_group}

    @cached_property
    def minutes(self) -> float | None:
        """From the first time to the last, if the first and the last turn have one."""
        turns = groupby(self.conversation, lambda segment: segment.speaker)
        spans = [[t for s in own for t in (s.start, s.end) if t is not None] for _, own in turns]
        times = [time for span in spans for time in span]
        if not (spans and spans[0] and spans[-1]):
            return None
        return (max(times) - min(times)) / 60 or None

    @property
    def is_monologue(self) -> bool:
        return len({act.speaker for act in self.acts}) < 2

    @cached_property
    def is_linked(self) -> bool:
        """Whether it can be told what got a response."""
        return not (self.ungrouped or self.is_monologue)

    @cached_property
    def links(self) -> Exchanges:
        return find_links(self.acts) if self.is_linked else Exchanges()

    def need_groups(self) -> None:
        if self.ungrouped:
            raise DialactError(f"{self.place}: {no_group(self.ungrouped)}. {ADD_GROUPS}")

    @property
    def place(self) -> str:
        """For messages."""
        return f"{self.file}{', ' * bool(self.file)}conversation {self.conversation.id!r}"


def analyse(conversation: Conversation, file: str = "", has_own_acts: bool = True) -> Analysed:
    if not all(segment.act for segment in conversation):
        raise DialactError(
            f"conversation {conversation.id!r} has segments without an act. "
            "Tag it first, as with dialact.load().tag(conversation)."
        )
    return Analysed(file, completed(identified(conversation)), has_own_acts)


def with_links(conversation: Conversation) -> Conversation:
    """The conversation with each segment's `links`."""
    (item := analyse(conversation)).need_groups()
    segments = (replace(s, links=item.links.of(at)) for at, s in enumerate(item.conversation))
    return replace(item.conversation, segments=tuple(segments))
