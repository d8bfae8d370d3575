"""One epoch's training batches, the same for a given seed and epoch."""

import random
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, pairwise

from tqdm import tqdm

from dialact.core.conversation import Conversation
from dialact.text import conditions
from dialact.text.altered import ALTERED
from dialact.text.coding import given_pieces
from dialact.text.tokens import Featuriser
from dialact.text.units import in_units
from dialact.text.windows import FRAME, stretches, window
from dialact.training.data import Group
from dialact.training.joint.codings import LEARNING
from dialact.training.joint.example import Example
from dialact.training.joint.packing import fill_rows
from dialact.training.joint.targets import Guides, Targets, targets
from dialact.training.partial import IGNORED
from dialact.training.settings import JointSettings

_FEWEST_STEPS = 50  # an epoch; little data gets smaller batches, or it would hardly train
_GOLDEN = (5**0.5 - 1) / 2


def epoch_batches(
    groups: Sequence[Group],
    featurisers: Sequence[Featuriser],
    guides: Sequence[Guides],
    settings: JointSettings,
    epoch: int,
) -> list[list[Example]]:
    chance = random.Random(f"{settings.seed}/{epoch}")
    examples: list[Example] = []
    for number, (group, featuriser, own) in enumerate(
        zip(groups, featurisers, guides, strict=True)
    ):
        chosen, title = list(_weighted(group, epoch)), f"Asking the teacher of {group[0].tagset}"
        shown = tqdm(chosen, title, mininterval=10, delay=10, disable=not own.teacher)
        for place, versions in enumerate(shown):
            # Golden-ratio steps spread the forms evenly over conversations and over epochs.
            lower = (place + epoch) * _GOLDEN % 1 >= 1 - settings.lower
            versions = _in_a_form(versions, lower, own, settings, chance)
            versions = tuple(in_units(version, featuriser.first_unit) for version in versions)
            if versions[0].words:
                wanted = targets(group, versions, own.segmenter)
                examples += _examples(number, versions[0], wanted, featuriser, settings, chance)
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


def _in_a_form(
    versions: tuple[Conversation, ...],
    lower: bool,
    guides: Guides,
    settings: JointSettings,
    chance: random.Random,
) -> tuple[Conversation, ...]:
    """A teacher is slow, so it reads two forms at most. The others inherit its probabilities."""
    alteration, seed = "", 0.0
    if settings.altered and chance.random() < settings.altered:
        alteration, seed = chance.choice(settings.alterations), chance.random()
    if guides.teacher:
        if lower or alteration == "heard":
            versions = tuple(map(conditions.lower, versions))
        if versions[0].words:
            versions = guides.teacher.soften(versions[0], guides.teacher_weight), *versions[1:]
    if alteration:
        versions = tuple(ALTERED[alteration](version, seed) for version in versions)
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


def _examples(
    number: int,
    conversation: Conversation,
    wanted: Targets,
    featuriser: Featuriser,
    settings: JointSettings,
    chance: random.Random,
) -> Iterator[Example]:
    """Tile one conversation, or each of its turns, with windows."""
    pieces = given_pieces(conversation)
    ends, chains, acts, chances, partial = wanted
    hidden = featuriser(conversation.words)
    shown = cache(lambda: featuriser(conversation.words, [piece.stop for piece in pieces]))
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
        part = window(shown() if given else hidden, start, stop, featuriser.vocabulary)
        if len(part.positions) and (acts[part.words] != IGNORED).any():
            words = part.words
            own = None if given or partial else ends[words]
            yield Example(number, part, own, chains[words], acts[words], chances, partial)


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
