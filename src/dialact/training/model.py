"""The joint model: a transformer encoder, and a linear head for each tag set."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from dialact.text.normalise import MARKS, Style
from dialact.text.tokens import FEATURE_SIZES, Encoder, Vocabulary
from dialact.training.pretrained import load_pretrained

_LEAST_USES_OF_A_WHOLE_WORD = 30


class JointModel(nn.Module):
    """Scores every token for every head. `runtime.predict` explains a head's columns."""

    feature_parts: Tensor

    def __init__(self, encoder: Any, columns: int) -> None:
        super().__init__()
        width = _word_table(encoder).shape[1]
        self.encoder = encoder
        self.features = nn.Parameter(torch.zeros(sum(FEATURE_SIZES), width))
        self.head = nn.Linear(2 * encoder.config.hidden_size, columns)
        # Row f has a one for each part of the feature number f.
        parts = np.unravel_index(np.arange(np.prod(FEATURE_SIZES)), FEATURE_SIZES, order="F")
        ones = np.hstack([np.eye(n)[part] for n, part in zip(FEATURE_SIZES, parts, strict=True)])
        self.register_buffer("feature_parts", torch.tensor(ones).float(), persistent=False)

    def feature_table(self) -> Tensor:
        """The embedding of every feature number: the sum of its parts'."""
        with torch.autocast(self.features.device.type, enabled=False):
            return self.feature_parts @ self.features

    def forward(self, ids: Tensor, features: Tensor, mask: Tensor | None = None) -> Tensor:
        embedded = self.encoder.get_input_embeddings()(ids)
        embedded = embedded + nn.functional.embedding(features, self.feature_table())
        states = self.encoder(inputs_embeds=embedded, attention_mask=mask).last_hidden_state
        # Whether an act ends after a token shows as much in the next token as in this one.
        following = torch.cat([states[:, 1:], states[:, :1]], dim=1)
        scores: Tensor = self.head(torch.cat([states, following], dim=-1))
        return scores


def build(
    base: str, columns: int, window: int, words: Iterable[str], whole_words: int, on_cpu: bool
) -> tuple[JointModel, Tokenizer, Vocabulary]:
    """Load a pretrained encoder, and give it a TURN token and tokens for frequent `words`."""
    encoder, tokenizer, vocabulary = _load(base, window, on_cpu)
    spell = Encoder(tokenizer, vocabulary, Style()).spell
    uses: Counter[tuple[int, ...]] = Counter()
    for word, times in Counter(words).items():
        if len(ids := spell(word)[0]) > 1:
            uses[ids] += times
    merges = tuple(i for i, n in uses.most_common(whole_words) if n >= _LEAST_USES_OF_A_WHOLE_WORD)
    vocabulary = replace(vocabulary, merges=merges)

    encoder.resize_token_embeddings(vocabulary.size, mean_resizing=False)
    model = JointModel(encoder, columns)
    with torch.no_grad():
        table = _word_table(encoder)
        table[vocabulary.turn] = table[vocabulary.last]
        for row, ids in enumerate(merges, vocabulary.turn + 1):
            table[row] = table[list(ids)].sum(dim=0) / len(ids) ** 0.75
        for row, mark in enumerate(MARKS[1:], 1):
            model.features[row] = table[spell(mark)[0][-1]] / 2
    return model, tokenizer, vocabulary


def _word_table(encoder: Any) -> Tensor:
    table: Tensor = encoder.get_input_embeddings().weight
    return table


def _load(base: str, window: int, on_cpu: bool) -> tuple[Any, Tokenizer, Vocabulary]:
    encoder, wrapper = load_pretrained(base, window, on_cpu)

    def special(*roles: str) -> int:
        ids = (getattr(wrapper, f"{role}_token_id") for role in roles)
        return next((int(i) for i in ids if i is not None), 0)

    turn = max(len(wrapper), len(_word_table(encoder)))
    vocabulary = Vocabulary(special("cls", "bos"), special("sep", "eos"), special("unk"), turn)
    return encoder, Tokenizer.from_str(wrapper.backend_tokenizer.to_str()), vocabulary
