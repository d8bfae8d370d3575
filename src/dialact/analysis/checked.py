"""People's acts for a sample of the words, set beside the model's acts for the same words."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from dialact.analysis.analysed import Analysed, analyse
from dialact.analysis.measures import Tally, tallies
from dialact.core.conversation import Segment
from dialact.core.errors import DialactError, warn
from dialact.core.extra import as_text, is_true
from dialact.core.tagsets import OneTagSet


class Sample(NamedTuple):
    """One conversation's tallies, by their keys."""

    parts: dict[str, tuple[Tally, Tally]]  # what people and the model made of the checked words
    whole: dict[str, Tally]  # the model's, where the conversation holds corrections itself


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
        self._inputs, self._tagset = 0, OneTagSet()

    def sample(self, item: Analysed, keys: Sequence[str | None]) -> Sample:
        self._inputs += 1
        theirs = self._take(item)
        if theirs is None:
            return Sample({}, {})
        for own in (theirs, item):
            self._tagset.add(own.conversation, own.file or own.place)
        if any(segment.checked for segment in item.conversation):
            raise DialactError(
                f"{item.place} holds corrections itself, so the model's errors cannot be seen. As "
                "inputs, give the transcripts untagged, or as the model tagged them."
            )
        whole = theirs.file not in self._marked or all(s.checked for s in theirs.conversation)
        if not whole:
            outside = (act for act in theirs.acts if _is_outside_the_sample(act.segment))
            self._outside += (theirs.place for act in outside if act.segment.checked)
        return Sample(_side_by_side(theirs, item, keys, whole), {})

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


def own_sample(item: Analysed, keys: Sequence[str | None]) -> Sample:
    """That of a reviewed conversation, whose checked segments say what the model had given them."""
    conversation = item.conversation
    judged = [s for s in conversation if _was(s)]
    whole = all(segment.checked for segment in conversation)
    if not judged:
        return Sample({}, {})
    groups = {segment.act: segment.act_group for segment in conversation}

    def proposed(segment: Segment) -> Segment:
        act = _was(segment)
        return (
            replace(segment, act=act, act_name=None, act_group=groups.get(act)) if act else segment
        )

    model = analyse(replace(conversation, segments=tuple(map(proposed, conversation))))
    drawn = whole or any(is_true(segment.extra.get("checked_sample")) for segment in judged)
    return Sample(_side_by_side(item, model, keys, whole) if drawn else {}, tallies(model, keys))


def _was(segment: Segment) -> str:
    """The act that a checked segment had before."""
    before = segment.extra.get("model_act") or segment.extra.get("proposed_act")
    return as_text(before) if segment.checked else ""


def _side_by_side(
    theirs: Analysed, item: Analysed, keys: Sequence[str | None], whole: bool
) -> dict[str, tuple[Tally, Tally]]:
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
    for act in theirs.acts:
        key = keys[acts[under[act.index][0]].index]
        drawn = act.segment.checked and not _is_outside_the_sample(act.segment)
        if key is None or not (whole or drawn):
            continue
        people, model = found.setdefault(key, (Tally(), Tally()))
        people.count(act)
        for number in {number for piece in act.pieces for number in under[piece]} - counted:
            model.count(acts[number])
            counted.add(number)
    return found


def _is_outside_the_sample(segment: Segment) -> bool:
    """A table's cell comes as text."""
    return as_text(segment.extra.get("checked_sample")).strip().lower() in (
        "false",
        "0",
        "0.0",
        "no",
    )


def _words(item: Analysed) -> dict[str, list[str]]:
    words: dict[str, list[str]] = {}
    for segment in item.conversation:
        words.setdefault(segment.speaker, []).extend(word.text for word in segment.words)
    return words
