"""Brings a workspace up to date with its folder, its tag set and its model."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

from tqdm import tqdm

from dialact.bundle.bundled import reachable
from dialact.core.errors import DialactError, warn
from dialact.core.tagsets import TAGSETS, TagSet, get_tagset
from dialact.formats.catalogue import is_recording
from dialact.formats.merging import siblings
from dialact.formats.source import Options
from dialact.formats.transcript import Transcript, open_transcript
from dialact.formats.voices import refuse_sides
from dialact.review import codebook
from dialact.review.files import (
    Renames,
    digest_of,
    follow,
    free_name,
    has_edits,
    is_current,
    reading_of,
    stamp_of,
)
from dialact.review.proposals import Proposer
from dialact.review.spans import FILE, overlay
from dialact.review.store import PROPOSED, Store, packed
from dialact.review.texts import Text

Thing = TypeVar("Thing")
Tell = Callable[[str], None]

_JOIN_FIRST = "Join them with dialact tag --pair --format jsonl and review its results"


@dataclass(frozen=True)
class Choices:
    """What the command was given. Whatever it was not, the workspace remembers."""

    model: str | None = None
    tagset: str | None = None
    codebook: Path | None = None
    keep_segments: bool = False
    reading: Options | None = None
    threads: int = 1
    apart: bool = False


def update(store: Store, names: Sequence[str], choices: Choices, tell: Tell = warn) -> None:
    """`names` are the paths of the transcripts under the workspace's folder.

    `tell` hears of each file that is left out, or that the workspace has in an older form.
    """
    folder, before = store.path.parent, store.setting("tagset")
    store.upgrade()
    own = codebook.read_codebook(choices.codebook) if choices.codebook else None
    book = _within(choices.codebook, folder) if choices.codebook else store.setting("codebook")
    names = [name for name in names if name != book]
    if moves := Renames(store).among([name for name in names if _is_text(name)]):
        follow(store, moves)
    reading = store.setting("reading")
    if choices.reading or not reading:
        given = choices.reading or Options()
        reading = asdict(given) | {"rttm": given.rttm and str(given.rttm.absolute())}
    known = store.run("SELECT path, stamp, reading FROM files")
    stamps = {
        name: "" if choices.reading and how != packed(reading) else stamp
        for name, stamp, how in known
    }
    fresh = dict(_read(folder, names, stamps, reading_of(reading), tell))
    if not (fresh or stamps):
        raise DialactError(f"{folder} holds no transcript that dialact can read")
    if not (stamps or choices.apart):
        for sides in siblings(list(fresh)):
            refuse_sides([fresh[name] for name in sides], _JOIN_FIRST)
    tagset = own or _tagset(store, fresh.values(), choices)
    keep = choices.keep_segments or bool(store.setting("keep_segments"))
    chosen = bool(choices.model or choices.tagset or choices.codebook or choices.keep_segments)
    chosen |= bool(store.setting("retagging"))  # a run that was stopped
    proposer = _proposer(store, tagset, keep, choices) if fresh or chosen else None
    with store.transaction(write=bool(proposer)):
        if proposer:
            if packed(store.setting("tagset")) not in map(packed, (before, asdict(tagset))):
                raise DialactError(
                    f"another dialact review has just given {store.path} the tag set "
                    f"{store.tagset.name}. Start again, to use that or to change it."
                )
            _check_in_use(store, tagset)
            store.remember("tagset", asdict(tagset))
            store.remember("model", proposer.model)
            store.remember("keep_segments", keep)
            store.remember("reading", reading)
            store.remember("codebook", book)
            store.remember("retagging", chosen)
    for name in stamps.keys() - names if names else ():
        with store.transaction(write=True):
            _forget(store, name, "is gone", tell)
    if proposer:
        if chosen:
            retag(store, proposer)
            store.remember("retagging", False)
        for name, transcript in _counted(list(fresh.items()), "Tagging"):
            _add(store, name, transcript, reading, proposer, tell)
    if not store.one("SELECT count(*) FROM conversations"):
        raise DialactError(f"none of the transcripts in {folder} could be taken in")


def _within(path: Path, folder: Path) -> str | None:
    path, folder = path.resolve(), folder.resolve()
    return path.relative_to(folder).as_posix() if path.is_relative_to(folder) else None


def _counted(things: Sequence[Thing], doing: str) -> Iterable[Thing]:
    return tqdm(things, desc=doing, unit=" transcripts", delay=2, leave=False, disable=None)


def _is_text(name: str) -> bool:
    return name.encode(errors="replace").decode() == name


def _read(
    folder: Path, names: Sequence[str], stamps: dict[str, str], reading: Options, tell: Tell
) -> Iterator[tuple[str, Transcript]]:
    """The new and changed files. One that cannot be read does not hold up the others."""
    for name in _counted(names, "Reading"):
        try:
            if not _is_text(name):
                tell(f"left out {name!r}, whose name is not UTF-8. Rename it.")
            elif not is_current(stamps.get(name), folder / name):
                yield name, open_transcript(folder / name, reading)
        except (DialactError, OSError) as error:
            tell(f"left out {error}")


def _tagset(store: Store, transcripts: Iterable[Transcript], choices: Choices) -> TagSet:
    if store.setting("tagset") and choices.tagset in (None, store.tagset.name):
        return store.tagset
    heads = reachable(choices.model or store.setting("model"))
    offered = {name: codebook.of_head(name, head) for name, head in heads.items()}
    if choices.tagset is None:
        return codebook.of_conversations(chain.from_iterable(transcripts), [*offered.values()])
    if choices.tagset not in (*offered, *TAGSETS):
        raise DialactError(
            f"unknown tag set {choices.tagset!r}. Choose from "
            f"{', '.join(dict.fromkeys((*offered, *TAGSETS)))}, or give --codebook."
        )
    return offered.get(choices.tagset) or get_tagset(choices.tagset)


def _proposer(store: Store, tagset: TagSet, keep: bool, choices: Choices) -> Proposer:
    remembered = store.setting("model")
    if remembered and choices.tagset in TAGSETS and choices.tagset != store.tagset.name:
        remembered = None
    try:
        proposer = Proposer(choices.model or remembered, tagset, keep, choices.threads)
    except DialactError as error:
        hint = " It tagged this workspace, so give its place or another with --model."
        raise DialactError(f"{error}{hint * bool(remembered and not choices.model)}") from None
    if not proposer.acts:
        if choices.model and store.setting("tagset") and not (choices.codebook or choices.tagset):
            raise DialactError(
                f"{choices.model} does not know this workspace's tag set, {tagset.name}. Give a "
                "model that was trained on it, or change the tag set with --tagset."
            )
        warn(
            f"the model does not know the tag set {tagset.name}, so it only cuts. Check some "
            "segments, run `dialact train` on the folder, and give its model with --model."
        )
    return proposer


def _check_in_use(store: Store, tagset: TagSet) -> None:
    """People's acts must stay in the tag set."""
    if not store.setting("tagset") or store.tagset.names.keys() <= tagset.names.keys():
        return
    used = store.run(
        """SELECT DISTINCT json_extract(span, '$[3]') FROM spans
        WHERE checked OR json_extract(span, '$[7]') = ?""",
        FILE,
    )
    if lost := sorted({act for (act,) in used if act} - tagset.names.keys()):
        raise DialactError(
            f"{store.path}: people have used the acts {lost!r:.200}, which {tagset.name} lacks. "
            "Keep them in the codebook, or review a copy of the transcripts in another folder."
        )


