"""A conversation's segments as single sentences, and their tokens."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np
from tokenizers import Regex, Tokenizer, models, normalizers, pre_tokenizers

from dialact.core.conversation import Conversation
from dialact.core.words import join_texts
from dialact.text.coding import Piece, given_pieces
from dialact.text.tokens import Ints

# The vocabulary's size counts all four, as in Duran et al. No text can spell them.
SPECIAL = ("<pad>", "<unk>", "<bos>", "<eos>")

_CLITIC = r"'(?:s|m|d|re|ve|ll)\b"
# Near spaCy's English tokenizer: "I don't, uh-huh." is I do n't , uh - huh .
_TOKEN = "(?i)" + "|".join(
    (
        r"\b(?:gon(?=na\b)|got(?=ta\b)|can(?=not\b))",
        r"\w{1,20}?(?=n't\b)|n't\b",
        _CLITIC,
        r"\d+(?:[.,:]\d+)+",
        rf"\w+(?:(?!{_CLITIC})'\w+)*",
        r"\.{2,}|-{2,}|\S",
    )
)
_PUNCTUATION = r"(?<!\w)'|'(?!\w)|[\p{P}&&[^']]"


def sentences(conversation: Conversation) -> tuple[list[str], list[Piece]]:
    """The text of each act, with its interrupted pieces joined, and the pieces, which index it."""
    pieces = given_pieces(conversation)
    parts: dict[int, list[str]] = {}
    for piece, segment in zip(pieces, conversation, strict=True):
        parts.setdefault(piece.chain, []).append(segment.text)
    texts = [join_texts(part).encode(errors="replace").decode() for part in parts.values()]
    return texts, pieces


def cleaning(cased: bool, punctuation: bool) -> list[normalizers.Normalizer]:
    """The text settings, as steps that a tokenizer stores."""
    steps = [normalizers.NFKC(), normalizers.Replace("\u2019", "'")]
    if not cased:
        steps.append(normalizers.Lowercase())
    if not punctuation:
        steps.append(normalizers.Replace(Regex(_PUNCTUATION), " "))
        steps += [normalizers.Replace(Regex(" {2,}"), " "), normalizers.Strip()]
    return steps


def word_tokenizer(words: Sequence[str], cased: bool, punctuation: bool) -> Tokenizer:
    vocabulary = {word: number for number, word in enumerate((*SPECIAL, *words))}
    tokenizer = Tokenizer(models.WordLevel(vocabulary, unk_token=SPECIAL[1]))
    tokenizer.normalizer = normalizers.Sequence(cleaning(cased, punctuation))
    tokenizer.pre_tokenizer = pre_tokenizers.Split(Regex(_TOKEN), "removed", invert=True)
    return tokenizer


def split(tokenizer: Tokenizer, text: str) -> list[str]:
    """The tokens that a word tokenizer looks up, whether or not it knows them."""
    cleaned = tokenizer.normalizer.normalize_str(text)
    return [token for token, _ in tokenizer.pre_tokenizer.pre_tokenize_str(cleaned)]


def lower_tokens(text: str) -> list[str]:
    """What `split` gives in lower case with punctuation, for counting.

    Version 1 of `tokenizers` cannot split. Python differs only in splitting at combining marks.
    """
    return re.findall(_TOKEN, unicodedata.normalize("NFKC", text).replace("\u2019", "'").lower())


def encode(tokenizer: Tokenizer, texts: Sequence[str]) -> tuple[Ints, Ints]:
    """Ids and a mask, cut and padded as the tokenizer says. No row's mask is empty."""
    if not tokenizer.encode_special_tokens:  # set just once, since threads share the tokenizer
        tokenizer.encode_special_tokens = True  # "[SEP]" in a transcript is just text
    rows = [tokenizer.encode(text) for text in texts]
    ids, mask = np.zeros((2, len(rows), max(2, *map(len, rows))), np.int32)
    for number, row in enumerate(rows):
        ids[number, : len(row)], mask[number, : len(row)] = row.ids, row.attention_mask
    mask[:, 0] = 1
    return ids, mask
