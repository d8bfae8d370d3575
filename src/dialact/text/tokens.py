"""A conversation as token ids and features."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from dialact.core.words import WORD_RULES, Word, WordRules, has_unspaced
from dialact.text.normalise import MARKS, Style, normalise, written
from dialact.text.units import LONE_MARK

Ints = NDArray[np.int32]
Floats = NDArray[np.float32]
Spell = Callable[[str], tuple[tuple[int, ...], int]]  # as `Featuriser.spell`

# A token's features travel as one number, with these radixes, least significant first:
# its word's mark, its capital, a given boundary (unknown, inside, end), its speaker's slot.
FEATURE_SIZES = (len(MARKS), 2, 3, 8)
_CAPITAL, _BOUNDARY, SPEAKER_STEP = (int(step) for step in np.cumprod(FEATURE_SIZES[:-1]))
SPEAKER_SLOTS = FEATURE_SIZES[-1]

_MOST_SUBWORDS = 8
_LONGEST_UNIT = 8  # words
_IN_NO_PIECE = "\ue000"
_MOST_CACHED = 100_000


@dataclass(frozen=True)
class Vocabulary:
    """The ids that dialact needs beside the tokenizer's own.

    `merges` are the subword sequences of frequent words (`it ' s`) that count as one token.
    Their ids follow `turn`. No text can spell `turn`, which lies past the tokenizer's ids.
    """

    first: int
    last: int
    unknown: int
    turn: int
    merges: tuple[tuple[int, ...], ...] = ()

    @property
    def size(self) -> int:
        return self.turn + 1 + len(self.merges)


@dataclass(frozen=True)
class Tokens:
    """Parallel arrays over tokens, and for each word the position at which it is scored."""

    ids: Ints
    features: Ints
    speakers: Ints
    scored: Ints

    def __len__(self) -> int:
        return len(self.ids)


class Featuriser:
    """Turns words into tokens, with a TURN token on both sides of every turn.

    A word is scored at its last token, which has its features.
    """

    def __init__(
        self,
        tokenizer: Tokenizer,
        vocabulary: Vocabulary,
        style: Style,
        word_rules: WordRules = WORD_RULES,
    ) -> None:
        tokenizer.no_padding()
        tokenizer.no_truncation()
        tokenizer.encode_special_tokens = True  # "[SEP]" in a transcript is just text
        self.vocabulary = vocabulary
        self._tokenizer = tokenizer
        self._style, self._word_rules = style, word_rules
        self._merged = {ids: (i,) for i, ids in enumerate(vocabulary.merges, vocabulary.turn + 1)}
        self._cache: dict[str, tuple[tuple[int, ...], int]] = {}
        # SentencePiece opens a word with a token of its own, unless its first piece includes that.
        self._space = tokenizer.encode(f" {_IN_NO_PIECE}", add_special_tokens=False).ids[:-1]

    def first_unit(self, words: Sequence[Word]) -> int:
        """How many of these are read as one: the most that are a token, and their lone marks."""
        if self._word_rules == "spaces":
            marks = (at for at, word in enumerate(words) if at and LONE_MARK.match(word.text))
            return next(marks, len(words))
        text, size = "", 1
        for count, word in enumerate(words[:_LONGEST_UNIT], 1):
            ids, _ = self.spell(text := text + word.text)
            if ids[1:] == () and ids[0] != self.vocabulary.unknown:
                size = count
            if not word.text[-1].isalnum():
                break
        while size < len(words) and LONE_MARK.match(words[size].text):
            size += 1
        return size

    def spell(self, text: str) -> tuple[tuple[int, ...], int]:
        """One word's token ids, never none, and the features that its spelling gives."""
        if (known := self._cache.get(text)) is not None:
            return known
        stem, mark, capital = self._parts(text)
        subwords = self._tokenizer.encode(" " + stem, add_special_tokens=False).ids
        if self._word_rules != "spaces" and has_unspaced(stem) and subwords[:1] == self._space:
            subwords = subwords[1:]
        ids = tuple(subwords[:_MOST_SUBWORDS]) or (self.vocabulary.unknown,)
        spelled = self._merged.get(ids, ids), MARKS.index(mark) + capital * _CAPITAL
        if len(self._cache) >= _MOST_CACHED:
            self._cache.clear()
        self._cache[text] = spelled
        return spelled

    def __call__(self, words: Sequence[Word], stops: Sequence[int] | None = None) -> Tokens:
        """Encode some words. `stops`, the ends of given segments, are shown to the model."""
        spelled = [self.spell(word.text) for word in words]
        lengths = np.fromiter((len(ids) for ids, _ in spelled), np.int32)
        features = np.fromiter((feature for _, feature in spelled), np.int32)
        if stops is not None:
            features += _BOUNDARY
            features[np.asarray(stops) - 1] += _BOUNDARY
        numbers: dict[str, int] = {}
        speakers = np.fromiter(
            (numbers.setdefault(word.speaker, len(numbers)) for word in words), np.int32
        )
        opens_turn = np.diff(speakers, prepend=np.int32(-1)) != 0
        spans = lengths + opens_turn
        word_ends = np.cumsum(spans, dtype=np.int32) - 1
        spans[-1] += 1

        ids = np.full(word_ends[-1] + 2, self.vocabulary.turn, np.int32)
        is_text = np.ones(len(ids), bool)
        is_text[(word_ends - lengths)[opens_turn]] = is_text[-1] = False
        ids[is_text] = np.fromiter(chain.from_iterable(ids for ids, _ in spelled), np.int32)
        token_features = np.zeros(len(ids), np.int32)
        token_features[word_ends] = features
        scored = self._scored(word_ends, lengths)
        return Tokens(ids, token_features, np.repeat(speakers, spans), scored)

    def _parts(self, text: str) -> tuple[str, str, bool]:
        return normalise(text, self._style)

    def _scored(self, last_tokens: Ints, lengths: Ints) -> Ints:
        return last_tokens


class PaperFeaturiser(Featuriser):
    """Żelasko et al.'s input: marks are tokens, a word is scored at its first, and no features."""

    def __call__(self, words: Sequence[Word], stops: Sequence[int] | None = None) -> Tokens:
        return super().__call__(words)

    def _parts(self, text: str) -> tuple[str, str, bool]:
        return written(text, self._style), "", False

    def _scored(self, last_tokens: Ints, lengths: Ints) -> Ints:
        return last_tokens - lengths + 1