def _forget(store: Store, name: str, why: str, tell: Tell) -> bool:
    """Remove a file's conversations, unless someone has worked on them."""
    if has_edits(store, name):
        tell(
            f"{store.path.parent / name} {why}. It has edits, so the workspace keeps the words as "
            "they were. To review another version, save that under a new name."
        )
        return False
    store.run("DELETE FROM files WHERE path = ?", name)
    return True


def _add(
    store: Store,
    name: str,
    transcript: Transcript,
    reading: dict[str, Any],
    proposer: Proposer,
    tell: Tell,
) -> None:
    tagset, stamp, digest = store.tagset, stamp_of(store.path.parent / name), digest_of(transcript)

    def is_there() -> bool:
        same = "UPDATE files SET stamp = ?, reading = ? WHERE path = ? AND digest = ?"
        with store.transaction(write=True):
            store.run(same, stamp, packed(reading), name, digest)
            return bool(store.one("SELECT changes()"))

    if is_there():
        return
    if foreign := sorted(transcript.acts - tagset.names.keys()):
        tell(
            f"left out {transcript.name}: its acts {foreign!r:.100} are not in the tag set "
            f"{tagset.name}. Give a --codebook that has them, or take them out of the file."
        )
        return
    conversations = list(transcript)
    try:
        proposals = list(map(proposer.start, conversations))  # slow, so not while others must wait
    except DialactError as error:
        tell(f"left out {transcript.name}: {error}")
        return
    with store.transaction(write=True):
        why = "has a changed transcript" if is_recording(Path(name)) else "has changed"
        if is_there() or not _forget(store, name, why, tell):  # another start may add it
            return
        store.run("INSERT INTO files VALUES (?, ?, ?, ?)", name, stamp, digest, packed(reading))
        for conversation, spans in zip(conversations, proposals, strict=True):
            id = free_name(store, name, conversation.id)
            store.add(name, id, proposer.key, Text.of(conversation), spans)


def retag(store: Store, proposer: Proposer) -> None:
    """Each transcript is saved as it is done, so a stopped run goes on where it was."""
    waiting = store.run("SELECT id, name FROM conversations WHERE model != ?", proposer.key)
    for id, name in _counted(waiting, "Tagging again"):
        found = proposer(store.text(id).unlabelled(name))
        with store.transaction(write=True):
            old = store.spans(id, PROPOSED)
            store.put(id, PROPOSED, old, overlay(found, [s for s in old if s.by == FILE]))
            for layer in store.layers(id):
                store.refill(id, layer)
            store.run("UPDATE conversations SET model = ? WHERE id = ?", proposer.key, id)
