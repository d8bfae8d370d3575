"""TalkBank's CHAT transcripts. Acts go on a dependent tier of each utterance."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from dialact.core.words import Word, join_texts, squeezed
from dialact.formats import limits
from dialact.formats.labels import Placed, with_label
from dialact.formats.rows import UNKNOWN, Row, RowError
from dialact.formats.source import Document, Source

_ACTS, _NAMES = "%xdact", "%xdname"

_TIER = re.compile(r"(\*[^\t:]{0,40}|%[^\s:]{1,40} ?):")
# A digit after an overlap's bracket numbers it, unless the closing bracket has none.
_OVERLAP_NUMBER = re.compile(
    r"(?<=[\u2309\u230b])\d(?!\d)|(?<=[\u2308\u230a])\d(?!\d)(?![^\u2308-\u230b]*+[\u2309\u230b](?!\d))"
)
_BULLET = re.compile(
    r"[\x15\u2022\u00b7][^\x15\u2022\u00b7]*?(\d{1,12})_(\d{1,12})-?[\x15\u2022\u00b7]"
)
# Bracketed codes, ((events)), links, bullets that lack a time, pauses and repeated sounds.
_CODE = re.compile(
    r"\[[^\[\]]*\]|\(\((?:[^()]|\([^()]*\))*+\)\)|\x15[^\x15]*\x15"
    r"|[\u2022\u00b7][^\W_]*_\w*[\u2022\u00b7]|\([\d:.]+\)|\u21ab[^\u21ab]*\u21ab"
)
_INTERPOSED = re.compile(r"&\*([^\s:]{1,40}):(\S+)")
_MARKS = {".": ".", "?": "?", "!": "!", ",": ",", ";": ";", "\u2021": ",", "\u201e": ","}
# Scope brackets, shortening, lengthening, and the symbols of conversation analysis.
_SYMBOLS = re.compile(
    "(?<!\\d):|[<>()^\u02c8\u02cc\u00b0\u00a7\u204e\u2047\u2190-\u23ff\u2581\u2594\u25c9\u263a\u264b\u1f29]"
)
_UNTRANSCRIBED = ("xxx", "yyy", "www", "xx", "yy")
_LONGEST_OVERLAP = 120  # seconds


@dataclass
class _Utterance:
    line: int
    speaker: str
    tiers: dict[str, str] = field(default_factory=dict)  # the main tier is "*"
    last: int = 0  # the index of its last line


def read(source: Source) -> Document:
    lines = source.short_text.split("\n")
    utterances, old = _utterances(lines)
    if utterances and "\n@End" not in source.text:
        source.doubts.append("it has no @End line, so may be cut short.")
    rows = limits.ROWS.listed(_on_one_clock(row for own in utterances for row in _rows(own)))
    for number, line in enumerate(lines, 1):
        if line.startswith("@"):
            source.set_aside(number, "heading", line)
    for tier in dict.fromkeys(tier for utterance in utterances for tier in utterance.tiers):
        if tier not in ("*", _ACTS, _NAMES):
            source.set_aside(0, "tier", tier)

    def annotate(placed: Sequence[Placed], target: Path) -> None:
        output = [[] if i in old else [line] for i, line in enumerate(lines)]
        items: dict[int, list[Placed]] = {}
        for item in placed:
            items.setdefault(item.row.ref, []).append(item)
        for last, own in items.items():
            output[last].append(f"{_ACTS}:\t{' || '.join(item.acts for item in own)}")
            output[last].append(f"{_NAMES}:\t{' || '.join(item.names for item in own)}")
        target.write_bytes("\n".join(line for group in output for line in group).encode())

    return Document(rows, annotate)


def _utterances(lines: list[str]) -> tuple[list[_Utterance], set[int]]:
    """The utterances, and the lines that hold an earlier run's acts."""
    utterances: list[_Utterance] = []
    old = set()
    tier = "@"
    for i, line in enumerate(lines):
        if not line.strip():
            continue
        if line.startswith("@"):
            tier = "@"
        elif match := _TIER.match(line):
            tier, line = squeezed(match[1]), line[match.end() :]
            if tier.startswith("*"):
                utterances.append(_Utterance(i + 1, tier[1:].strip() or UNKNOWN))
                limits.ROWS.check(len(utterances))
                tier = "*"
        elif not line[0].isspace():
            raise RowError(
                i + 1,
                f"{line!r:.50} is no CHAT line. Start it with *NAME:, %tier: or @, "
                "or with a tab if it goes on from the line above.",
            )
        if tier != "@" and utterances:
            utterances[-1].tiers[tier] = f"{utterances[-1].tiers.get(tier, '')} {line}"
            utterances[-1].last = i
            if tier in (_ACTS, _NAMES):
                old.add(i)
    return utterances, old


def _rows(utterance: _Utterance) -> Iterator[Row]:
    """The utterance, then each word that another speaker put into it."""
    main = utterance.tiers["*"]
    spans = _spans(main)
    start, end = (spans[0][0], max(max(span) for span in spans)) if spans else (None, None)
    said = [(utterance.speaker, _words(main))]
    said += [(who, _words(word)) for who, word in _INTERPOSED.findall(main)]
    timed = _spans(utterance.tiers.get("%wor", ""))
    labels = iter(utterance.tiers.get(_ACTS, "").split(" || "))
    for speaker, words in said:
        if words:
            row = Row(utterance.line, "", speaker, join_texts(words), ref=utterance.last)
            row = row._replace(start=start, end=end)
            if len(timed) == len(words):
                own = (Word(text, speaker, *span) for text, span in zip(words, timed, strict=True))
                row = row._replace(timed=tuple(own))
            yield with_label(row, next(labels, None))
        timed = ()


def _on_one_clock(rows: Iterable[Row]) -> Iterator[Row]:
    """Times that fall far back are another recording's, or have lost a digit. They are left out."""
    latest = 0.0
    for row in rows:
        if row.start is not None and row.start < latest - _LONGEST_OVERLAP:
            row = row.without_times()
        latest = max(latest, row.start or 0)
        yield row


def _spans(text: str) -> tuple[tuple[float, float], ...]:
    return tuple((int(start) / 1000, int(end) / 1000) for start, end in _BULLET.findall(text))


def _words(text: str) -> list[str]:
    """What was said, repetitions and fillers included, with punctuation joined to its word."""
    words: list[str] = []
    for token in _CODE.sub(" ", _BULLET.sub(" ", _OVERLAP_NUMBER.sub("", text))).split():
        mark = _MARKS.get(token, "")
        if token.startswith("+"):  # a terminator such as +/? or a linker such as +<
            mark = "?" if "?" in token else "..." if token == "+..." else "." * (token == '+".')
        elif not mark and (word := _word(token)):
            words.append(word)
        if mark and words:
            words[-1] = words[-1].rstrip(",") + mark
    return words


@lru_cache(2**14)
def _word(token: str) -> str:
    if (token := token.lstrip("<")) == "&":
        return token
    if token.startswith(("&=", "&*", "&{", "&}")):  # events, and others' words
        return ""
    word = _SYMBOLS.sub("", re.sub(r"^&[-+~]?|(?<=\w)[@$][\w:$&+]+", "", token))
    omitted = word[:1] == "0" and not word[1:2].isdigit()
    return "" if omitted or word in _UNTRANSCRIBED or not any(map(str.isalnum, word)) else word
