"""Builds each joint architecture, with its tokenizer and dialact's own tokens."""

from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer

from dialact.runtime.predict import CODINGS
from dialact.text.normalise import MARKS, Style, normalise
from dialact.text.sentences import SPECIAL, split, word_tokenizer
from dialact.text.tokens import Featuriser, Spell, Vocabulary
from dialact.training.joint.bigru import Bigru
from dialact.training.joint.codings import LEARNING
from dialact.training.joint.longformer import FAMILIES, Longformer
from dialact.training.joint.model import JointModel, word_table
from dialact.training.joint.pieces import keep_pieces
from dialact.training.pretrained import load_pretrained
from dialact.training.settings import (
    BigruSettings,
    JointSettings,
    LongformerSettings,
    TransformerSettings,
)

_LEAST_USES_OF_A_WHOLE_WORD = 30
_FAMILIES = {"xlnet": ("xlnet",), "longformer": FAMILIES}


def build(
    settings: JointSettings, columns: int, words: Counter[str], on_cpu: bool
) -> tuple[JointModel, Tokenizer, Vocabulary]:
    """`words` counts those of the training data."""
    if isinstance(settings, BigruSettings):
        encoder, tokenizer, vocabulary = _bigru(settings, words)
    else:
        assert isinstance(settings, TransformerSettings)
        encoder, tokenizer, vocabulary = _transformer(settings, words, on_cpu)
    model = LEARNING[settings.coding].model(encoder, columns)
    spell = Featuriser(tokenizer, vocabulary, Style()).spell
    model.start_marks([spell(mark)[0][-1] for mark in MARKS[1:]])
    return model, tokenizer, vocabulary


def _bigru(settings: BigruSettings, words: Counter[str]) -> tuple[Any, Tokenizer, Vocabulary]:
    as_written = LEARNING[settings.coding].words_as_written
    splitter = word_tokenizer((), cased=as_written, punctuation=True)
    uses = Counter({mark: words.total() for mark in MARKS[1:]})
    for word, times in words.items():
        for token in split(splitter, word if as_written else normalise(word, Style())[0]):
            uses[token] += times
    # Some rare word must be unknown in training, or the model would never learn what that means.
    known = [word for word, times in uses.most_common(settings.vocabulary) if times > 1]
    ids = (SPECIAL.index(token) for token in ("<bos>", "<eos>", "<unk>"))
    vocabulary = Vocabulary(next(ids), next(ids), next(ids), turn=len(SPECIAL) + len(known))
    return Bigru(vocabulary.size, settings), word_tokenizer(known, as_written, True), vocabulary


def _transformer(
    settings: TransformerSettings, words: Counter[str], on_cpu: bool
) -> tuple[Any, Tokenizer, Vocabulary]:
    """A pretrained encoder, with a TURN token and tokens for frequent words."""
    encoder, wrapper = load_pretrained(
        settings.base,
        settings.window,
        on_cpu,
        families=_FAMILIES.get(settings.architecture, ()),
        extended=FAMILIES[1:] if isinstance(settings, LongformerSettings) else (),
        weights=settings.pretrained,
        revision=settings.revision,
    )

    listed = Path(settings.pieces).read_text("utf-8").split("\n") if settings.pieces else ()
    tokenizer, vocabulary = own_tokens(encoder, wrapper, set(listed))
    spell = CODINGS[settings.coding].featuriser(tokenizer, vocabulary, Style()).spell
    vocabulary = with_whole_words(encoder, vocabulary, spell, words, settings.whole_words)
    word_table(encoder).requires_grad_(settings.freeze == "nothing")
    if isinstance(settings, LongformerSettings):
        encoder = Longformer(encoder, settings.window, settings.attention_span)
    return encoder, tokenizer, vocabulary


def own_tokens(encoder: Any, wrapper: Any, pieces: set[str]) -> tuple[Tokenizer, Vocabulary]:
    """The base's tokenizer, cut down to any `pieces`, and the ids that dialact needs."""
    tokenizer = Tokenizer.from_str(wrapper.backend_tokenizer.to_str())
    if pieces:
        tokenizer = keep_pieces(encoder, tokenizer, pieces)

    def special(*roles: str) -> int:
        tokens = (getattr(wrapper, f"{role}_token") for role in roles)
        return next((tokenizer.token_to_id(token) or 0 for token in tokens if token), 0)

    turn = max(tokenizer.get_vocab_size(), len(word_table(encoder)))
    return tokenizer, Vocabulary(special("cls", "bos"), special("sep", "eos"), special("unk"), turn)


@torch.no_grad()
def with_whole_words(
    encoder: Any,
    vocabulary: Vocabulary,
    spell: Spell,
    words: Counter[str],
    most: int,
) -> Vocabulary:
    """Gives the encoder a TURN token, and one for each frequent word of several subwords."""
    uses: Counter[tuple[int, ...]] = Counter()
    for word, times in words.items():
        if len(ids := spell(word)[0]) > 1:
            uses[ids] += times
    common = uses.most_common(most)
    merges = tuple(ids for ids, times in common if times >= _LEAST_USES_OF_A_WHOLE_WORD)
    vocabulary = replace(vocabulary, merges=merges)
    encoder.resize_token_embeddings(vocabulary.size, mean_resizing=False)
    table = word_table(encoder)
    table[vocabulary.turn] = table[vocabulary.last]
    for row, ids in enumerate(merges, vocabulary.turn + 1):
        table[row] = table[list(ids)].sum(dim=0) / len(ids) ** 0.75
    return vocabulary
