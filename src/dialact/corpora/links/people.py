"""Corpora in which people marked what responds to what."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from dialact.core.conversation import Conversation, Segment
from dialact.core.words import split_words
from dialact.corpora import ami
from dialact.corpora.files import CorpusFiles
from dialact.corpora.links.marks import NO_RESPONSE, OF_A_STATEMENT, Linked, Mark
from dialact.text.coding import given_pieces

_QUESTIONS = ("qy", "qw", "qr", "qrr", "qo")  # not qh, the rhetorical one
_GENERAL = (*_QUESTIONS, "qh", "s", "b", "fg", "fh", "h", "%")
_REACH = 100  # rows; a pair's number may be used again later in a meeting
_MESSAGE = re.compile(r"\S+ \S+ \[(\d+):(\d+)(?::(\d+))?\] <([^>]+)> (.*\S)")
_FIRST_LINKED, _LINKED, _LEAD_IN = 1000, 200, 20
_IRC_SAMPLES = {"train": 0, "val": 1, "test": 2}
_POLARITIES = {"apt_1": "+", "apt_2": "-", "apt_3": "~", "apt_4": "~"}
_MINECRAFT = {"train": "TRAIN_307", "val": "VAL_100", "test": "TEST_133"}
_MOVES = re.compile(r"(?:[01][a-z]{2}\d[a-z]\s*)+")


def _linked(
    talk: Conversation, pairs: Mapping[tuple[int, int], str], kinds: Sequence[str | None]
) -> Linked:
    """Marks each row that has a kind, with its first response from another speaker."""
    spans = [piece[:2] for piece in given_pieces(talk)]
    marks = {
        row: Mark(*spans[row], kind if kind == OF_A_STATEMENT else NO_RESPONSE)
        for row, kind in enumerate(kinds)
        if kind
    }
    for (row, later), polarity in sorted(pairs.items(), reverse=True):
        if (kind := kinds[row]) and row < later and talk[row].speaker != talk[later].speaker:
            marks[row] = marks[row]._replace(kind=polarity or kind, other=spans[later])
    return Linked(talk, list(marks.values()))


def read_mrda(source: CorpusFiles, split: str) -> Iterator[Linked]:
    """A row is a question if any of its parts is, broken off or not. Column 11 has the pairs."""
    for name in source.read(f"/metadata/{split}_split.txt").split():
        labels = source.read(f"/database/{name}.dadb").splitlines()
        texts = source.read(f"/transcripts/{name}.trans").splitlines()
        segments, parts = [], []
        for line, said in zip(labels, texts, strict=True):
            start, end, _, _, _, tag, _, speaker, _, _, pair, *_ = line.split(",")
            words = split_words(_cleaned(said.split(",")[1]), speaker, float(start), float(end))
            if words and (act := _general(tag)):
                segments.append(Segment(words, act))
                parts.append([set(re.findall(rf"(\d+_*){part}", pair)) for part in "ab"])
        pairs = {
            (row, later): ""
            for row, (first, _) in enumerate(parts)
            for later in range(row + 1, min(row + _REACH, len(parts)) if first else 0)
            if first & parts[later][1]
        }
        kinds = ["A" if segment.act in _QUESTIONS else OF_A_STATEMENT for segment in segments]
        yield _linked(Conversation(name, tuple(segments), tagset="mrda-general"), pairs, kinds)


def _general(tag: str) -> str | None:
    """Of a row's parts: a question, or else the one with the most content."""
    parts = {re.split(r"[\^.:-]", part)[0] for part in tag.split("|")}
    return next((act for act in _GENERAL if act in parts), None)


def _cleaned(text: str) -> str:
    """As in the prepared corpus, on which the bundled models were trained."""
    words = [word for word in text.split() if word != "|" and not word.endswith(("-", "=="))]
    return re.sub(r" ([.?!])", r"\1", re.sub(r'["{}<>@*()]|(?<=\w)_', "", " ".join(words)))


def read_ami(source: CorpusFiles, links: CorpusFiles, split: str) -> Iterator[Linked]:
    """Its questions, suggestions and offers. The last two have their response's polarity."""
    for meeting, names in ami.meetings(source, split):
        file = f"/{meeting.id}.adjacency-pairs.xml"
        if not any(name.endswith(file) for name in links.names):
            continue
        talk = replace(meeting, tagset="ami")
        rows, pairs = {id: row for row, id in enumerate(names)}, {}
        for pair in ami.parse(links, file).iter("adjacency-pair"):
            ids = {p.get("role"): ami.REFERENCE.findall(p.get("href"))[0] for p in pair}
            first, second = (rows.get(ids.get(role, "")) for role in ("source", "target"))
            if first is not None and second is not None:
                proposes = talk[first].act in ("sug", "off")
                pairs[first, second] = _POLARITIES.get(ids.get("type", ""), "") * proposes
        kinds = ["A" if re.match(r"el\.|sug|off", s.act or "") else None for s in talk]
        yield _linked(talk, pairs, kinds)


def read_irc(source: CorpusFiles, split: str) -> Iterator[Linked]:
    """The linked messages of one sample of each channel. They have no acts, so all are marked."""
    for name in source.names:
        if not (found := re.search(rf"([\w-]+\.{_IRC_SAMPLES[split]})\.ascii\.txt$", name)):
            continue
        lines = source.read(name).split("\n")
        segments, rows = list[Segment](), {}
        for number in range(_FIRST_LINKED - _LEAD_IN, min(_FIRST_LINKED + _LINKED, len(lines))):
            if message := _MESSAGE.match(lines[number]):
                rows[number] = len(segments)
                segments.append(Segment(split_words(message[5], message[4])))
        links = source.read(name.replace(".ascii.", ".annotation.")).splitlines()
        ends = (sorted(map(int, link.split()[:2])) for link in links)
        pairs = {(rows[a], rows[b]): "" for a, b in ends if a in rows and b in rows}
        kinds = ["A" if number >= _FIRST_LINKED else None for number in rows]
        yield _linked(Conversation(found[1], tuple(segments), rows_bind=True), pairs, kinds)


def read_minecraft(source: CorpusFiles, split: str) -> Iterator[Linked]:
    """The chats without the builder's moves. Only questions that got an answer are marked."""
    for chat in json.loads(source.read(f"/{_MINECRAFT[split]}_bert.json")):
        said = {
            number: Segment(words)
            for number, unit in enumerate(chat["edus"])
            if not _MOVES.fullmatch(unit["text"])
            and (words := split_words(unit["text"], unit["speaker"]))
        }
        rows = {number: row for row, number in enumerate(said)}
        pairs = {
            (rows[link["x"]], rows[link["y"]]): ""
            for link in chat["relations"]
            if link["type"] == "Question-answer_pair" and {link["x"], link["y"]} <= rows.keys()
        }
        asked = {row for row, _ in pairs}
        talk = Conversation(chat["id"], tuple(said.values()), rows_bind=True)
        yield _linked(talk, pairs, ["A" if row in asked else None for row in rows.values()])
