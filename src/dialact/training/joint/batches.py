"""One epoch's training batches, the same for a given seed and epoch."""

import random
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, pairwise

import numpy as np

from dialact.core.conversation import Conversation
from dialact.runtime.predict import Predictor
from dialact.text import conditions
from dialact.text.altered import ALTERED
from dialact.text.coding import given_pieces
from dialact.text.tokens import Featuriser, Tokens
from dialact.text.units import in_units
from dialact.text.windows import FRAME, stretches, window
from dialact.training.data import Group
from dialact.training.joint.codings import LEARNING
from dialact.training.joint.example import Example
from dialact.training.joint.lessons import lesson
from dialact.training.joint.packing import fill_rows
from dialact.training.joint.targets import Guides, Targets, targets
from dialact.training.loop import uncollected
from dialact.training.partial import IGNORED
from dialact.training.settings import JointSettings
from dialact.training.workers import in_processes

_FEWEST_STEPS = 50  # an epoch; little data gets smaller batches, or it would hardly train
_PARTS = 61  # of an epoch, for workers to share
_LEAST_LESSON = 0.25  # of a teacher's window, which is as full as the student's
_GOLDEN = (5**0.5 - 1) / 2


class Epochs:
    """With `workers`, processes make an epoch's examples while the one before it trains."""

    def __init__(
        self,
        groups: Sequence[Group],
        featurisers: Sequence[Featuriser],
        guides: Sequence[Guides],
        settings: JointSettings,
        workers: int = 0,
    ) -> None:
        self._groups, self._featurisers, self._guides = groups, featurisers, guides
        self._settings, self._workers = settings, workers
        self._started: dict[int, Iterator[list[Example]]] = {}

    def batches(self, epoch: int) -> list[list[Example]]:
        settings, chance = self._settings, random.Random(f"{self._settings.seed}/{epoch}")
        with uncollected():
            parts = self._started.pop(epoch, None) or self._start(epoch)
            examples = list(chain.from_iterable(parts))
        if self._workers and epoch + 1 < settings.epochs:
            self._started = {epoch + 1: self._start(epoch + 1)}
        chance.shuffle(examples)
        if settings.pack:
            rows = fill_rows(examples, lambda example: len(example.window.ids), settings.window)
            chance.shuffle(rows)
        else:  # by length, so that little is padding
            rows = [[example] for example in sorted(examples, key=lambda e: -len(e.window.ids))]
        size = min(settings.batch, max(1, len(rows) // _FEWEST_STEPS))
        batches = [list(chain(*rows[i : i + size])) for i in range(0, len(rows), size)]
        chance.shuffle(batches)
        return batches

    def _start(self, epoch: int) -> Iterator[list[Example]]:
        chosen = [
            (number, place, versions)
            for number, group in enumerate(self._groups)
            for place, versions in enumerate(_weighted(group, epoch))
        ]

        def part(first: int) -> list[Example]:
            return [e for own in chosen[first::_PARTS] for e in self._examples(epoch, *own)]

        return in_processes(part, range(_PARTS), self._workers)

    def _examples(
        self, epoch: int, number: int, place: int, versions: tuple[Conversation, ...]
    ) -> Iterator[Example]:
        settings, featuriser, guides = (
            self._settings,
            self._featurisers[number],
            self._guides[number],
        )
        chance = random.Random(f"{settings.seed}/{epoch}/{number}/{place}")
        # Golden-ratio steps spread the forms evenly over conversations and over epochs.
        lower = (place + epoch) * _GOLDEN % 1 >= 1 - settings.lower
        versions = _in_a_form(versions, lower, settings, chance)
        versions = tuple(in_units(version, featuriser.first_unit) for version in versions)
        if versions[0].words:
            wanted = targets(self._groups[number], versions, guides.segmenter)
            yield from _tiled(
                number, versions[0], wanted, featuriser, guides.teacher, settings, chance
            )


def _in_a_form(
    versions: tuple[Conversation, ...], lower: bool, settings: JointSettings, chance: random.Random
) -> tuple[Conversation, ...]:
    if settings.altered and chance.random() < settings.altered:
        alter, seed = ALTERED[chance.choice(settings.alterations)], chance.random()
        versions = tuple(alter(version, seed) for version in versions)
    if lower:
        versions = tuple(map(conditions.lower, versions))
    elif chance.random() < settings.without_dashes:
        versions = tuple(map(conditions.without_dashes, versions))
    if settings.context == "turn":
        versions = tuple(map(conditions.closed_turns, versions))
    return versions


def _weighted(group: Group, epoch: int) -> Iterator[tuple[Conversation, ...]]:
    """Each conversation, as each dataset has it, as often in this epoch as its weight says."""
    for place, versions in enumerate(zip(*(dataset.train for dataset in group), strict=True)):
        weight, offset = group[0].weights.get(versions[0].id, 1), place * 2**0.5 % 1
        yield from [versions] * (int((epoch + 1) * weight + offset) - int(epoch * weight + offset))


def _tiled(
    number: int,
    conversation: Conversation,
    wanted: Targets,
    featuriser: Featuriser,
    teacher: Predictor | None,
    settings: JointSettings,
    chance: random.Random,
) -> Iterator[Example]:
    """Tile one conversation, or each of its turns, with windows."""
    pieces = given_pieces(conversation)
    ends, chains, acts, chances, partial = wanted

    @cache
    def tokens(reader: Featuriser, given: bool) -> Tokens:
        return reader(conversation.words, [piece.stop for piece in pieces] if given else None)

    hidden = tokens(featuriser, False)
    learning = LEARNING[settings.coding]
    starts = [int(hidden.scored[p.start]) for p in pieces] if learning.whole_segments else None
    spans = (
        span
        for stretch in stretches(hidden, featuriser.vocabulary, settings.context == "turn")
        for span in _tiles(*stretch, settings.window - FRAME, starts, chance)
    )
    # Showing the boundaries costs nothing where they are not learned.
    share_given = 0.5 if partial and settings.given_segments else settings.given_segments
    for start, stop in spans:
        given = chance.random() < share_given and learning.sees_boundaries
        part = window(tokens(featuriser, given), start, stop, featuriser.vocabulary)
        if len(part.positions) and (acts[part.words] != IGNORED).any():
            words, taught = part.words, None
            if teacher:
                size = teacher.windows.size * max(len(part.ids) / settings.window, _LEAST_LESSON)
                reader = teacher.featuriser
                taught = lesson(part, tokens(reader, given), int(size), reader.vocabulary)
            own = None if chances is None else chances[np.unique(chains[words])]
            yield Example(
                number, part, given, ends[words], chains[words], acts[words], own, partial, taught
            )


def _tiles(
    first: int, last: int, width: int, starts: list[int] | None, chance: random.Random
) -> Iterator[tuple[int, int]]:
    """Spans from a random offset or, as in the paper, packed with the segments at `starts`."""
    cuts = [first]
    while last - cuts[-1] > width:
        cut = cuts[-1] + width
        if starts is None:
            cut = cut if cuts[1:] else first + chance.randint(1, width)
        elif (whole := starts[bisect_right(starts, cut) - 1]) > cuts[-1] + 1:
            cut = whole
        cuts.append(cut)
    return pairwise([*cuts, last])
