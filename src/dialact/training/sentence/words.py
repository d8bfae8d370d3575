"""The vocabulary of a model on word vectors, and its first table of them."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from dialact.core.errors import DialactError
from dialact.core.words import split_text
from dialact.corpora.vectors import load_vectors
from dialact.text.sentences import SPECIAL, split, word_tokenizer
from dialact.training.loop import say
from dialact.training.settings import SentenceSettings, WordSettings

_RANDOM_DIMENSION = 100


def count_tokens(texts: Iterable[str], settings: SentenceSettings) -> Counter[str]:
    return _counted(tuple(texts), settings.cased, settings.punctuation)


@lru_cache(maxsize=4)
def _counted(texts: tuple[str, ...], cased: bool, punctuation: bool) -> Counter[str]:
    tokenizer = word_tokenizer((), cased, punctuation)
    uses: Counter[str] = Counter()
    for word, times in Counter(word for text in texts for word in split_text(text)).items():
        for token in split(tokenizer, word):
            uses[token] += times
    return uses


def tokenizer_for(words: list[str], settings: SentenceSettings) -> Tokenizer:
    tokenizer = word_tokenizer(words, settings.cased, settings.punctuation)
    tokenizer.enable_truncation(settings.length)
    tokenizer.enable_padding(length=settings.length, pad_token=SPECIAL[0])
    return tokenizer


def vocabulary(texts: Iterable[str], settings: WordSettings) -> tuple[Tokenizer, Tensor]:
    """A tokenizer for the commonest training words, and a row for each of its ids."""
    uses = count_tokens(texts, settings)
    words = [word for word, _ in uses.most_common(settings.vocabulary - len(SPECIAL))]
    found, width = {}, settings.dimension or _RANDOM_DIMENSION
    if settings.vectors != "random":
        known = load_vectors(settings.vectors, uses, settings.dimension)
        if not (found := {word: known[word] for word in words if word in known}):
            raise DialactError(f"{settings.vectors} has a vector for none of the training words")
        width = len(next(iter(found.values())))
        share = sum(uses[word] for word in found) / sum(uses[word] for word in words)
        say(f"Vectors cover {len(found):,} of {len(words):,} words, and {share:.1%} of their uses")
    table = torch.empty(len(SPECIAL) + len(words), width).uniform_(-1, 1) * settings.spread
    table[:2] = 0  # padding and unknown words
    rows = [row for row, word in enumerate(words, len(SPECIAL)) if word in found]
    table[rows] = torch.from_numpy(np.array(list(found.values()), np.float32).reshape(-1, width))
    return tokenizer_for(words, settings), table
