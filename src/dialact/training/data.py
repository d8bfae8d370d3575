"""Finds and checks the labelled data of a training run."""

import hashlib
import json
from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate
from pathlib import Path

from dialact.bundle.credits import Credit
from dialact.bundle.manifest import Head
from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError, warn
from dialact.core.spelling import respelled
from dialact.core.tagsets import CUSTOM, TAGSETS, UNCHECKED, OneTagSet, get_tagset, holds
from dialact.corpora.splits import read_splits
from dialact.formats.source import Options
from dialact.formats.structured.convokit import UTTERANCES
from dialact.review.labels import read_labels
from dialact.review.schema import workspace_at
from dialact.text.conditions import FORMS, lower, single_tag
from dialact.text.language import languages_in
from dialact.text.normalise import Style
from dialact.training.about import About, read_about
from dialact.training.checks import check, sorted_by_tag, usual_spellings, without_copies
from dialact.training.partial import excerpts, hold_out_labels, is_partial, labels
from dialact.training.settings import JointSettings

_HELD_OUT = 10


@dataclass(frozen=True)
class Dataset:
    """What one head learns: a tag set, and conversations labelled with it."""

    tagset: str
    names: dict[str, str]  # each act's readable name, in the order of the head's columns
    style: Style
    train: list[Conversation]
    val: list[Conversation]
    test: list[Conversation]
    credits: tuple[Credit, ...]
    groups: dict[str, str]  # of the acts that have one
    languages: set[str]  # of the training conversations as they were given
    weights: dict[str, float] = field(default_factory=dict)  # by id: uses an epoch, if not 1
    taught: int = 0  # how many of the last training conversations a teacher labelled

    def head(self, column: int) -> Head:
        return Head(self.names, column, self.style, groups=self.groups)

    def under(self, settings: JointSettings) -> "Dataset":
        """With all its splits in the settings' form of the text, perhaps with one tag."""
        if settings.text == "original" and not settings.single_tag:
            return self
        train, val, test = (
            [FORMS[settings.text](_single_tag(c) if settings.single_tag else c) for c in split]
            for split in (self.train, self.val, self.test)
        )
        dataset = replace(self, train=train, val=val, test=test, style=_style(train))
        if settings.single_tag:
            return replace(dataset, tagset="segments", names=_names(train), groups={})
        return dataset

    def conditions(
        self, conversations: list[Conversation], settings: JointSettings
    ) -> dict[str, list[Conversation]]:
        """The conversations as they are, and in lower case if this head also trains on that."""
        versions: dict[str, list[Conversation]] = {settings.text: conversations}
        if settings.lower and (self.style.cased or self.style.marks):
            versions["lower"] = [lower(conversation) for conversation in conversations]
        return versions


# The datasets of a group label the same segments, so one pass of the encoder serves them all.
Group = tuple[Dataset, ...]


def load_groups(
    paths: Sequence[Path], folders: tuple[tuple[str, ...], ...], reading: Options | None = None
) -> list[Group]:
    """Load files or workspaces, a folder of splits, or the folders in it that a recipe names."""
    data = paths[0]
    has_splits = data.is_dir() and not ((data / UTTERANCES).exists() or workspace_at(data))
    if not folders and (len(paths) > 1 or not has_splits):
        labelled = [c for path in paths for c in read_labels(path, reading)]
        if not labels(labelled):
            raise _nothing_checked(data if len(paths) == 1 else f"{data} and the others")
        return [(make_dataset(*hold_out(labelled), [], About()),)]
    if len(paths) > 1:
        raise DialactError("the recipe names folders inside DATA, so give one DATA folder")
    groups = [tuple(_load(data / name, reading) for name in names) for names in folders or (("",),)]
    tagsets = [dataset.tagset for group in groups for dataset in group]
    if len(set(tagsets)) < len(tagsets):
        raise DialactError(
            f"{data}: each folder trains one head, so needs a tag set of its own, "
            f"but they have {', '.join(tagsets)}"
        )
    for first, *others in groups:
        for other in others:
            if _outline(other) != _outline(first):
                raise DialactError(
                    f"{data}: {first.tagset} and {other.tagset} have different training "
                    "segments. List them in separate groups in the recipe."
                )
    return groups


def load_splits(folder: Path, reading: Options | None) -> dict[str, list[Conversation]]:
    splits = read_splits(folder, reading, read_labels)
    if not labels(splits["train"]):
        raise _nothing_checked(folder)
    return {name: excerpts(conversations) for name, conversations in splits.items()}


def _nothing_checked(data: Path | str) -> DialactError:
    return DialactError(
        f"{data}: no training segment is checked, and the other acts are not taken for labels. "
        "Check some with `dialact review`."
    )


def _single_tag(conversation: Conversation) -> Conversation:
    pairs = zip(conversation, single_tag(conversation), strict=True)
    segments = (old if old.act == UNCHECKED else new for old, new in pairs)
    return replace(conversation, segments=tuple(segments))


