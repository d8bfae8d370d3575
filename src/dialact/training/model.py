"""The joint model: a transformer encoder, and a linear head for each tag set."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import torch
import transformers
from tokenizers import Tokenizer
from torch import Tensor, nn

from dialact.core.errors import DialactError
from dialact.text.normalise import MARKS, Style
from dialact.text.tokens import FEATURE_SIZES, Encoder, Vocabulary
from dialact.training.dropout import reuse_masks

_ATTENTION_DROPOUTS = ("attention_probs_dropout_prob", "attention_dropout", "attn_pdrop")
_LEAST_USES_OF_A_WHOLE_WORD = 30


class JointModel(nn.Module):
    """Scores every token for every head. `runtime.predict` explains a head's columns."""

    feature_parts: Tensor

    def __init__(self, encoder: transformers.PreTrainedModel, columns: int) -> None:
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


def _word_table(encoder: transformers.PreTrainedModel) -> Tensor:
    return encoder.get_input_embeddings().get_parameter("weight")


def _load(
    base: str, window: int, on_cpu: bool
) -> tuple[transformers.PreTrainedModel, Tokenizer, Vocabulary]:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        config = transformers.AutoConfig.from_pretrained(base)
        for name in _ATTENTION_DROPOUTS:  # it takes a large share of a CPU's time
            if hasattr(config, name):
                setattr(config, name, 0.0)
        wrapper = transformers.AutoTokenizer.from_pretrained(base)
        encoder = transformers.AutoModel.from_pretrained(
            base,
            config=config,
            dtype=torch.float32,
            use_safetensors=True,
            attn_implementation="eager" if on_cpu else None,  # a third faster to train than SDPA
        )
    except (OSError, ValueError) as error:
        raise DialactError(
            f"cannot load the base model {base!r}. Give a Hugging Face name, or a folder with "
            f"a config, a tokenizer and safetensors weights. ({str(error).splitlines()[0]})"
        ) from None
    if getattr(config, "is_encoder_decoder", False):
        raise DialactError(f"{base} is an encoder-decoder model. Choose an encoder, such as BERT.")
    # RoBERTa and its kin number their positions from just past the padding id.
    offset = getattr(getattr(encoder, "embeddings", None), "padding_idx", -1) + 1
    if 0 < (positions := getattr(config, "max_position_embeddings", 0) - offset) < window:
        raise DialactError(f"{base} has {positions} positions. Set a window of at most that.")
    if getattr(encoder, "pooler", None) is not None:
        encoder.pooler = None
    if on_cpu:
        reuse_masks(encoder)

    def special(*roles: str) -> int:
        ids = (getattr(wrapper, f"{role}_token_id") for role in roles)
        return next((int(i) for i in ids if i is not None), 0)

    turn = max(len(wrapper), len(_word_table(encoder)))
    vocabulary = Vocabulary(special("cls", "bos"), special("sep", "eos"), special("unk"), turn)
    return encoder, Tokenizer.from_str(wrapper.backend_tokenizer.to_str()), vocabulary
