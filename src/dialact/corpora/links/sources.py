"""Every source of marks, with acts that a model gives its conversations."""

import json
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import cache, partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from dialact.bundle.credits import Credit
from dialact.core.conversation import Conversation
from dialact.core.files import atomic_text
from dialact.corpora.files import CorpusFiles
from dialact.corpora.general import labels
from dialact.corpora.general.join import Text
from dialact.corpora.general.prepare import WRITTEN, find_archives
from dialact.corpora.general.publishers import PUBLISHERS
from dialact.corpora.links import people
from dialact.corpora.links.marks import (
    FOLDER,
    NO_RESPONSE,
    SPOTTED,
    Linked,
    Mark,
    read_marks,
    read_written,
)
from dialact.formats import jsonl
from dialact.formats.transcript import open_transcript
from dialact.text.conditions import whole_turns

WHOLE, PARTLY, UNMARKED = "whole", "partly", "unmarked"  # kinds of source
AMI_LINKS, MINECRAFT = "adjacency-pairs-ami.zip", "MinecraftStucturedDialogueCorpus.zip"

_LAST_WORDS = 15
_HELD_OUT = {0: "val", 1: "test"}  # of every twelve written conversations
_UNMARKED = {"casino": 200, "persuasion": 300, "self-dialogue": 1000, "star": 600}  # conversations


class Source(NamedTuple):
    kind: str
    read: Callable[[Path, str], Iterable[Linked]]  # from the archives' folder, for a split
    credit: Credit | None = None  # None for one that is only scored on
    keeps_segments: bool = False


@cache
def _text(name: str, archives: Path) -> Text:
    return Text(name, find_archives(archives)[name])


def _real(name: str, folder: str, archives: Path, split: str) -> Iterator[Linked]:
    """Of an excerpt's last questions, it is known only that no response came before its end."""
    text = _text(name, archives)
    for own in (own for own in read_marks(name, folder) if own.split == split):
        talk = text[own.conversation]
        known = len(talk.words) - _LAST_WORDS * bool(text.publisher.excerpt)
        marks = [
            mark._replace(kind=NO_RESPONSE) if mark.kind in "NU" and mark.stop > known else mark
            for mark in own.marks
        ]
        yield Linked(talk, marks)


def _unmarked(name: str, archives: Path, split: str) -> Iterator[Linked]:
    spotted = {own.conversation for own in read_marks(name, SPOTTED)}
    found = (talk for talk in _text(name, archives).unlabelled() if talk.id not in spotted)
    return (Linked(talk, []) for talk in islice(found, _UNMARKED[name]))


def _generals_written(archives: Path, split: str) -> Iterator[Linked]:
    found = (
        talk for part in labels.WRITTEN_PARTS for talk in labels.read_written(labels.FOLDER / part)
    )
    return (Linked(whole_turns(talk), []) for talk in found)


def _written(archives: Path, split: str) -> Iterator[Linked]:
    for path in sorted(FOLDER.glob("written/*.txt")):
        for own in read_written(path):
            if _HELD_OUT.get(zlib.crc32(own.conversation.id.encode()) % 12, "train") == split:
                yield own


def _from(
    read: Callable[[CorpusFiles, str], Iterable[Linked]], name: str, archives: Path, split: str
) -> Iterator[Linked]:
    with closing(CorpusFiles(find_archives(archives).get(name, archives / name))) as source:
        yield from read(source, split)


def _ami(archives: Path, split: str) -> Iterator[Linked]:
    whole = find_archives(archives)["ami"]  # AMI's own download has the pairs too
    links = archives / AMI_LINKS if (archives / AMI_LINKS).exists() else whole
    with closing(CorpusFiles(whole)) as source, closing(CorpusFiles(links)) as pairs:
        yield from people.read_ami(source, pairs, split)


_CREDITS = {name: publisher.credit for name, publisher in PUBLISHERS.items()}
SOURCES = {
    "written": Source(WHOLE, _written, WRITTEN),
    **{
        name: Source(WHOLE, partial(_real, name, "labels"), _CREDITS[name])
        for name in sorted(path.stem for path in FOLDER.glob("labels/*.jsonl"))
    },
    **{
        f"{name}-{SPOTTED}": Source(PARTLY, partial(_real, name, SPOTTED), _CREDITS[name])
        for name in sorted(path.stem for path in FOLDER.glob(f"{SPOTTED}/*.jsonl"))
    },
    **{f"{n}-unmarked": Source(UNMARKED, partial(_unmarked, n), _CREDITS[n]) for n in _UNMARKED},
    "general-unmarked": Source(UNMARKED, _generals_written, WRITTEN),
    "ami-people": Source(PARTLY, _ami, _CREDITS["ami"], True),
    "mrda-people": Source(PARTLY, partial(_from, people.read_mrda, "icsi"), _CREDITS["icsi"], True),
    "irc-people": Source(PARTLY, partial(_from, people.read_irc, "irc"), _CREDITS["irc"]),
    "minecraft": Source(PARTLY, partial(_from, people.read_minecraft, MINECRAFT), None, True),
}


class Tagged:
    """A source's split is read and tagged once, and then comes from a folder inside `work`."""

    def __init__(self, work: Path, archives: Path, pipe: Callable[..., Iterable[Conversation]]):
        self._kept, self._archives, self._pipe = work / "link-data", archives, pipe
        self._kept.mkdir(parents=True, exist_ok=True)

    def __call__(self, name: str, split: str) -> list[Linked]:
        acts, marks = (self._kept / f"{name}.{split}.{ending}" for ending in ("jsonl", "marks"))
        if not marks.exists():
            source = SOURCES[name]
            found = list(source.read(self._archives, split))
            talks = (own.conversation for own in found)
            with atomic_text(acts) as stream:
                jsonl.write(self._pipe(talks, keep_segments=source.keeps_segments), stream)
            with atomic_text(marks) as stream:
                json.dump([own.marks for own in found], stream)
        listed = json.loads(marks.read_text())
        pairs = zip(open_transcript(acts) if listed else (), listed, strict=True)
        return [Linked(talk, list(map(Mark.of, own))) for talk, own in pairs]
