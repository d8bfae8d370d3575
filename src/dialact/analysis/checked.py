"""People's acts for a sample of the words, set beside the model's acts for the same words."""

from collections.abc import Iterable, Sequence

from dialact.analysis.analysed import Analysed
from dialact.analysis.measures import Tally
from dialact.core.conversation import Segment
from dialact.core.errors import DialactError, warn
from dialact.core.extra import as_text


class Checked:
    """Where any record has `checked`, only those where it is true count. Otherwise all do.

    One whose `checked_sample` is false was not drawn at random, so it counts only if its whole
    conversation is checked.
    """

    def __init__(self, items: Iterable[Analysed]) -> None:
        self._waiting: dict[str, list[Analysed]] = {}
        self.items = list(items)
        for item in self.items:
            self._waiting.setdefault(item.conversation.id, []).append(item)
        self._marked = {
            item.file for item in self.items if any("checked" in s.extra for s in item.conversation)
        }
        self._mismatch: dict[int, Analysed] = {}  # the input that has only its id
        self._outside: list[str] = []  # the place of each act left out as not of the sample
        self._inputs = 0

    def tallies(self, item: Analysed, keys: Sequence[str | None]) -> dict[str, tuple[Tally, Tally]]:
        """For each key, what people and what the model made of its checked words."""
        self._inputs += 1
        theirs = self._take(item)
        if theirs is None:
            return {}
        if any(segment.checked for segment in item.conversation):
            raise DialactError(
                f"{item.place} holds corrections itself, so the model's errors cannot be seen. As "
                "inputs, give the transcripts untagged, or as the model tagged them."
            )
        # Speakers' words are matched apart, since a format may order overlapping talk otherwise.
        owners: dict[str, list[int]] = {}  # for each speaker's each word, the model's act
        acts = item.with_notes
        act_of = {piece: number for number, act in enumerate(acts) for piece in act.pieces}
        for index, segment in enumerate(item.conversation):
            owners.setdefault(segment.speaker, []).extend([act_of[index]] * len(segment.words))
        following = {speaker: iter(own) for speaker, own in owners.items()}
        under = [[next(following[s.speaker]) for _ in s.words] for s in theirs.conversation]
        found: dict[str, tuple[Tally, Tally]] = {}
        counted: set[int] = set()
        whole = theirs.file not in self._marked or all(s.checked for s in theirs.conversation)
        for act in theirs.acts:
            key = keys[acts[under[act.index][0]].index]
            if key is None or not (whole or act.segment.checked):
                continue
            if not whole and _is_outside_the_sample(act.segment):
                self._outside.append(theirs.place)
                continue
            people, model = found.setdefault(key, (Tally(), Tally()))
            people.count(act)
            for number in {number for piece in act.pieces for number in under[piece]} - counted:
                model.count(acts[number])
                counted.add(number)
        return found

    def _take(self, item: Analysed) -> Analysed | None:
        for at, theirs in enumerate(waiting := self._waiting.get(item.conversation.id, [])):
            if _words(theirs) == _words(item):
                return waiting.pop(at)
            self._mismatch[id(theirs)] = item
        return None

    def finish(self) -> None:
        left = [theirs for waiting in self._waiting.values() for theirs in waiting]
        for theirs in left:
            if other := self._mismatch.get(id(theirs)):
                raise DialactError(
                    f"{theirs.place} has other words or speakers than {other.place}. A checked "
                    "file holds the whole conversation, with only its acts and cuts changed."
                )
        if left:
            warn(
                f"{len(left):,} of the checked conversations are not among the inputs, and were "
                f"left out. See {left[0].place}."
            )
        if self._outside:
            warn(
                f"{len(self._outside):,} of the checked acts are not in the random sample "
                "(checked_sample is false) or in a wholly checked conversation, and were left out "
                f"of the correction. See {self._outside[0]}."
            )
        if not self._marked and len(self.items) - len(left) == self._inputs:
            warn(
                "the checked files hold every conversation and have no checked field, so every "
                "act counts as a person's. If only some were checked, add that field."
            )


def _is_outside_the_sample(segment: Segment) -> bool:
    """A table's cell comes as text."""
    return as_text(segment.extra.get("checked_sample")).strip().lower() in ("false", "0", "no")


def _words(item: Analysed) -> dict[str, list[str]]:
    words: dict[str, list[str]] = {}
    for segment in item.conversation:
        words.setdefault(segment.speaker, []).extend(word.text for word in segment.words)
    return words
