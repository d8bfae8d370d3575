"""Words, and the one place where speech is split into them and joined again."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import accumulate, pairwise, repeat
from typing import Literal

# A model depends on what a word is, so its manifest names the rules. Under `spaces` a word was
# anything between white space. `characters` are the rules below.
WordRules = Literal["spaces", "characters"]
WORD_RULES: WordRules = "characters"

SENTENCE_ENDS = tuple(".?!\u3002\uff1f\uff01\u061f\u0964")
# The letters of Thai, Lao, Myanmar, Khmer, kana and Han, which are written without spaces.
_LETTER = (
    r"(?=\w)[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005-\u3007\u3040-\u30ff\u3400-\u9fff"
    r"\uf900-\ufaff\uff66-\uff9f\U00020000-\U0003ffff]"
)
_STOP = r"\u3001\u3002\uff01\uff0c\uff1a\uff1b\uff1f"  # the marks that no space follows
_OPENERS = r"[(\[\u2018\u201c\u3008\u300a\u300c\u300e\u3010\uff08]{1,3}"
_MARKS = rf"(?:(?!{_OPENERS}\w)[^\w\s])*+"
_SPACE = re.compile(r"[^\S\r\n]")  # a line may break anywhere
_UNSPACED = re.compile(rf"{_LETTER}|[{_STOP}]")
_WORD = re.compile(
    rf"[^\w\s]*+{_LETTER}{_MARKS}"
    rf"|(?=\S)(?:(?!(?:{_OPENERS})?{_LETTER})[^\s{_STOP}])*+(?:[{_STOP}]{_MARKS})?"
)


@dataclass(frozen=True, slots=True)
class Word:
    """Anything between white space, spelled as in the input. Times are seconds.

    In a script without spaces, such as Chinese, it is one character with its punctuation.
    `spaced` says that a space stood before it all the same.

    >>> turn = {"speaker": "A", "text": "Hi Bo", "start": 1.0, "end": 2.0}
    >>> word = dialact.Conversation.from_turns([turn]).words[0]
    >>> word.text, word.start, word.end, word.start_estimated, word.end_estimated
    ('Hi', 1.0, 1.5, False, True)
    """

    text: str
    speaker: str = ""
    start: float | None = None
    end: float | None = None
    start_estimated: bool = False
    end_estimated: bool = False
    spaced: bool = field(default=False, compare=False, repr=False)

    @property
    def estimated(self) -> bool:
        """Whether dialact worked out one of its times, rather than read it."""
        return self.start_estimated or self.end_estimated


def has_unspaced(text: str) -> bool:
    """Whether some of its words may have no space between them."""
    return not text.isascii() and _UNSPACED.search(text) is not None


def split_text(text: str) -> list[str]:
    return _WORD.findall(text) if has_unspaced(text) else text.split()


def touch(left: str, right: str) -> bool:
    """Whether these need no space between them to keep their words apart."""
    ours, theirs = split_text(left)[-1:], split_text(right)[:1]
    return has_unspaced(both := "".join(ours + theirs)) and split_text(both) == ours + theirs


def gaps(words: Sequence[Word]) -> Iterator[str]:
    """What stands between each word and the next."""
    return ("" if not b.spaced and touch(a.text, b.text) else " " for a, b in pairwise(words))


def join_texts(texts: Iterable[str]) -> str:
    """Words, or longer pieces of speech, as one text."""
    return _joined(list(texts), ())


def text_of(words: Sequence[Word]) -> str:
    return _joined([word.text for word in words], words)


def _joined(texts: list[str], words: Sequence[Word]) -> str:
    if not has_unspaced(text := " ".join(texts)):
        return text
    between = gaps(words or list(map(Word, texts)))
    return texts[0] + "".join(gap + text for gap, text in zip(between, texts[1:], strict=True))


def spaced_as(text: str, words: Sequence[Word]) -> tuple[Word, ...]:
    """The words of this text, which now remember where it has spaces that it does not need."""
    starts = [match.start() for match in _WORD.finditer(text)] if has_unspaced(text) else []
    if len(starts) != len(words):
        return tuple(words)
    return tuple(
        replace(word, spaced=True) if at > starts[0] and _SPACE.match(text, at - 1) else word
        for at, word in zip(starts, words, strict=True)
    )


def words_in(entry: Word) -> tuple[Word, ...]:
    """Another program's word may be empty, or hold several of ours, which then share its times."""
    if (texts := split_text(entry.text)) == [entry.text]:
        return (entry,)
    timed = entry.start is not None and entry.end is not None
    words = [
        replace(
            entry,
            text=text,
            start_estimated=entry.start_estimated or (timed and at > 0),
            end_estimated=entry.end_estimated or (timed and at < len(texts) - 1),
            spaced=entry.spaced and not at,
        )
        for at, text in enumerate(texts)
    ]
    return spaced_as(entry.text, words)


def count_words(text: str) -> int:
    return len(split_text(text))


def squeezed(text: str) -> str:
    """With one space for each run of white space, and none at the ends."""
    return " ".join(text.split())


def split_words(
    text: str, speaker: str, start: float | None = None, end: float | None = None
) -> tuple[Word, ...]:
    """Split a row into words, sharing its time span among them by their length."""
    texts = list(map(sys.intern, split_text(text)))
    if not texts:
        return ()
    timed = start is not None and end is not None
    inner: list[float | None] = [None] * (len(texts) - 1)
    if start is not None and end is not None:
        *offsets, total = accumulate([len(word) + 1 for word in texts])
        times = [round(start + (end - start) * offset / total, 3) for offset in offsets]
        inner = [time if start <= time <= end else min(max(time, start), end) for time in times]
    guessed = [timed] * len(inner)
    columns = [start, *inner], [*inner, end], [False, *guessed], [*guessed, False]
    return spaced_as(text, tuple(map(Word, texts, repeat(speaker), *columns)))
