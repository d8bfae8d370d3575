"""The text of aTrain and noScribe, in which one line may hold several times and speakers."""

import re
from collections.abc import Iterator, Sequence

from dialact.formats.text.openings import is_person, tidied
from dialact.formats.text.prefixes import Line
from dialact.formats.timing import clock

_TIME = r"\d{1,3}:\d\d:\d\d"

_DASH = r"[-\u2013]"
_ATRAIN_VOICE = r"SPEAKER_\d+|Speaker undefined"
_ATRAIN_STAMP = re.compile(rf"\[({_TIME})\](?: {_DASH}(?!\S))?|^({_TIME})(?: {_DASH})?(?!\S)")
ATRAIN_HEAD = r"\s*Transcription for .*\n"
ATRAIN_SIGN = (
    rf"\A{ATRAIN_HEAD}\s*(?:(?:{_ATRAIN_VOICE})\n|(?:[^\n:]{{1,40}}\n)?\[?{_TIME}\]? {_DASH} )"
    rf"|\A\s*(?:{_ATRAIN_VOICE})\n\[{_TIME}\] {_DASH} "
)

# The heading and the long pauses are in the language of noScribe's interface.
NOSCRIBE_HEAD = (
    r"\s*(?:[^:\n]*\n\s*)?[^:\n]{0,40}noScribe[^:\n]{0,20}\d\.\d.*\n"
    r"(?:\s*.{1,30}[:\uff1a].*\.\w{2,4}[^\S\n]*\n)?(?:\s*\(.*[:\uff1a].*\)[^\S\n]*\n)?"
)
NOSCRIBE_SIGN = rf"\A{NOSCRIBE_HEAD}|^S\d\d\b.*//S\d\d:"
_PAUSE = re.compile(
    r"\(\.{1,9}\)|\((?=[^()]{0,30}\d)[^()]{0,30}"
    r"(?i:paus|\u043f\u0430\u0443\u0437|\u4f11\u6b62|\u6682\u505c|\u0648\u0642\u0641)[^()]{0,30}\)"
)
_VOICE = r"[^\s:/\[\]][^:/\[\].?!]{0,39}?|\w{1,4}\. [^:/\[\].?!]{1,30}?"
_PARAGRAPH = re.compile(rf"(?://)?({_VOICE})(?: \[({_TIME})\])?:(?!\S)")
_NOSCRIBE_MARK = re.compile(rf"\[({_TIME})\]|(?<!\S)//({_VOICE}):(?!\S)|(?<!\w:)//")


def atrain(lines: Sequence[str]) -> Iterator[Line]:
    """A speaker heads each turn, if speakers were detected. People may have renamed them."""
    texts = [tidied(line) for line in lines]
    first = next((text for text in texts if text), "")
    named = not _ATRAIN_STAMP.match(first)
    speaker = ""
    for above, text, below in zip(["", *texts], texts, [*texts[1:], ""], strict=False):
        renamed = named and below and not above and not _ATRAIN_STAMP.match(text)
        if re.fullmatch(_ATRAIN_VOICE, text) or (renamed and is_person(text) and text[-1] != "."):
            speaker = "" if text == "Speaker undefined" else text
            yield Line("")
            continue
        pieces = _ATRAIN_STAMP.split(text)
        stamps = [own or bare for own, bare in zip(pieces[1::3], pieces[2::3], strict=True)]
        starts = [None, *map(clock, stamps)]
        yield _joined([Line(t, speaker, at) for t, at in zip(pieces[::3], starts, strict=True)])


def noscribe(lines: Sequence[str]) -> Iterator[Line]:
    """Whoever cuts in stands between `//` and `//`, within the other's paragraph."""
    texts = [_PAUSE.sub(" ", tidied(line)).strip() for line in lines]
    named = _paragraph(next((text for text in texts if text), "")) is not None
    holder = speaker = ""
    for text in texts:
        start, at, pieces = None, 0, []
        if named and (opening := _paragraph(text)):
            holder = speaker = opening[1]
            start, at = clock(opening[2]) if opening[2] else None, opening.end()
        for mark in _NOSCRIBE_MARK.finditer(text, at):
            pieces.append(Line(text[at : mark.start()], speaker, start))
            start = clock(mark[1]) if mark[1] else None if pieces[-1].text.strip() else start
            speaker, at = speaker if mark[1] else mark[2] or holder, mark.end()
        yield _joined([*pieces, Line(text[at:], speaker, start)])


def _paragraph(text: str) -> re.Match[str] | None:
    opening = _PARAGRAPH.match(text)
    return opening if opening and (is_person(opening[1]) or " " not in opening[1]) else None


def _joined(pieces: list[Line]) -> Line:
    first, *more = [piece for piece in pieces if piece.text.strip()] or [Line("")]
    return first._replace(more=more)
