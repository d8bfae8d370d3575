"""The text of caption cues: who says which words, and when."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from dialact.core.words import SENTENCE_ENDS, Word, join_texts, split_text, squeezed
from dialact.formats.captions.speakers import Stretch, with_speakers
from dialact.formats.markup import unescape
from dialact.formats.rows import UNKNOWN, Row
from dialact.formats.timing import filled, row_of

_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_STAMP = re.compile(r"<(?:(\d{1,6}):)?(\d\d):(\d\d\.\d{1,3})>")
_STYLE = re.compile(
    r"<r[tp](?:[.\s][^<>]*)?>(?:(?!</?r[tp]|</ruby>).)*+"  # how ruby is pronounced
    r"|</?(?:[cibuv]|lang|ruby|r[btp]|font|span|em|strong)(?:[.\s][^<>]*)?>|\{\\[^{}]*\}",
    re.IGNORECASE,
)
_BREAK = re.compile(r"<br ?/?>|\[br\]|\\N", re.IGNORECASE)
_NEW_SPEAKER = re.compile(r"(?:^|(?<=\s))(?:>>|&gt;&gt;)(?:>|&gt;)?")
_DASH = re.compile(r"\s*[-\u2013\u2014](?!-)")
_LABEL = re.compile(r"\s*\[(speaker[ _]\w{1,20})\](?!:)", re.IGNORECASE)
_MOST_ROLLED = 4  # lines
_UNNAMED = "Speaker 1", "Speaker 2"


class Cue(NamedTuple):
    line: int
    start: float
    end: float
    texts: list[str]
    last: int  # the index of its last line in the file
    name: str = ""  # its identifier


def cue_rows(cues: list[Cue]) -> Iterator[Row]:
    """A row for each speaker in each cue."""
    cues = _without_repeats(cues)
    voiced = any(_VOICE.search(text) for cue in cues for text in cue.texts)
    stretches = [list(_stretches(cue.texts, voiced)) for cue in cues]
    if not voiced:
        stretches = with_speakers(stretches, [cue.name for cue in cues])
    openers = [own[0].opener for own in stretches if own]
    # Where names are repeated cue after cue, a cue without one is not the last speaker's.
    every_cue = 2 * sum(map(bool, openers)) > len(openers) and (
        voiced or any(a and a == b for a, b in pairwise(openers))
    )
    unnamed_turns = any(stretch.opener == "" for own in stretches for stretch in own)
    speaker = _UNNAMED[0] if unnamed_turns and openers[0] is None else ""
    runs_on = False
    for cue, own in zip(cues, stretches, strict=True):
        speaker = UNKNOWN if every_cue and not runs_on else speaker
        if voiced and own:  # a voice ends where both its tag and its sentence do
            last = " ".join(cue.texts).rpartition("<v")[2]
            runs_on = "</v>" not in last or not own[-1].text.rstrip().endswith(SENTENCE_ENDS)
        turns: list[tuple[str, list[str]]] = []
        for opener, text in own:
            if opener is not None:
                speaker = opener or _UNNAMED[speaker == _UNNAMED[0]]
            if not turns or turns[-1][0] != speaker:
                turns.append((speaker, []))
            turns[-1][1].append(text)
        for who, texts in turns:
            if (row := _row(cue, who, join_texts(texts))).text:
                yield row


def _plain(text: str) -> str:
    marked = "<" in text or "{" in text
    return squeezed(_STAMP.sub("", _STYLE.sub("", text)) if marked else text)


def _without_repeats(cues: list[Cue]) -> list[Cue]:
    """Rolling captions start with the last lines of the cue before; highlighting repeats it all."""
    plain = [[_plain(text) for text in cue.texts] for cue in cues]
    repeats = [0] + [
        next((n for n in range(min(len(a), len(b), _MOST_ROLLED), 0, -1) if a[-n:] == b[:n]), 0)
        for a, b in pairwise(plain)
    ]
    if not any(repeats):
        return cues
    marked = any("><c" in text or "<u>" in text for cue in cues for text in cue.texts)
    mostly = 2 * sum(map(bool, repeats)) >= len(cues) and any(len(own) > 1 for own in plain)
    if not (marked or mostly):
        return cues
    kept: list[Cue] = []
    for cue, repeated in zip(cues, repeats, strict=True):
        if repeated and repeated == len(cue.texts) and "<u>" in "".join(cue.texts):
            kept[-1] = kept[-1]._replace(end=max(kept[-1].end, cue.end))
        else:
            kept.append(cue._replace(texts=cue.texts[repeated:]))
    return kept


def _stretches(texts: list[str], voiced: bool) -> Iterator[Stretch]:
    lines = [line for text in texts for line in _BREAK.split(text)]
    if voiced:
        for line in lines:
            first, *rest = _VOICE.split(line)
            if _plain(first):
                yield Stretch(None, _STYLE.sub("", first))
            for name, text in zip(rest[::2], rest[1::2], strict=True):
                yield Stretch(_voice(name), _STYLE.sub("", text))
        return
    lines = [_STYLE.sub("", line) for line in lines]
    # Two speakers in one cue: a dash on each line, or on one that follows a whole sentence.
    dashed = any(
        _DASH.match(line) and (_DASH.match(above) or above.rstrip().endswith(SENTENCE_ENDS))
        for above, line in pairwise(lines)
    )
    for line in lines:
        if label := _LABEL.match(line):
            yield Stretch(label[1], line[label.end() :])
            continue
        if dashed and (dash := _DASH.match(line)):
            line = ">>" + line[dash.end() :]
        first, *rest = _NEW_SPEAKER.split(line)
        if first.strip():
            yield Stretch(None, first)
        yield from (Stretch("", text) for text in rest)


def _voice(name: str) -> str | None:
    name = squeezed(unescape(name))
    return "" if name == "-" else name or None  # Rev's dash is a new speaker without a name


def _row(cue: Cue, speaker: str, text: str) -> Row:
    row = Row(cue.line, "", speaker, unescape(_plain(text)).strip(), start=cue.start, end=cue.end)
    first, *rest = _STAMP.split(text)
    if rest and row.text:
        words = [Word(unescape(first), speaker, cue.start, None)]
        for i in range(0, len(rest), 4):
            start = int(rest[i] or 0) * 3600 + int(rest[i + 1]) * 60 + float(rest[i + 2])
            words.append(Word(unescape(rest[i + 3]), speaker, round(start, 3), None))
        timed = row_of(list(filled(words, cue.start, cue.end)))
        if split_text(timed.text) == split_text(row.text):  # not so if a stamp stands inside a word
            row = timed._replace(line=cue.line)
    return row._replace(ref=cue.last)
