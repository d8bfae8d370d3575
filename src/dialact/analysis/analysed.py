"""A labelled conversation with what every analysis needs of it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import groupby

from dialact.analysis.acts import Act, whole_acts
from dialact.analysis.links import Exchanges, find_links
from dialact.analysis.roles import completed
from dialact.core.ahead import Map, ahead
from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError, warn
from dialact.core.machine import default_threads
from dialact.core.tagsets import GROUPS, identified
from dialact.text.language import language_of, names_of
from dialact.text.notes import is_note

ADD_GROUPS = f"Give each an act_group, which is one of {', '.join(GROUPS)}."


def no_group(acts: set[str]) -> str:
    return f"the acts {', '.join(sorted(acts)):.100} have no group"


@dataclass(frozen=True)
class Analysed:
    file: str  # empty for a conversation that came from none
    conversation: Conversation
    has_own_acts: bool = True  # rather than those that a model has just given it
    _links: list[Exchanges] = field(default_factory=list, init=False, compare=False, repr=False)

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
    def unread(self) -> str | None:
        """A warning, if it is in a language that the scorer cannot read."""
        if (language := language_of(self.conversation)) in (None, "en"):
            return None
        return (
            f"conversations in {names_of([language or ''])} are linked by their acts alone. "
            "Unanswered questions and follow-ups are found only in English."
        )

    @property
    def links(self) -> Exchanges:
        return self.found_links(map)

    def found_links(self, map: Map) -> Exchanges:
        if not self._links:  # a cached property would let only one thread work at a time
            can = self.acts and not self.ungrouped
            self._links.append(find_links(self.acts, not self.unread, map) if can else Exchanges())
        return self._links[0]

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


def linking(
    items: Iterable[Analysed],
    wanted: Callable[[Analysed], bool] = bool,
    threads: int | None = None,
) -> Iterator[Analysed]:
    """The same items. The links of those that are `wanted` are found on several threads."""

    def link(item: Analysed, map: Map) -> tuple[Analysed, str | None]:
        if not wanted(item):
            return item, None
        item.found_links(map)
        return item, item.unread

    said = set[str]()
    for item, warning in ahead(link, items, threads or default_threads()):
        if warning and warning not in said:
            said.add(warning)
            warn(warning)
        yield item


def with_links(
    conversations: Iterable[Conversation], threads: int | None = None
) -> Iterator[Conversation]:
    """With each segment's `links`."""
    for item in linking(map(analyse, conversations), threads=threads):
        item.need_groups()
        segments = (replace(s, links=item.links.of(at)) for at, s in enumerate(item.conversation))
        yield replace(item.conversation, segments=tuple(segments))
