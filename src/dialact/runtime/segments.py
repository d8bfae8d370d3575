"""Cuts a conversation's rows into labelled segments, which keep what the rows knew."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate

from dialact.core.conversation import Conversation, Segment
from dialact.core.extra import NO_EXTRA, inherited, joined
from dialact.text.coding import Piece
from dialact.text.notes import is_note

_NOT_TALK = ("other", "x", "oth", "uncodable", "%", "D")


@dataclass(frozen=True)
class Acts:
    """What a head chooses from."""

    names: Mapping[str, str]  # each act's readable name, in the order of the head's columns
    groups: Mapping[str, str] = field(default_factory=dict)
    tagset: str | None = None
    model: str | None = None
    languages: tuple[str, ...] = ()  # that the model knows, if it says

    @property
    def for_notes(self) -> str | None:
        """The act for what is not talk."""
        return next((act for act in _NOT_TALK if self.groups.get(act) == "other"), None)

    def label(
        self,
        given: Conversation,
        pieces: Sequence[Piece],
        columns: Sequence[int],
        confidences: Sequence[float],
    ) -> Conversation:
        """The pieces as segments, given each chain's column in the head and confidence."""
        acts, other = list(self.names), self.for_notes
        sizes, goes_on = Counter(piece.chain for piece in pieces), given.rows_bind
        stops = {*message_ends(given)}
        segments = []
        for (start, stop, chain, resumed), extra in zip(
            pieces, _columns(given, pieces), strict=True
        ):
            words, act, sure = given.words[start:stop], acts[columns[chain]], confidences[chain]
            if other and sizes[chain] == 1 and is_note(words, "other" in self.names):
                act, sure = other, 1.0
            label = act, self.names[act], sure, resumed, self.groups.get(act)
            segments.append(Segment(words, *label, extra, None, goes_on and stop not in stops))
        return self.of(replace(given, segments=tuple(segments)))

    def of(self, conversation: Conversation) -> Conversation:
        return replace(conversation, tagset=self.tagset, model=self.model, tagset_guessed=False)


def message_ends(conversation: Conversation) -> list[int]:
    """The numbers of words after which a segment must end."""
    if not conversation.rows_bind:
        return []
    stops = accumulate(len(row.words) for row in conversation)
    return [stop for stop, row in zip(stops, conversation, strict=True) if not row.mid_message]


def _columns(given: Conversation, pieces: Sequence[Piece]) -> Iterator[Mapping[str, object]]:
    """For each piece, the other columns of the rows that its words come from."""
    if not any(row.extra for row in given):
        yield from [NO_EXTRA] * len(pieces)
        return
    extras = [inherited(row.extra) for row in given]
    stops = list(accumulate(len(row.words) for row in given))
    for start, stop, *_ in pieces:
        yield joined(extras[bisect_right(stops, start) : bisect_right(stops, stop - 1) + 1])
