"""Matches a text with a recogniser's list of timed pieces, which may be spelled otherwise."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import replace
from itertools import accumulate, groupby
from operator import attrgetter

from dialact.core.words import Word, spaced_as, split_text
from dialact.formats import limits
from dialact.formats.rows import Row
from dialact.formats.timing import filled, row_of

_NOT_A_LETTER = re.compile(r"[\W_]+")


def label(value: object, prefix: str = "") -> str:
    return "" if value is None else f"{prefix}{value}".removesuffix(".0")


def is_timed(word: Word) -> bool:
    return word.start is not None and word.end is not None


def timed_rows(row: Row, pieces: list[Word]) -> Iterator[Row]:
    """The row with its words' times, cut where their speaker changes."""
    if not (words := spell_as(row.text, pieces)):
        yield row
        return
    if not all(map(is_timed, words)):
        words = list(filled(words, row.start, row.end))
    for _, turn in groupby(words, attrgetter("speaker")):
        timed = row_of(list(turn), row.conversation)
        yield timed._replace(extra=row.extra) if row.extra else timed


def spell_as(text: str, pieces: list[Word]) -> list[Word]:
    """The words of `text`, timed by pieces that may be cut or punctuated otherwise.

    If the letters differ, the text was corrected: it wins, unless only the pieces say who spoke.
    """
    return list(spaced_as(text, _matched(text, pieces)))


def _matched(text: str, pieces: list[Word]) -> list[Word]:
    def letters(words: list[str]) -> list[str]:
        return [word if word.isalnum() else _NOT_A_LETTER.sub("", word) for word in words]

    limits.WORDS_TOGETHER.check_words(text)
    words = split_text(text)
    texts = [piece.text for piece in pieces]
    if not words or not pieces or words == texts:
        return pieces
    ours, theirs = letters(words), letters(texts)
    if "".join(ours).lower() != "".join(theirs).lower():
        speakers = {piece.speaker for piece in pieces}
        if len(speakers) > 1:
            return pieces
        return [Word(word, speaker) for speaker in speakers for word in words]
    if list(map(len, ours)) == list(map(len, theirs)):
        paired = zip(words, pieces, strict=True)
        return [
            piece if word == piece.text else replace(piece, text=word) for word, piece in paired
        ]
    stops = list(accumulate(map(len, theirs)))
    spelled = []
    for word, stop, own in zip(words, accumulate(map(len, ours)), ours, strict=True):
        first, last = (
            pieces[min(bisect_right(stops, at), len(pieces) - 1)]
            for at in (stop - max(len(own), 1), stop - 1)
        )
        spelled.append(Word(word, first.speaker, first.start, last.end))
    return spelled
