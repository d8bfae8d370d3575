"""Chat exports in which only a line's place in its message shows whether it was typed."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from dialact.core.words import squeezed
from dialact.formats.text.dates import DATE, MONTH, WORD
from dialact.formats.text.openings import Finder, tidied
from dialact.formats.text.prefixes import Line

_QUOTED, _NOTICE = "quotation", "notice"

_TELEGRAM_LABEL = re.compile(r"\[[^\[\]].*\]")
_TELEGRAM_CARD = re.compile(r"\[ ?(?:Poll|Quiz|Contact|(?:Live )?[Ll]ocation)\b.*\]")

_LINE_TIME = rf"(?:{WORD} ?)?\d\d?[:.]\d\d(?:[ \xa0\u202f]?{WORD}(?: m\.)?)?"
_LINE_DATE = (
    rf"(?:{DATE}|\d{{4}}\D\d\d?\D\d\d?[^\W\d]|{MONTH} \d\d?, \d{{4}}|\d\d?\.? {WORD} \d{{4}})"
)
_LINE_WEEKDAY = rf" ?(?:[(\uff08]{WORD}[)\uff09]|{WORD})"
_LINE_DAY = re.compile(rf"(?:{WORD},? )?{_LINE_DATE}(?:{_LINE_WEEKDAY}){{0,2}}")
_LINE_ENTRY = re.compile(rf"({_LINE_TIME})\t(?:([^\t]+)\t)?(.*)")
_LINE_QUOTED = re.compile(r'"((?:[^"]|"")*+)"[^\S\n]*(?:\n|\Z)')
_LONGEST_QUOTED = 200  # lines
LINE_HEAD = rf"\s*\[LINE\].*\n(?:(?!{_LINE_TIME}\t).*\d[:.]\d\d.*\n)?"
LINE_SIGN = (
    rf"\A(?:{LINE_HEAD}[\s\S]{{0,500}}?|\s*(?:{WORD},? {_LINE_DATE}|{_LINE_DATE}{_LINE_WEEKDAY})\n)"
    rf"^{_LINE_TIME}\t"
)

IMESSAGE_TIME = rf"{MONTH} \d\d?, \d{{4}}\s+\d\d?:\d\d:\d\d\s[AP]M"
_IMESSAGE_HEAD = re.compile(rf"({IMESSAGE_TIME})(?: \(Read by .*)?")
_IMESSAGE_DATED = re.compile(rf"{IMESSAGE_TIME} ")
_IMESSAGE_EDIT = re.compile(r"Edited (?:\d+ \w+,? ){0,4}later: ")
_IMESSAGE_TAPBACK = re.compile(r"\S{1,20} by .{1,80}|.{0,20}Sticker from .*")
_ADDRESS = re.compile(r"https?://\S+")
IMESSAGE_SIGN = rf"^{_IMESSAGE_HEAD.pattern}\n.+\n"


def by_message(find: Finder, sift: Callable[[list[Line]], Iterator[Line]]) -> Finder:
    """Has `sift` go over the lines of each message, the first of which is its opening."""

    def sifted(lines: Sequence[str]) -> Iterator[Line]:
        found = list(find(lines))
        starts = [at for at, line in enumerate(found) if line.speaker is not None]
        yield from found[: starts[0]] if starts else found
        for start, stop in pairwise([*starts, len(found)]):
            yield from sift(found[start:stop])

    return sifted


def signal(message: list[Line]) -> Iterator[Line]:
    """A reply quotes on top. Older exports fence the quotation, and mark only its first line."""
    texts = [line.text.strip() for line in message]
    top = stop = next((at for at, text in enumerate(texts) if text), 0)
    if texts[top] == ">" and ">" in texts[top + 1 :]:
        stop = texts.index(">", top + 1)
    while top and stop < len(texts) and texts[stop].startswith(">"):
        stop += 1
    for at, line in enumerate(message):
        yield line._replace(aside=_QUOTED) if top <= at < stop else line


def telegram(message: list[Line]) -> Iterator[Line]:
    """Replies, forwards and media are labelled in brackets on top, in the app's language."""
    begun = card = False
    for at, line in enumerate(message):
        text = line.text.strip()
        if at == 1 and "reply_to" in message[0].keys and text.startswith("> ") and not begun:
            yield line._replace(aside=_QUOTED)
        elif card or ((not begun or text.startswith("[ ")) and _TELEGRAM_LABEL.fullmatch(text)):
            card = card or _TELEGRAM_CARD.fullmatch(text) is not None
            yield line._replace(aside="not typed")
        else:
            begun = begun or bool(text)
            yield line


