"""Segments and conversations."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from dialact.core.errors import DialactError
from dialact.core.extra import NO_EXTRA, Extra, is_true
from dialact.core.record import FIELDS, KNOWN, listed_words, word_times
from dialact.core.words import Word, split_words, text_of

POSSIBLE = "possible_acts"  # a further key of a training record whose act is only narrowed down


class Links(NamedTuple):
    """What a segment answers, and what answered it. Indexes count the conversation's segments.

    >>> [(s.links.got_response, s.links.response_index) for s in dialact.link(call)][0]
    (True, 2)
    """

    responds_to: int | None = None
    got_response: bool | None = None
    response_index: int | None = None
    response_speaker: str | None = None
    response_delay: float | None = None
    response_stance: str | None = None
    unanswered_confidence: float | None = None


@dataclass(frozen=True, slots=True)
class Segment:
    """A run of one speaker's words, with its act once it has one.

    `resumed` is true where the segment continues the same speaker's previous one.
    `act_group` is question, statement, response, action, social or other, if the tag set says.
    `extra` holds the other columns or keys of the input's row, and cannot be changed.
    `links` is None until the conversation is linked.
    `mid_message` is true in a chat, where the message goes on in the next segment.

    >>> words = dialact.Word("Thank", "A", 1.0, 1.3), dialact.Word("you.", "A", 1.3, 1.5)
    >>> segment = dialact.Segment(words, act="thanks")
    >>> segment.speaker, segment.text, segment.start, segment.end
    ('A', 'Thank you.', 1.0, 1.5)
    """

    words: tuple[Word, ...]
    act: str | None = None
    act_name: str | None = None
    confidence: float | None = None
    resumed: bool = False
    act_group: str | None = None
    extra: Mapping[str, Any] = NO_EXTRA
    links: Links | None = None
    mid_message: bool = False

    def __post_init__(self) -> None:
        if type(self.extra) is not Extra:
            object.__setattr__(self, "extra", Extra(self.extra))

    @property
    def speaker(self) -> str:
        return self.words[0].speaker

    @property
    def text(self) -> str:
        return text_of(self.words)

    @property
    def start(self) -> float | None:
        if self.words[0].start is None:
            return None
        return min(word.start for word in self.words if word.start is not None)

    @property
    def end(self) -> float | None:
        if self.words[-1].end is None:
            return None
        return max(self.start or 0, *(word.end for word in self.words if word.end is not None))

    @property
    def start_estimated(self) -> bool:
        """Whether `start` was worked out, as at a cut within a timed row, rather than read."""
        return self.words[0].start_estimated

    @property
    def end_estimated(self) -> bool:
        return self.words[-1].end_estimated

    @property
    def checked(self) -> bool:
        """Whether a person chose or accepted its act."""
        return bool(self.act) and is_true(self.extra.get("checked"))

    def __repr__(self) -> str:
        return f"<Segment {self.speaker}: {self.text!r:.200} act={self.act!r}>"


@dataclass(frozen=True)
class Conversation:
    """A transcript as a sequence of segments: the rows it came in, or those that a model found.

    With `rows_bind`, as in chat, no segment may run from one message into the next.
    `tagset` names the tag set of the acts, and `model` the model that gave them, if that is known.
    `tagset_guessed` is true where a file did not say, and its acts resemble a built-in tag set.
    `recordings` has the file in which each speaker can be heard, if it was read from or beside one.
    `language` is a code such as "en", where the caller or a recogniser has said which it is. With
    "any", a model tags it whatever its language.

    >>> talk = dialact.Conversation.from_turns([("A", "Are you coming?"), ("B", "Yes.")])
    >>> len(talk), len(talk.words), talk[1].text
    (2, 4, 'Yes.')
    """

    id: str
    segments: tuple[Segment, ...]
    rows_bind: bool = False
    tagset: str | None = None
    model: str | None = None
    tagset_guessed: bool = False
    recordings: Mapping[str, Path] = field(default_factory=dict, compare=False)
    language: str | None = field(default=None, compare=False)

    @cached_property
    def words(self) -> tuple[Word, ...]:
        return tuple(word for segment in self.segments for word in segment.words)

    @property
    def stated_tagset(self) -> str | None:
        return None if self.tagset_guessed else self.tagset

    def __repr__(self) -> str:
        return f"<Conversation {self.id!r} of {len(self)} segments>"

    def __iter__(self) -> Iterator[Segment]:
        return iter(self.segments)

    def __len__(self) -> int:
        return len(self.segments)

    def __getitem__(self, index: int) -> Segment:
        return self.segments[index]

    def records(self, *, words: bool = False) -> Iterator[dict[str, object]]:
        """The segment records, as `dialact tag --format jsonl` writes them.

        With `words`, each lists its words with their times, and says which are estimates.

        >>> [record] = dialact.Conversation.from_turns([("A", "Hi.")], id="call").records()
        >>> record["conversation"], record["speaker"], record["text"], record["act"]
        ('call', 'A', 'Hi.', None)
        """
        about = {"tagset": self.stated_tagset, "tagged_with": self.model}
        about = {key: value for key, value in about.items() if value}
        for segment in self.segments:
            record: dict[str, Any] = {"conversation": self.id}
            record |= {key: getattr(segment, key) for key in FIELDS[1:]}
            times = word_times(segment.words, record, listed=words)
            if words:
                record |= listed_words(segment.words)
            if segment.extra:
                record |= {key: value for key, value in segment.extra.items() if key not in record}
            if segment.links:
                record |= segment.links._asdict()
            record |= about
            if self.rows_bind:
                record["ends_message"] = not segment.mid_message
            yield record | times

    @classmethod
    def from_turns(
        cls,
        turns: Iterable[tuple[str, str] | Mapping[str, object]],
        id: str = "conversation",
        *,
        language: str | None = None,
    ) -> Conversation:
        """Build one from `(speaker, text)` pairs, or mappings that may add `start` and `end`.

        A mapping's other keys become the segment's `extra`, if JSON can hold their values.

        >>> turn = {"speaker": "A", "text": "Hi.", "start": 2.5, "channel": 1}
        >>> [segment] = dialact.Conversation.from_turns([turn])
        >>> segment.start, segment.extra
        (2.5, {'channel': 1})
        """
        segments = []
        for number, turn in enumerate(turns, 1):
            keys = ("speaker", "text", "start", "end")
            fields = (
                [turn.get(key) for key in keys]
                if isinstance(turn, Mapping)
                else [*turn, None, None]
            )
            match fields:
                case [
                    str() | int() as speaker,
                    str(text),
                    float() | int() | None as start,
                    float() | int() | None as end,
                ] if not isinstance(turn, str):
                    if words := split_words(text, str(speaker), start, end):
                        segments.append(Segment(words, extra=_other_keys(turn)))
                case _:
                    raise DialactError(
                        f"turn {number} must be a (speaker, text) pair, or a mapping with those "
                        "keys and perhaps start and end in seconds"
                    )
        return cls(id, tuple(segments), language=language)


def _other_keys(turn: object) -> Extra:
    if not isinstance(turn, Mapping):
        return NO_EXTRA
    return Extra(
        (key, value)
        for key, value in turn.items()
        if isinstance(key, str)
        and key not in (*FIELDS, *KNOWN)
        and isinstance(value, str | int | float | list | dict | None)
    )
