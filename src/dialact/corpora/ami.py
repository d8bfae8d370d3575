"""The AMI Meeting Corpus's manual annotations, in NXT XML: words with times, and acts over them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from lxml import etree

from dialact.core.conversation import Conversation, Segment
from dialact.core.errors import DialactError
from dialact.core.words import Word
from dialact.corpora.files import CorpusFiles

_SERIES = {
    "val": ("ES2003", "ES2011", "IS1008", "TS3004", "TS3006"),
    "test": ("ES2004", "ES2014", "IS1009", "TS3003", "TS3007"),
    "none": ("IB4003",),
}
_NITE = "{http://nite.sourceforge.net/}"
_ACT_FILE = re.compile(r"/dialogueActs/(\w+)\.(\w)\.dialog-act\.xml$")
REFERENCE = re.compile(r"id\(([^)]+)\)")


def read(source: CorpusFiles, split: str, tagset: str) -> Iterator[Conversation]:
    return (conversation for conversation, _ in meetings(source, split))


def meetings(source: CorpusFiles, split: str) -> Iterator[tuple[Conversation, list[str]]]:
    """Each with its segments' ids. The segments are whole, in the order in which they start."""
    types = parse(source, "/ontologies/da-types.xml").iter("da-type")
    acts = {element.get(f"{_NITE}id"): element.get("name") for element in types}
    speakers: dict[str, list[str]] = {}
    for found in filter(None, map(_ACT_FILE.search, source.names)):
        speakers.setdefault(found[1], []).append(found[2])
    for meeting, letters in speakers.items():
        if split == next((s for s, own in _SERIES.items() if meeting.startswith(own)), "train"):
            try:
                timed = [own for s in letters for own in _segments(source, meeting, s, acts)]
            except (KeyError, ValueError, IndexError) as error:
                raise DialactError(
                    f"{source.path}: the acts of {meeting} do not fit its words ({error}). "
                    "Download the corpus again."
                ) from None
            timed.sort(key=lambda own: own[0])
            yield Conversation(meeting, tuple(own[2] for own in timed)), [own[1] for own in timed]


def _segments(
    source: CorpusFiles, meeting: str, speaker: str, acts: dict[str, str]
) -> Iterator[tuple[float, str, Segment]]:
    """One speaker's segments that have words and a type, each with its time and id."""
    elements = list(parse(source, f"/words/{meeting}.{speaker}.words.xml"))
    places = {element.get(f"{_NITE}id"): place for place, element in enumerate(elements)}
    time = 0.0
    for act in parse(source, f"/dialogueActs/{meeting}.{speaker}.dialog-act.xml").iter("dact"):
        words: list[Word] = []
        for child in act.iterfind(f"{_NITE}child"):
            ends = REFERENCE.findall(child.get("href"))
            for element in elements[places[ends[0]] : places[ends[-1]] + 1]:
                _add(words, element, speaker)
        kind = act.find(f"{_NITE}pointer[@role='da-aspect']")
        if words and kind is not None:
            time = max(time, words[0].start or time)  # a few words have no time
            tag = acts[REFERENCE.findall(kind.get("href"))[0]]
            yield time, act.get(f"{_NITE}id"), Segment(tuple(words), tag)


def _add(words: list[Word], element: Any, speaker: str) -> None:
    """A mark joins the word before it, and the letters of `T_V_` join one another."""
    text = "".join((element.text or "").replace("_", "").split()) if element.tag == "w" else ""
    if text and not element.get("punc"):
        start, end = (float(t) if (t := element.get(k)) else None for k in ("starttime", "endtime"))
        words.append(Word(text, speaker, start, end))
    elif text and words:
        words[-1] = replace(words[-1], text=words[-1].text + text)


def parse(source: CorpusFiles, ending: str) -> Any:
    try:
        return etree.fromstring(source.data(ending), etree.XMLParser(resolve_entities=False))
    except etree.XMLSyntaxError as error:
        raise source.damaged(ending[1:], error) from None
