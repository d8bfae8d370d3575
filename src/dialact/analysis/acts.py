"""A conversation as whole acts: the pieces of an interrupted one are put together again."""

from collections.abc import Iterable
from dataclasses import dataclass

from dialact.analysis.roles import Role, roles_of
from dialact.core.conversation import Conversation, Segment
from dialact.core.words import Word
from dialact.text.coding import given_pieces

_SHORTEST_BARE_NAME = 4  # a shorter one, such as A, needs an @, a colon or a comma


@dataclass(slots=True)
class Act:
    """Its first segment stands for it. `start` and `end` are seconds, or None."""

    index: int
    segment: Segment
    speaker: str
    role: Role
    pieces: list[int]
    said: list[Word]
    start: float | None
    end: float | None
    to: str | None = None  # in a group, the speaker whom its turn names

    @property
    def words(self) -> int:
        return len(self.said)


def whole_acts(conversation: Conversation) -> list[Act]:
    """The acts of a `completed` conversation, in the order in which they begin."""
    acts: list[Act] = []
    latest: dict[tuple[str, str | None], Act] = {}
    for index, (segment, role) in enumerate(zip(conversation, roles_of(conversation), strict=True)):
        speaker, said = segment.speaker, list(segment.words)
        if segment.resumed and (act := latest.get((speaker, segment.act))):
            act.pieces.append(index)
            act.said += said
            act.end = segment.end
        else:
            act = Act(index, segment, speaker, role, [index], said, segment.start, segment.end)
            latest[speaker, segment.act] = act
            acts.append(act)
    _address(acts)
    return acts


def words_of(conversation: Conversation, acts: Iterable[Act]) -> list[list[int]]:
    """Each act's words, by their places in the conversation."""
    pieces = given_pieces(conversation)
    return [[word for at in act.pieces for word in range(*pieces[at][:2])] for act in acts]


def _address(acts: list[Act]) -> None:
    """A name that opens an act holds until the turn ends, or another name comes."""
    speakers = {act.speaker for act in acts}
    names = {name.casefold(): name for name in speakers} if len(speakers) > 2 else {}
    speaker = to = None
    for act in acts if names else ():
        if act.speaker != speaker:
            speaker, to = act.speaker, None
        word = act.segment.words[0].text
        name = names.get(word.lstrip("@").rstrip(":,").casefold())
        marked = word[0] == "@" or word[-1] in ":,"
        if name and name != speaker and (marked or len(name) >= _SHORTEST_BARE_NAME):
            to = name
        act.to = to
