"""The open corpora under the `general` labels, and how each one's text is read.

The labels count words, so a change to what a reader gives would part them from their text.
"""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from dialact.bundle.credits import Credit
from dialact.core.words import join_texts, split_text
from dialact.corpora import ami, duran
from dialact.corpora.catalogue import CORPORA, SPLITS, github
from dialact.corpora.files import CorpusFiles
from dialact.formats.annotation import talkbank
from dialact.formats.source import Source, Upload

Line = tuple[str, str]  # a speaker and some text; no text where the line is left out


@dataclass(frozen=True)
class Recording:
    name: str
    lines: list[Line]
    split: str = "train"  # the only split that may take more of it; empty for none


@dataclass(frozen=True)
class Publisher:
    read: Callable[[CorpusFiles], Iterator[Recording]]
    archive: str  # how the name of its zip or folder starts
    url: str
    credit: Credit
    excerpt: int = 0  # a conversation is this many lines from NAME@LINE; 0 for a whole recording


_INTERVAL = re.compile(r'xmin = (\S+)\s+xmax = \S+\s+text = "((?:[^"]|"")*)"')
_MESSAGE = re.compile(r"\S+ \S+ \[[\d:]+\] <([^>]+)> (.*)")
_BOTS = {"MootBot", "ubottu", "meetingology", "rustbot", "eval"}
_DEALS = {"Submit-Deal", "Accept-Deal", "Reject-Deal", "Walk-Away"}
_UNSPACED = re.compile(r"(?<=\w)([,;?!]+)(?=[^\W\d])")
_CABNC_HELD_OUT = {
    "val": ("KB1", "KBE", "KBN", "KC3", "KCG", "KE4"),
    "test": ("KB2", "KBC", "KBP", "KC5", "KCF", "KE1"),
}
_ACI_TURN = re.compile(r"^\[(\w+)\](.*)", re.MULTILINE)
_TOKENISED = re.compile(
    r" (?=[,.?!;:](?!\w)|n't\b|'(?:s|m|re|ll|ve|d)\b)|(?<=\b[gw][oa]n) (?=na\b)"
)


def _files(source: CorpusFiles, pattern: str) -> Iterator[tuple[str, str]]:
    """The name and the text of each file whose path ends in this pattern."""
    if not (names := [name for name in source.names if re.search(f"/{pattern}$", name)]):
        source.read(f"/{pattern}")  # which says what is missing
    return ((PurePosixPath(name).name, source.read(name)) for name in names)


def _primock57(source: CorpusFiles) -> Iterator[Recording]:
    timed: dict[str, list[tuple[float, str, str]]] = {}
    for name, grid in _files(source, r"transcripts/\w+\.TextGrid"):
        stem, _, speaker = name.removesuffix(".TextGrid").rpartition("_")
        for start, text in _INTERVAL.findall(grid):
            words = split_text(re.sub(r"<[^>]*>", "", text.replace('""', '"')))
            said = join_texts(word for word in words if any(map(str.isalnum, word)))
            timed.setdefault(stem, []).append((float(start), speaker, said))
    for stem, intervals in timed.items():
        yield Recording(stem, [(speaker, text) for _, speaker, text in sorted(intervals)])


def _star(source: CorpusFiles) -> Iterator[Recording]:
    for _, text in _files(source, r"dialogues/\d+\.json"):
        dialogue = json.loads(text)
        said = (e for e in dialogue["Events"] if e["Action"] in ("utter", "pick_suggestion"))
        lines = [(event["Agent"].lower(), event["Text"]) for event in said]
        yield Recording(f"star-{dialogue['DialogueID']}", lines)


def _irc(source: CorpusFiles) -> Iterator[Recording]:
    for name, text in _files(source, r"new-domains/(rust|stripe|ubuntu-meeting)\.\d\.ascii\.txt"):
        found = map(_MESSAGE.match, text.split("\n"))
        lines = [(m[1], m[2]) if m and m[1] not in _BOTS else ("", "") for m in found]
        yield Recording(f"irc-{name.removesuffix('.ascii.txt')}", lines)


def _ami(source: CorpusFiles) -> Iterator[Recording]:
    for split in SPLITS:
        for meeting in ami.read(source, split, "ami"):
            yield Recording(meeting.id, [(s.speaker, s.text) for s in meeting], split)


def _casino(source: CorpusFiles) -> Iterator[Recording]:
    for _, text in _files(source, r"data/split/casino_\w+\.json"):
        for dialogue in json.loads(text):
            logs = (log for log in dialogue["chat_logs"] if log["text"] not in _DEALS)
            lines = [("A" if log["id"].endswith("1") else "B", log["text"]) for log in logs]
            yield Recording(f"casino-{dialogue['dialogue_id']}", lines)


def _persuasion(source: CorpusFiles) -> Iterator[Recording]:
    dialogues: dict[str, list[Line]] = {}
    for row in csv.DictReader(io.StringIO(source.read("/FullData/full_dialog.csv"))):
        speaker = "persuader" if row["B4"] == "0" else "persuadee"
        dialogues.setdefault(row["B2"], []).append((speaker, row["Unit"]))
    return (Recording(name, lines) for name, lines in dialogues.items())


