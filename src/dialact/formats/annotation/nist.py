"""NIST's STM segments, and CTM words with their speakers from an RTTM file."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import accumulate, starmap
from operator import itemgetter
from typing import TypeVar

from dialact.core.errors import DialactError
from dialact.core.words import Word, join_texts, split_text
from dialact.formats import limits
from dialact.formats.rows import Row, RowError, parse_row
from dialact.formats.source import Document, Source
from dialact.formats.timing import by_time, utterances

Parsed = TypeVar("Parsed")
Turn = tuple[float, float, str]
_Word = tuple[str, str, float, float]

_ALTERNATION = re.compile(r"\{([^{}/]*/[^{}]*)\}")
_WORD_TAGS = re.compile(r"(?<!\\);.*")
_NO_WORD = ("@", "", "ignore_time_segment_in_scoring", "<eps>", "<sil>")


def read_stm(source: Source) -> Document:
    def segment(number: int, fields: list[str]) -> Row:
        name, _, speaker, start, end, *words = fields
        if words and words[0].startswith("<") and words[0].endswith(">"):  # the scoring labels
            del words[0]
        text = join_texts(words)
        for _ in range(8):  # alternations nest
            text = _ALTERNATION.sub(lambda match: f" {_first_choice(match[1])} ", text)
        text = join_texts(filter(None, map(_word, split_text(text))))
        record = {"conversation": name, "speaker": speaker, "text": text}
        return parse_row(number, record | {"start": _time(start), "end": _time(end)})

    rows = _parse(source, segment, "file, channel, speaker, start, end and words")
    return Document(by_time(limits.ROWS.listed(row for row in rows if row.text)))


def read_ctm(source: Source) -> Document:
    streams: dict[tuple[str, str], list[_Word]] = defaultdict(list)
    skipping = False  # all but the first choice of an alternation

    def word(_: int, fields: list[str]) -> None:
        nonlocal skipping
        name, channel, start, length, text, *more = fields
        if text[0] == "<" and text.upper() in ("<ALT_BEGIN>", "<ALT>", "<ALT_END>"):
            skipping = text.upper() == "<ALT>"
        elif not skipping and (text := text if text.isalnum() else _word(text)):
            speaker = more[2] if len(more) > 2 and more[2] not in ("NA", "<NA>") else channel
            begin = _time(start)
            end = round((begin + _time(length)) * 1e6) / 1e6
            streams[name, channel].append((text, speaker, begin, end))

    list(_parse(source, word, "file, channel, start, duration and word"))
    turns = _read_rttm(source, {name for name, _ in streams})
    rows: list[Row] = []
    for (name, channel), words in streams.items():
        words.sort(key=itemgetter(2))
        if turns:
            words = list(_with_speakers(words, turns.get((name, channel)) or turns[name, None]))
        rows += limits.ROWS.listed(utterances(starmap(Word, words), name))
        limits.ROWS.check(len(rows))
    return Document(by_time(rows))


def _read_rttm(source: Source, names: set[str]) -> dict[tuple[str, str | None], list[Turn]]:
    """Speakers' turns by recording and channel, and under channel None by recording alone."""
    beside = source.path and source.path.with_suffix(".rttm")
    if not (path := source.options.rttm or (beside if beside and beside.is_file() else None)):
        return {}
    turns: dict[tuple[str, str | None], list[Turn]] = {}

    def turn(_: int, fields: list[str]) -> None:
        if fields[0] == "SPEAKER":
            _kind, name, channel, start, length, _word, _subtype, speaker, *_rest = fields
            for key in ((name, channel), (name, None)):
                turns.setdefault(key, []).append(
                    (_time(start), _time(start) + _time(length), speaker)
                )

    try:
        list(_parse(Source(path), turn, "SPEAKER, file, channel, start, duration, two more, name"))
    except DialactError as error:
        raise DialactError(f"its speakers' file {path}: {error}") from None
    if missing := sorted(name for name in names if (name, None) not in turns):
        raise DialactError(
            f"{path} has no speakers for the recording {missing[0]!r}. Use the same names in both."
        )
    return turns


def _with_speakers(words: list[_Word], turns: list[Turn]) -> Iterator[_Word]:
    """Give each word to the turn that overlaps it most, or else lies nearest."""
    turns = sorted(turns)
    starts = [start for start, _, _ in turns]
    # A long turn may enclose later, shorter ones.
    longest = list(accumulate(turns, _ending_later))
    speaker = ""
    for text, _, start, end in words:
        at = bisect_right(starts, end)
        near = [*turns[max(0, at - 8) : at + 1], longest[max(0, at - 1)]]
        _, _, speaker = max(
            (round(min(end, b) - max(start, a), 6), who == speaker, who) for a, b, who in near
        )
        yield text, speaker, start, end


def _ending_later(first: Turn, second: Turn) -> Turn:
    return first if first[1] >= second[1] else second


def _parse(
    source: Source, parse: Callable[[int, list[str]], Parsed], layout: str
) -> Iterator[Parsed]:
    for number, line in enumerate(source.lines, 1):
        if (fields := line.split()) and not fields[0].startswith(";;"):
            try:
                yield parse(number, fields)
            except ValueError:
                raise RowError(number, f"expected {layout}, not {line.strip()!r:.80}") from None


def _time(field: str) -> float:
    if not 0 <= (time := float(field.replace(",", "."))) < 1e12:
        raise ValueError(field)
    return time


def _first_choice(choices: str) -> str:
    return next((choice for choice in choices.split("/") if choice.strip() not in _NO_WORD), "")


def _word(token: str) -> str:
    """A token without its `;tags` and the brackets that make it optional in scoring."""
    if ";" in token:
        token = _WORD_TAGS.sub("", token).replace("\\;", ";")
    if token.startswith("(") and token.endswith(")"):
        token = token[1:-1]
    return "" if token.lower() in _NO_WORD else token
