"""Several folders of data, each with a weight, and a teacher's labels."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError
from dialact.core.words import text_of
from dialact.corpora.prepare import UNLABELLED
from dialact.formats.source import Options
from dialact.formats.transcript import open_transcript
from dialact.training.about import About, read_about
from dialact.training.data import Dataset, Group, hold_out, load_splits, make_dataset
from dialact.training.settings import JointSettings
from dialact.training.taught import label
from dialact.training.teacher import Teacher


def load_mix(data: Path, settings: JointSettings, reading: Options | None) -> Dataset:
    """The folders of `mix` as one dataset. It has no test data, which is for the finished model."""
    train: list[Conversation] = []
    val: list[Conversation] = []
    weights: dict[str, float] = {}
    abouts, places = [], []
    for name, weight in settings.mix:
        splits = load_splits(data / name, reading)
        own = [_named(name, conversation) for conversation in splits["train"]]
        weights |= _weights(name, own, weight, settings)
        train += own
        # Each source's are spread evenly, since only the first ones may be used.
        for place, conversation in enumerate(splits["val"]):
            places.append((place + 0.5) / len(splits["val"]))
            val.append(_named(name, conversation))
        abouts.append(read_about(data / name))
    tagsets = {about.tagset for about in abouts} - {None}
    if len(tagsets) > 1:
        raise DialactError(
            f"{data}: the folders of mix train one head, but have the tag sets "
            f"{', '.join(sorted(map(str, tagsets)))}. List them under `data` for a head each."
        )
    credits = tuple(dict.fromkeys(credit for about in abouts for credit in about.credits))
    val = [val[at] for at in sorted(range(len(val)), key=places.__getitem__)]
    train, val = (train, val) if val else hold_out(train)
    about = About(next(iter(tagsets), None), credits)
    return replace(make_dataset(train, val, [], about), weights=weights)


def weigh_groups(groups: list[Group], settings: JointSettings) -> list[Group]:
    """The groups of `data`, each with the weight that `mix` gives its first folder."""
    weighed = []
    for (first, *others), (name, *_) in zip(groups, settings.data, strict=True):
        weights = _weights(name, first.train, dict(settings.mix).get(name, 1), settings)
        weighed.append((replace(first, weights=weights), *others))
    return weighed


def _weights(
    folder: str, train: list[Conversation], weight: float, settings: JointSettings
) -> dict[str, float]:
    if weight * len(train) * settings.epochs < 1:
        raise DialactError(f"mix gives {folder} so little weight that it would never be seen")
    return {conversation.id: weight for conversation in train}


def with_taught(
    dataset: Dataset, data: Path, settings: JointSettings, reading: Options | None
) -> Dataset:
    """The dataset, and the teacher's labels for the text that `unlabelled` names."""
    teacher, credits = Teacher(settings.teacher), dataset.credits
    teacher.teaching([dataset])
    held_out = {_spelled(conversation) for conversation in (*dataset.val, *dataset.test)}
    taught: list[Conversation] = []
    for name, words in settings.unlabelled:
        if not (paths := sorted((data / name).glob(f"{UNLABELLED}.*"))):
            raise DialactError(f"{data / name} has no {UNLABELLED}.jsonl for the teacher to label")
        found = (c for path in paths for c in open_transcript(path, reading))
        fresh = (_named(f"{name}/{UNLABELLED}", c) for c in found if _spelled(c) not in held_out)
        taught += label(up_to(words, fresh), teacher, dataset.tagset, name)
        credits = tuple(dict.fromkeys((*credits, *read_about(data / name).credits)))
    return replace(dataset, train=[*dataset.train, *taught], credits=credits, taught=len(taught))


def up_to(words: float, conversations: Iterable[Conversation]) -> list[Conversation]:
    first = []
    for conversation in conversations:
        if words <= 0:
            break
        first.append(conversation)
        words -= len(conversation.words)
    return first


def _named(folder: str, conversation: Conversation) -> Conversation:
    return replace(conversation, id=f"{folder}/{conversation.id}")


def _spelled(conversation: Conversation) -> str:
    return text_of(conversation.words)