def _self_dialogue(source: CorpusFiles) -> Iterator[Recording]:
    blocked = set(source.read("/blocked_workers.txt").split())
    for _, text in _files(source, r"corpus/\w+/\w+\.csv"):
        for row in csv.DictReader(io.StringIO(text)):
            lines = [("BA"[n % 2], row.get(f"Answer.sentence{n}") or "") for n in range(1, 21)]
            yield Recording(
                f"self-{row['AssignmentId']}",
                [(speaker, said) for speaker, said in lines if said.strip() != "{}"],
                "train"
                * (row["AssignmentStatus"] != "Rejected" and row["WorkerId"] not in blocked),
            )


def _cabnc(source: CorpusFiles) -> Iterator[Recording]:
    """A name starts with the code of whoever carried the recorder. Their talk is in one split."""
    for name, text in _files(source, r"cabnc_chat[^/]*/\w+\.cha"):
        rows = talkbank.read(Source(None, upload=Upload(name, text.encode(), 0))).rows
        lines = [(row.speaker, _UNSPACED.sub(r"\1 ", row.text)) for row in rows]
        split = next((s for s, own in _CABNC_HELD_OUT.items() if name.startswith(own)), "train")
        yield Recording(f"cabnc-{name.removesuffix('.cha')}", lines, split)


def _aci(source: CorpusFiles) -> Iterator[Recording]:
    for name, text in _files(source, r"challenge_data/(train|valid|\w+_test\d)\.csv"):
        split = "val" if name == "valid.csv" else "test" if "test1" in name else "train"
        for row in csv.DictReader(io.StringIO(text)):
            turns = _ACI_TURN.findall(row["dialogue"])
            lines = [(speaker, _TOKENISED.sub("", said)) for speaker, said in turns]
            yield Recording(f"aci-{row['encounter_id']}", lines, split)


def _icsi(source: CorpusFiles) -> Iterator[Recording]:
    for meeting in duran.read_mrda(source, "train", "mrda"):
        yield Recording(meeting.id, [(s.speaker, s.text) for s in meeting])


PUBLISHERS = {
    "aci": Publisher(
        _aci,
        "aci-bench",
        github("wyim/aci-bench", "b909b2bb9cf1d19de08df15cddde7bd0179665e4"),
        Credit("ACI-Bench", "CC BY 4.0", True, "Yim et al. 2023"),
    ),
    "ami": Publisher(_ami, "ami", CORPORA["ami"].url, CORPORA["ami"].credit, excerpt=110),
    "cabnc": Publisher(
        _cabnc,
        "CABNC",
        github("saulalbert/CABNC", "0a28a11e168e312d1b9ad406a3352f31c13b86a2"),
        Credit("CABNC", "CC BY 3.0", True, "Albert, de Ruiter and de Ruiter 2015"),
        excerpt=80,
    ),
    "casino": Publisher(
        _casino,
        "CaSiNo",
        github("kushalchawla/CaSiNo", "2f6ed4a6a55110152a7699fbaa8150d6036314be"),
        Credit("CaSiNo", "CC BY 4.0", True, "Chawla et al. 2021"),
    ),
    "icsi": Publisher(_icsi, "MRDA", CORPORA["mrda"].url, CORPORA["mrda"].credit, excerpt=110),
    "irc": Publisher(
        _irc,
        "irc-disentanglement",
        github("jkkummerfeld/irc-disentanglement", "82ed04f9627a45d0d6f2ec3c8683c88eb408a0d5"),
        Credit("IRC disentanglement, new domains", "CC BY 4.0", True, "Gouravajhala et al. 2023"),
        excerpt=100,
    ),
    "persuasion": Publisher(
        _persuasion,
        "persuasionforgood",
        github("ohyj1002/persuasionforgood", "3fbc0df7bd2a081413cad6e6092e7c712efc26c4"),
        Credit("Persuasion for Good", "Apache-2.0", True, "Wang et al. 2019"),
    ),
    "primock57": Publisher(
        _primock57,
        "primock57",
        github("babylonhealth/primock57", "cd2ac707ad03cb4d2531f4ec6b90c659bf4357c5"),
        Credit("PriMock57", "CC BY 4.0", True, "Papadopoulos Korfiatis et al. 2022"),
    ),
    "self-dialogue": Publisher(
        _self_dialogue,
        "self_dialogue_corpus",
        github("jfainberg/self_dialogue_corpus", "113a1b0ff10308f1227c13a4aaded9bc85577816"),
        Credit("Self-dialogue Corpus", "BSD-3-Clause", True, "Fainberg et al. 2018"),
    ),
    "star": Publisher(
        _star,
        "STAR",
        github("RasaHQ/STAR", "3058975092cdd09798e4a3a9e4ae135755824545"),
        Credit("STAR", "MIT", True, "Mosig, Mehri and Kober 2020"),
    ),
}
