"""What the report page holds. Segments travel as short arrays, which `standalone.js` unpacks."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO
from urllib.parse import quote

from dialact.analysis.analysed import Analysed, analyse, linking
from dialact.analysis.measures import Labels
from dialact.analysis.roles import QUESTIONS
from dialact.core.conversation import Conversation
from dialact.core.tagsets import describe
from dialact.report.answers import remarks
from dialact.report.page import ASSETS, page
from dialact.text.notes import is_note

if TYPE_CHECKING:
    from dialact.analysis.comparison import Comparison, Row

_OWN = "overview.css comparison.js findings.js overview.js listening.js standalone.js"
# From the root or a parent, or else ending as a file's name does.
_PATH = re.compile(r"(?:[A-Za-z]:|\.\.|~)?[/\\].*[^/\\]|.*[/\\].*\.[A-Za-z]\w{1,7}")


def write_report(conversations: Iterable[Conversation], stream: TextIO) -> None:
    items = linking(map(analyse, conversations))
    stream.write(report_page(items, Path(getattr(stream, "name", "")).parent))


def report_page(
    items: Iterable[Analysed], folder: Path = Path(), comparison: "Comparison | None" = None
) -> str:
    """`folder` is where the page will lie, from which it finds the recordings."""
    labels, with_notes, counts = Labels(), Labels(), Counter[str | None]()
    shown, places = [], []
    for item in items:
        labels.add(item)
        if len(item.with_notes) > len(item.acts):
            with_notes.add(item, item.with_notes)
        counts.update(act.segment.act for act in item.acts)
        shown.append(_packed(item, folder))
        places.append((item.file, item.conversation.id))
        if comparison:
            comparison.add(item)
    for own, title in zip(shown, _titles(places), strict=True):
        own["id"] = title
    tags = [
        asdict(describe(act, name, group)) | {"count": counts[act]}
        for act, (name, group) in (with_notes.acts | labels.acts).items()
    ]
    data: dict[str, object] = {"conversations": shown, "tags": tags}
    if comparison:
        from dialact.analysis.outcomes import PER

        rows = _used(comparison.rows())
        data["comparison"] = {
            "by": comparison.by,
            "where": comparison.where,
            "rows": [row._asdict() | {"is_share": row.is_share} for row in rows],
            "counts": PER[comparison.per],
            "remarks": [remark.replace("`", "") for remark in remarks(rows)],
        }
        for own, membership in zip(shown, comparison.memberships(), strict=True):
            own.update(membership._asdict())
    title = shown[0]["id"] if len(shown) == 1 else f"{len(shown):,} conversations"
    body = '<main id="report"></main>'
    return page(f"{title}: dialogue acts", body, data, [ASSETS / name for name in _OWN.split()])


def _used(rows: list["Row"]) -> list["Row"]:
    """Without the acts that only those outside the groups did, whose plots would be empty."""
    used = {row[:2] for row in rows if row.kind == "measure" or row.mean or row.other_mean}
    return [row for row in rows if row[:2] in used]


def _packed(item: Analysed, folder: Path) -> dict[str, Any]:
    links, speakers = item.links, dict.fromkeys(s.speaker for s in item.conversation)
    numbers = {speaker: number for number, speaker in enumerate(speakers)}
    rows, firsts = [], {act.index for act in item.with_notes}
    for index, s in enumerate(item.conversation):
        resumes = index not in firsts  # a piece whose beginning is missing is an act of its own
        flags = resumes + 2 * s.checked + 4 * is_note(s.words) + 8 * len(s.words)
        row = [numbers[s.speaker], s.text, s.act, s.confidence, s.start, s.end, flags]
        if index in links.responses or index in links.responds_to:
            response = links.responses.get(index)
            answer = (response.index if response else -1) if index in links.responses else None
            row += links.responds_to.get(index), answer, links.delays.get(index)
            row += links.stances.get(index), links.unanswered.get(index)
        rows.append(row)
    files, unknown = item.conversation.recordings, item.ungrouped or item.unread
    questions = [act for act in item.acts if act.role in QUESTIONS]
    asked, words = Counter(act.speaker for act in questions), dict.fromkeys(speakers, 0)
    for act in item.acts:
        words[act.speaker] += act.words
    return {
        "speakers": _without_folders(list(speakers)),
        "rows": rows,
        "recordings": [_address(files.get(who), folder) for who in speakers] if files else None,
        "words": list(words.values()),
        "questions": None if item.ungrouped else [asked[speaker] for speaker in speakers],
        "unanswered": None if unknown or item.is_monologue else list(links.unanswered.items()),
        "followUps": None if unknown else [(at, *own) for at, own in links.follow_ups.items()],
    }


def _address(recording: Path | None, folder: Path) -> str | None:
    """None where the way there would spell out the user's home folder."""
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 (it must not fail without a home)
    if not recording or recording.absolute().is_relative_to(home) > folder.resolve().is_relative_to(
        home
    ):
        return None
    try:
        way = Path(os.path.relpath(recording.absolute(), folder.resolve()))
    except ValueError:  # it is on another drive
        return None
    return f"./{quote(os.fsencode(way.as_posix()))}"


def _titles(places: Sequence[tuple[str, str]]) -> list[str]:
    """A distinct title for each file's conversation, with no more of its path than that takes."""
    ids = _without_folders([id for _, id in places])
    files: dict[str, list[str]] = {}
    for id, (file, _) in zip(ids, places, strict=True):
        files.setdefault(id, []).append(file)
    tails = {id: iter(_tails(own)) for id, own in files.items() if len(own) > 1}
    titles, uses = [], Counter[str]()
    for id in ids:
        tail = next(tails[id]) if id in tails else ""
        uses[title := f"{id} ({tail})" if tail else id] += 1
        titles.append(title if uses[title] == 1 else f"{title} [{uses[title]}]")
    return titles


def _without_folders(names: list[str]) -> list[str]:
    """Inputs of the same name are told apart by their paths, which are not for a page's readers."""
    paths = list(dict.fromkeys(filter(_PATH.fullmatch, names)))
    short = dict(zip(paths, _tails(paths), strict=True))
    return [short.get(name, name) for name in names]


def _tails(paths: Sequence[str]) -> list[str]:
    """Each file's name, after the nearest folders in which it differs from its namesakes."""
    parts = [tuple(reversed(re.split(r"[/\\]+", path))) for path in paths]
    kept = {own: own[:1] for own in parts}
    for depth in range(1, max(map(len, parts), default=0)):
        folders: dict[tuple[str, ...], set[tuple[str, ...]]] = {}
        for own, tail in kept.items():
            folders.setdefault(tail, set()).add(own[depth : depth + 1])
        kept = {o: t + o[depth : depth + 1] if len(folders[t]) > 1 else t for o, t in kept.items()}
    return ["/".join(reversed(kept[own])) for own in parts]