def line_app(lines: Sequence[str]) -> Iterator[Line]:
    """Messages stand below their day. One of several lines is in quotation marks."""
    entries = [_LINE_ENTRY.fullmatch(line.strip(" \n")) for line in lines]
    days = {
        at
        for at, below in pairwise(at for at, line in enumerate(lines) if line.strip())
        if entries[below] and _LINE_DAY.fullmatch(tidied(lines[at]))
    }
    starts = [at for at, entry in enumerate(entries) if entry or at in days]
    done, day = starts[0] if starts else len(lines), ""
    yield from map(Line, lines[:done])
    for at, stop in pairwise([*starts, len(lines)]):
        if at < done:
            yield from map(Line, lines[done:stop])
        elif (entry := entries[at]) and entry[2]:
            below = lines[at + 1 : max(stop, at + _LONGEST_QUOTED)] if entry[3][:1] == '"' else []
            first, *rest = _unquoted([entry[3] + "\n", *(below or lines[at + 1 : stop])], stop - at)
            yield Line(first, squeezed(entry[2]), keys={"time": f"{day} {entry[1]}".strip()})
            yield from map(Line, rest)
            stop = at + 1 + len(rest)
        else:
            day = day if entry else tidied(lines[at])
            yield from (Line(line, aside=_NOTICE) for line in lines[at:stop])
        done = max(done, stop)


def _unquoted(lines: list[str], own: int) -> list[str]:
    """A message's lines. They are the first `own`, unless its quotation marks enclose more."""
    text = "".join(lines[:own]).rstrip()
    if text[:1] == text[-1:] == '"' and ("\n" in text or '""' in text[1:-1]):
        text = text[1:-1].replace('""', '"')
    elif text[:1] == '"' and (whole := _LINE_QUOTED.match("".join(lines))) and "\n" in whole[1]:
        text = whole[1].replace('""', '"')
    said = text.split("\n")
    return said + [""] * (own - len(said))


def imessage(lines: Sequence[str]) -> Iterator[Line]:
    """A reply is written twice: indented below what it answers, and at its own time."""
    texts = [tidied(line) for line in lines]
    heads = {
        at: (squeezed(head[1]), squeezed(below))
        for at, (text, below) in enumerate(pairwise(texts))
        if below and (head := _IMESSAGE_HEAD.fullmatch(text))
    }
    spans = list(pairwise([*heads, len(lines)]))
    margin = min((_indent(lines[at]) for at in heads), default=0)
    nested = {at for at in heads if _indent(lines[at]) > margin}
    flush: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for at, stop in spans:
        if at not in nested:
            flush[heads[at]].update(texts[at:stop])
    yield from map(Line, texts[: min(heads, default=len(lines))])
    for at, stop in spans:
        time, sender = heads[at]
        found = [Line("", sender, keys={"time": time}), Line(""), *_typed(texts[at + 2 : stop])]
        if at in nested and (twin := flush.get(heads[at])):
            found[0] = Line("", aside=_QUOTED)
            found = [
                line._replace(aside=_QUOTED) if text in twin else line
                for line, text in zip(found, texts[at:stop], strict=False)
            ]
        yield from found[: stop - at]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _typed(texts: list[str]) -> Iterator[Line]:
    """Without tapbacks, a link's preview, and all but the last wording of an edited message."""
    edited = max((at for at, text in enumerate(texts) if _IMESSAGE_EDIT.match(text)), default=0)
    outdated = tapbacks = preview = False
    for at, text in enumerate(texts):
        dated = _IMESSAGE_DATED.match(text)
        outdated = at < edited and (outdated or bool(dated or _IMESSAGE_EDIT.match(text)))
        tapbacks = text in ("Tapbacks:", "Reactions:") or bool(
            tapbacks and (not text or _IMESSAGE_TAPBACK.fullmatch(text))
        )
        preview = bool(text and (preview or (at == 1 and _ADDRESS.fullmatch(texts[0]))))
        if outdated or tapbacks or preview or (dated and at):
            yield Line(text, aside=_NOTICE)
        else:
            label = dated or _IMESSAGE_EDIT.match(text)
            yield Line(text[label.end() :] if label else text)
