"""Corpora in which people marked what responds to what, for `links.py`."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dialact import Conversation, Segment
from dialact.core.words import split_words
from dialact.corpora.files import CorpusFiles

QUESTIONS = ("qy", "qw", "qr", "qrr", "qo")  # not qh, the rhetorical one
_GENERAL = (*QUESTIONS, "qh", "s", "b", "fg", "fh", "h", "%")
_REACH = 100  # rows; a pair's number may be used again later in a meeting
_MESSAGE = re.compile(r"\S+ \S+ \[(\d+):(\d+)(?::(\d+))?\] <([^>]+)> (.*\S)")
_FIRST_LINKED, _LINKED, _LEAD_IN = 1000, 200, 20


class Linked(NamedTuple):
    """Rows, and for some of them the first later row of another speaker that responds."""

    conversation: Conversation
    responses: dict[int, int | None]


def mrda(source: CorpusFiles, split: str) -> Iterator[Linked]:
    """Each meeting's labelled rows with their general tags, and each question's response.

    A row is a question if any of its parts is, broken off or not. Column 11 has the pairs.
    """
    for name in source.read(f"/metadata/{split}_split.txt").split():
        labels = source.read(f"/database/{name}.dadb").splitlines()
        texts = source.read(f"/transcripts/{name}.trans").splitlines()
        segments, pairs, questions = [], [], []
        for line, said in zip(labels, texts, strict=True):
            start, end, _, _, _, tag, _, speaker, _, _, pair, *_ = line.split(",")
            words = split_words(_cleaned(said.split(",")[1]), speaker, float(start), float(end))
            if words and (act := _general(tag)):
                questions += [len(segments)] * (act in QUESTIONS)
                segments.append(Segment(words, act))
                pairs.append([set(re.findall(rf"(\d+_*){part}", pair)) for part in "ab"])
        responses = {
            at: next(
                (
                    later
                    for later in range(at + 1, min(at + _REACH, len(segments)))
                    if pairs[at][0] & pairs[later][1]
                    and segments[later].speaker != segments[at].speaker
                ),
                None,
            )
            for at in questions
        }
        yield Linked(Conversation(name, tuple(segments)), responses)


def _general(tag: str) -> str | None:
    """Of a row's parts: a question, or else the one with the most content."""
    parts = {re.split(r"[\^.:-]", part)[0] for part in tag.split("|")}
    return next((act for act in _GENERAL if act in parts), None)


def _cleaned(text: str) -> str:
    """As in the prepared corpus, on which the bundled model was trained."""
    words = [word for word in text.split() if word != "|" and not word.endswith(("-", "=="))]
    return re.sub(r" ([.?!])", r"\1", re.sub(r'["{}<>@*()]|(?<=\w)_', "", " ".join(words)))


def irc(source: CorpusFiles, samples: str) -> Iterator[Linked]:
    """The linked messages of these numbered samples of each channel, without acts."""
    for name in source.names:
        if not (found := re.search(rf"([\w-]+\.[{samples}])\.ascii\.txt$", name)):
            continue
        lines = source.read(name).split("\n")
        segments, rows, days, before = [], {}, 0, 0
        for number in range(_FIRST_LINKED - _LEAD_IN, min(_FIRST_LINKED + _LINKED, len(lines))):
            if message := _MESSAGE.match(lines[number]):
                hours, minutes, seconds = (int(part or 0) for part in message.groups()[:3])
                time = hours * 3600 + minutes * 60 + seconds
                days, before = days + (time < before), time
                time += days * 86_400
                rows[number] = len(segments)
                segments.append(Segment(split_words(message[5], message[4], time, time)))
        responses: dict[int, int | None] = {
            row: None for number, row in rows.items() if number >= _FIRST_LINKED
        }
        links = source.read(name.replace(".ascii.", ".annotation.")).splitlines()
        for pair in sorted((sorted(map(int, link.split()[:2])) for link in links), reverse=True):
            first, second = map(rows.get, pair)
            if (
                first in responses
                and second
                and segments[first].speaker != segments[second].speaker
            ):
                responses[first] = second
        yield Linked(Conversation(found[1], tuple(segments), rows_bind=True), responses)
