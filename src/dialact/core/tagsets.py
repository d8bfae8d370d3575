"""The built-in tag sets. Each is a file in `tags/`: a summary line, then one tag a line."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache, cached_property, lru_cache
from pathlib import Path

from dialact.core.conversation import Conversation, Segment
from dialact.core.errors import DialactError
from dialact.core.extra import JOINER

TAGSETS = ("swda", "mrda", "mrda-general", "mrda-full", "maptask", "ami", "general")
# What the acts of every tag set are sorted into, so that they can be counted alike.
GROUPS = ("question", "statement", "response", "action", "social", "other")
CUSTOM = "custom"  # the name of a user's tag set that has none
# Acts are trimmed on reading, so that none can be spelled like this.
UNCHECKED = " unchecked"  # the act of a reference's segment that is only context, and is not scored

_FEWEST_TO_TELL = 3  # acts


@dataclass(frozen=True)
class Tag:
    tag: str
    name: str
    definition: str
    example: str
    group: str | None = None


@dataclass(frozen=True)
class TagSet:
    name: str
    summary: str
    tags: tuple[Tag, ...]

    @cached_property
    def names(self) -> dict[str, str]:
        return {tag.tag: tag.name for tag in self.tags}

    @cached_property
    def groups(self) -> dict[str, str]:
        return {tag.tag: tag.group for tag in self.tags if tag.group}


@cache
def get_tagset(name: str) -> TagSet:
    if name not in TAGSETS:
        raise DialactError(f"unknown tag set {name!r}. Choose from {', '.join(TAGSETS)}.")
    path = Path(__file__).with_name("tags") / f"{name}.txt"
    summary, *lines = path.read_text("utf-8").splitlines()
    return TagSet(name, summary, tuple(Tag(*line.split(" | ")) for line in lines))


def describe(act: str, name: str, group: str | None = None) -> Tag:
    """The built-in tag that has this code and this name, or else one without a definition."""
    tags = (tag for tagset in TAGSETS for tag in get_tagset(tagset).tags)
    own = Tag(act, name, "", "", group)
    found = next((tag for tag in tags if (tag.tag, tag.name) == (act, name)), own)
    return replace(found, group=group or found.group)


def nearest(conversation: Conversation) -> str | None:
    """The built-in tag set that has most of its acts, if one has over half of them."""
    return _nearest(frozenset((s.act, s.act_name) for s in conversation if s.act))


@lru_cache(maxsize=1024)
def _nearest(labels: frozenset[tuple[str, str | None]]) -> str | None:
    acts = {act for act, _ in labels}

    def fit(tagset: str) -> tuple[int, int, int]:
        names = get_tagset(tagset).names
        return len(acts & names.keys()), len(labels & names.items()), -len(names)

    best = max(TAGSETS, key=fit) if acts else None
    return best if best and _has_most(best, acts) else None


def _has_most(tagset: str, acts: set[str]) -> bool:
    return 2 * len(acts & get_tagset(tagset).names.keys()) > len(acts)


def identified(conversation: Conversation) -> Conversation:
    """With a guess at its tag set, if it names none, or one whose acts someone has replaced."""
    stated, acts = conversation.tagset, acts_in(conversation)
    if stated in TAGSETS and not holds(stated, acts):
        conversation = _without_old_names(conversation, get_tagset(stated))
    if not acts or (stated and (stated not in TAGSETS or _has_most(stated, acts))):
        return conversation
    guess = nearest(conversation)
    model = None if stated else conversation.model
    return replace(conversation, tagset=guess, model=model, tagset_guessed=bool(guess))


def _without_old_names(conversation: Conversation, tagset: TagSet) -> Conversation:
    """Whoever types an act of their own over the model's leaves its name and group beside it."""
    groups = {tag.name: tag.group for tag in tagset.tags}
    stale = [s for s in conversation if s.act not in tagset.names and s.act_name in groups]
    regrouped = any(segment.act_group != groups[segment.act_name or ""] for segment in stale)
    mended = {
        id(s): replace(
            s, act_name=None, confidence=None, act_group=s.act_group if regrouped else None
        )
        for s in stale
    }
    return replace(conversation, segments=tuple(mended.get(id(s), s) for s in conversation))


def acts_in(segments: Iterable[Segment]) -> set[str]:
    return {segment.act for segment in segments if segment.act} - {UNCHECKED}


def holds(tagset: str | None, acts: set[str]) -> bool:
    """Whether this is a built-in tag set with all these acts."""
    return tagset in TAGSETS and acts <= get_tagset(tagset).names.keys()


def go_together(acts: set[str]) -> bool:
    return any(holds(tagset, acts) for tagset in TAGSETS)


class OneTagSet:
    """Refuses conversations whose acts are not from one tag set. It keeps none of their words."""

    def __init__(self) -> None:
        self._first: dict[str | None, str] = {}  # the first place of each tag set
        self._acts: dict[str | None, set[str]] = {}
        self._stated: dict[str, str] = {}

    def add(self, conversation: Conversation, place: str) -> None:
        if not (acts := acts_in(conversation)):
            return
        for stated in set((conversation.stated_tagset or CUSTOM).split(JOINER)) - {CUSTOM}:
            self._stated.setdefault(stated, place)
        name = conversation.tagset if holds(conversation.tagset, acts) else None
        self._first.setdefault(name, place)
        self._acts.setdefault(name, set()).update(acts)
        known = {act for name, own in self._acts.items() if name for act in own}
        custom = self._acts.get(None)
        # A few of a codebook's acts may fit a built-in tag set by chance.
        unlike = custom and len(known) >= _FEWEST_TO_TELL and known.isdisjoint(custom)
        if len(self._stated) > 1:
            _refuse_mixed(self._stated.items())
        if unlike or (known and not custom and not go_together(known)):
            _refuse_mixed((name or "your own", place) for name, place in self._first.items())


def _refuse_mixed(places: Iterable[tuple[str, str]]) -> None:
    examples = ", ".join(f"{name} in {place}" for name, place in places)
    raise DialactError(
        f"the acts are from several tag sets ({examples:.400}). Take each set by itself, or tag "
        "the files with one --tagset."
    )