def digest(datasets: Sequence[Dataset]) -> str:
    """A fingerprint of everything in the data that shapes the weights."""
    hashed = hashlib.sha256()
    for dataset in datasets:
        hashed.update(json.dumps(list(dataset.names)).encode())
        for conversation in (*dataset.train, *dataset.val):
            rows = [(s.speaker, s.text, s.act, s.resumed) for s in conversation.segments]
            hashed.update(json.dumps(rows).encode())
    return hashed.hexdigest()


def first_words(conversations: list[Conversation], words: int) -> list[Conversation]:
    """The fewest leading conversations that hold this many words."""
    sizes = list(accumulate(len(conversation.words) for conversation in conversations))
    return conversations[: bisect_left(sizes, words) + 1]


def _outline(dataset: Dataset) -> list[tuple[str, str, bool]]:
    return [(s.speaker, s.text, s.resumed) for c in dataset.train for s in c.segments]


def hold_out(labelled: list[Conversation]) -> tuple[list[Conversation], list[Conversation]]:
    """Validate on every tenth conversation or, of only a few, on the last tenth of each."""
    labelled = [part for conversation in labelled for part in _apart_if_sorted(conversation)]
    if is_partial(labelled):
        if (size := len(labels(labelled))) < _HELD_OUT:
            raise DialactError(
                f"too little data to hold some out: {size} segments are checked. "
                f"Check at least {_HELD_OUT}."
            )
        return hold_out_labels(labelled, _HELD_OUT)
    if len(labelled) >= _HELD_OUT:
        return [c for i, c in enumerate(labelled) if i % _HELD_OUT], labelled[::_HELD_OUT]
    cuts = [(c, len(c) - len(c) // _HELD_OUT) for c in labelled]
    val = [replace(c, segments=c.segments[cut:]) for c, cut in cuts if cut < len(c)]
    if not val:
        raise DialactError(
            f"too little data to hold some out: give {_HELD_OUT} conversations, or one with "
            f"{_HELD_OUT} segments"
        )
    return [replace(c, segments=c.segments[:cut]) for c, cut in cuts], val


def _apart_if_sorted(conversation: Conversation) -> list[Conversation]:
    """In a list that is sorted by tag, a row's neighbours would give its tag away."""
    if not sorted_by_tag(conversation) or is_partial([conversation]):
        return [conversation]
    warn(f"the rows of {conversation.id!r:.60} are sorted by tag, so each is read on its own.")
    return [
        replace(conversation, id=f"{conversation.id}/{i}", segments=(s,))
        for i, s in enumerate(conversation, 1)
    ]


def _load(folder: Path, reading: Options | None) -> Dataset:
    train, val, test = load_splits(folder, reading).values()
    if val:
        train, val = ([p for c in split for p in _apart_if_sorted(c)] for split in (train, val))
    else:
        train, val = hold_out(train)
    return make_dataset(train, val, test, read_about(folder))


def make_dataset(
    train: list[Conversation],
    val: list[Conversation],
    test: list[Conversation],
    about: About,
) -> Dataset:
    usual = usual_spellings([*train, *val, *test])
    train, val, test = ([respelled(c, usual) for c in split] for split in (train, val, test))
    train, one = without_copies(train, [*val, *test]), OneTagSet()
    for conversation in () if about.tagset else (*train, *val, *test):
        one.add(conversation, f"conversation {conversation.id!r:.60}")
    acts = {segment.act or "" for segment in labels(train)}
    check({"training": train, "validation": val, "test": test})
    tagset = about.tagset or _name_for(train, acts)
    names, groups = _names(train), _groups([*train, *val])
    if tagset in TAGSETS:
        names, groups = get_tagset(tagset).names | names, get_tagset(tagset).groups | groups
    groups = {act: groups[act] for act in sorted(acts) if act in groups}
    names = {act: names.get(act, act) for act in sorted(acts)}
    style, languages = _style(train), languages_in(train)
    return Dataset(tagset, names, style, train, val, test, about.credits, groups, languages)


def _name_for(train: list[Conversation], acts: set[str]) -> str:
    """Plain words such as `statement` and `yes` are as likely to be a codebook of one's own."""
    stated = {c.stated_tagset for c in train} - {None, CUSTOM}
    guessed = Counter(c.tagset for c in train if c.tagset_guessed and holds(c.tagset, acts))
    if len(stated) == 1 and (name := stated.pop()) and (name not in TAGSETS or holds(name, acts)):
        return name
    if any(c.stated_tagset for c in train) or not guessed:
        return CUSTOM
    [(name, _)] = guessed.most_common(1)
    return CUSTOM if name == "general" and not any("_" in act for act in acts) else str(name)


def _groups(conversations: list[Conversation]) -> dict[str, str]:
    groups: dict[str, str] = {}
    for segment in (s for conversation in conversations for s in conversation):
        act, group = segment.act, segment.act_group
        if act and group and groups.setdefault(act, group) != group:
            raise DialactError(
                f"the act {act!r:.40} is in the groups {groups[act]} and {group}. "
                "Give it the same act_group in every row."
            )
    return groups


def _names(conversations: list[Conversation]) -> dict[str, str]:
    return {s.act: s.act_name for c in conversations for s in c if s.act and s.act_name}


def _style(conversations: list[Conversation]) -> Style:
    return Style.of(word.text for conversation in conversations for word in conversation.words)
