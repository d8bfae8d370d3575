"""The tag set to correct with: a project's own table, a model's, or the one that files use."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from dialact.bundle.manifest import Head
from dialact.core.conversation import Conversation, Segment
from dialact.core.errors import DialactError, warn
from dialact.core.tagsets import CUSTOM, GROUPS, TAGSETS, Tag, TagSet, get_tagset
from dialact.formats.rows import RowError
from dialact.formats.tables.listing import read_listing
from dialact.formats.tables.names import names_of
from dialact.formats.transcript import in_file

_MOST_TAGS = 1000
# Each field's names, the best first. A `label` is the tag itself if no other column is.
_COLUMNS = {
    "tag": ("tag", "code", "act", "label"),
    "name": ("name", "act_name", "label", "title"),
    "definition": ("definition", "description", "meaning"),
    "example": ("example", "examples"),
    "group": ("group", "act_group", "category"),
}


def read_codebook(path: Path) -> TagSet:
    """A table with the column `tag`, and perhaps `name`, `definition`, `example` and `group`."""
    with in_file(str(path)):
        if len(rows := read_listing(path, _fit)) < 2:
            raise DialactError(
                "a codebook needs a header with the column tag, and perhaps name, definition, "
                "example and group, and then a row for each tag."
            )
        if len(rows) > _MOST_TAGS + 1:
            raise DialactError(f"it has more than the limit of {_MOST_TAGS:,} tags")
        columns = _columns(titles := rows[0][1])
        tags: dict[str, Tag] = {}
        for line, row in rows[1:]:
            tag = _tag({field: row[at] for field, at in columns.items()})
            if not tag.tag or "|" in tag.tag or tag.tag in tags:
                raise RowError(
                    line, f"the tag is {tag.tag!r:.40}. Give each row its own tag, without a |."
                )
            tags[tag.tag] = tag
    if unused := [title for at, title in enumerate(titles) if title and at not in columns.values()]:
        warn(f"{path}: the columns {unused!r:.100} were not read. See {', '.join(_COLUMNS)}.")
    if own := sorted({tag.group for tag in tags.values() if tag.group} - {*GROUPS}):
        warn(
            f"{path}: the groups {own!r:.100} show on the page, but act_group in exported records "
            f"holds only {', '.join(GROUPS)}."
        )
    return TagSet(CUSTOM if path.stem in TAGSETS else path.stem, "", tuple(tags.values()))


def _tag(cells: Mapping[str, str]) -> Tag:
    tag, name, definition, example, group = (
        cells.get(key, "") for key in ("tag", "name", "definition", "example", "group")
    )
    group = group.lower() if group.lower() in GROUPS else group
    return Tag(tag, name or tag, definition, example, group or None)


def _columns(titles: list[str]) -> dict[str, int]:
    free = {name: at for at, name in enumerate(names_of(titles))}
    columns = {}
    for field, names in _COLUMNS.items():
        if name := next((name for name in names if name in free), None):
            columns[field] = free.pop(name)
    return columns


def _fit(titles: list[str]) -> int:
    return len(columns) if "tag" in (columns := _columns(titles)) else 0


def parse_tagset(fields: Mapping[str, Any]) -> TagSet:
    return TagSet(fields["name"], fields["summary"], tuple(Tag(**tag) for tag in fields["tags"]))


def of_head(name: str, head: Head) -> TagSet:
    """A built-in tag set is offered whole, also where the model learned only a part of it."""
    if name in TAGSETS and head.names.keys() <= get_tagset(name).names.keys():
        return get_tagset(name)
    return TagSet(name, "", tuple(head.tags))


def of_conversations(conversations: Iterable[Conversation], offered: Sequence[TagSet]) -> TagSet:
    """The tag set that they name, or the first that has their acts, or else their own."""
    said: dict[str, Segment] = {}
    named, likely = None, list[str]()
    for conversation in conversations:
        said |= {s.act: s for s in conversation if s.act and (s.act_name or s.act not in said)}
        named = named or conversation.stated_tagset
        likely += [conversation.tagset] if conversation.tagset in TAGSETS else []
    for tagset in (*offered, *map(get_tagset, (*likely, *TAGSETS))):
        if said.keys() <= tagset.names.keys() and named in (None, tagset.name):
            return tagset
    if not said:
        return offered[0]
    tags = (Tag(act, s.act_name or act, "", "", s.act_group) for act, s in sorted(said.items()))
    return TagSet(CUSTOM if named in (None, *TAGSETS) else str(named), "", tuple(tags))
