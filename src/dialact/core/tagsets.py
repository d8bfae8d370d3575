"""The built-in tag sets. Each is a file in `tags/`: a summary line, then one tag a line."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path

from dialact.core.conversation import Conversation, Segment
from dialact.core.errors import DialactError

TAGSETS = ("swda", "mrda", "mrda-general", "mrda-full", "maptask", "ami", "general")
# What the acts of every tag set are sorted into, so that they can be counted alike.
GROUPS = ("question", "statement", "response", "action", "social", "other")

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

    @property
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


class OneTagSet:
    """Refuses conversations whose acts are not from one tag set. It keeps none of their words."""

    def __init__(self) -> None:
        self._first: dict[str | None, str] = {}  # the first place of each tag set
        self._acts: dict[str | None, set[str]] = {}
        self._stated: dict[str, str] = {}

    def add(self, segments: Sequence[Segment] | Conversation, place: str) -> None:
        for stated in {str(segment.extra.get("tagset") or "") for segment in segments} - {""}:
            self._stated.setdefault(stated, place)
        if not (acts := {segment.act or "" for segment in segments}):
            return
        name = found.name if (found := tagset_of(acts)) else None
        self._first.setdefault(name, place)
        self._acts.setdefault(name, set()).update(acts)
        known = {act for name, own in self._acts.items() if name for act in own}
        custom = self._acts.get(None)
        # A few of a codebook's acts may fit a built-in tag set by chance.
        unlike = custom and len(known) >= _FEWEST_TO_TELL and known.isdisjoint(custom)
        if len(self._stated) > 1:
            _refuse_mixed(self._stated.items())
        if unlike or (known and not custom and not tagset_of(known)):
            _refuse_mixed((name or "your own", place) for name, place in self._first.items())


def _refuse_mixed(places: Iterable[tuple[str, str]]) -> None:
    examples = ", ".join(f"{name} in {place}" for name, place in places)
    raise DialactError(
        f"the acts are from several tag sets ({examples:.400}). Take each set by itself, or tag "
        "the files with one --tagset."
    )


def tagset_of(acts: set[str]) -> TagSet | None:
    """The smallest built-in tag set that has all these acts."""
    fitting = [tagset for tagset in map(get_tagset, TAGSETS) if acts <= tagset.names.keys()]
    return min(fitting, key=lambda tagset: len(tagset.tags), default=None)
