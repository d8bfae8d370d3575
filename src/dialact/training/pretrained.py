"""Loads a transformer and its tokenizer from the hub or a folder."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch

from dialact.core.errors import DialactError
from dialact.training.dropout import reuse_masks

_ATTENTION_DROPOUTS = ("attention_probs_dropout_prob", "attention_dropout", "attn_pdrop")
_CACHES = ("use_cache", "use_mems_eval", "use_mems_train")
# The commits with which dialact's figures were measured. Any other base is taken at its latest.
REVISIONS = {
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "google-bert/bert-base-uncased": "86b5e0934494bd15c9632b12f734a8a67f723594",
    "openai-community/gpt2": "607a30d783dfa663caf39e06633721c8d4cfcd7e",
    "answerdotai/ModernBERT-base": "8949b909ec900327062f0ebf497f51aef5e6f0c8",
}


@contextmanager
def loading(base: str) -> Iterator[None]:
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield
    except (OSError, ValueError) as error:
        gone = base.startswith((".", "/")) and not Path(base).exists()
        cause = "There is no such folder." if gone else str(error).splitlines()[0]
        raise DialactError(
            f"cannot load the base model {base!r}. Give a Hugging Face name, or a folder with "
            f"a config, a tokenizer and safetensors weights. ({cause})"
        ) from None


def load_pretrained(
    base: str,
    tokens: int,
    on_cpu: bool,
    *,
    families: Sequence[str] = (),
    extended: Sequence[str] = (),
    weights: bool = True,
    revision: str = "",
) -> tuple[Any, Any]:
    """The encoder and its tokenizer, once it is known to take this many tokens.

    It must be of one of `families`, if any are named. Those in `extended` will get more positions.
    """
    import transformers  # it takes seconds, and models on word vectors do without

    pinned: dict[str, Any] = {"revision": revision or REVISIONS.get(base, "main")}
    with loading(base):
        config = transformers.AutoConfig.from_pretrained(base, **pinned)
        if getattr(config, "is_encoder_decoder", False):
            raise DialactError(
                f"{base} is an encoder-decoder model. Choose an encoder, such as BERT."
            )
        if families and config.model_type not in families:
            raise DialactError(
                f"{base} is a {config.model_type} model, but this architecture needs a base of "
                f"type {' or '.join(families)}. Choose another --base or --architecture."
            )
        for name in _ATTENTION_DROPOUTS:  # it takes a large share of a CPU's time
            if hasattr(config, name):
                setattr(config, name, 0.0)
        for name in _CACHES:
            if hasattr(config, name):
                setattr(config, name, False)
        tokenizer = transformers.AutoTokenizer.from_pretrained(base, **pinned)
        # Eager attention trains a third faster on a CPU than SDPA does.
        how: Any = {"dtype": torch.float32, "attn_implementation": "eager" if on_cpu else None}
        if weights:
            encoder = transformers.AutoModel.from_pretrained(
                base, config=config, use_safetensors=True, **how, **pinned
            )
        else:
            encoder = transformers.AutoModel.from_config(config, **how)
    if config.model_type not in extended and 0 < (most := positions(encoder)) < tokens:
        raise DialactError(f"{base} has {most} positions. Set a window or length of at most that.")
    if getattr(encoder, "pooler", None) is not None:
        encoder.pooler = None
    if on_cpu:
        reuse_masks(encoder)
    return encoder, tokenizer


def first_position(encoder: Any) -> int:
    """RoBERTa and its kin number their positions from just past the padding id."""
    return int(getattr(getattr(encoder, "embeddings", None), "padding_idx", -1) + 1)


def positions(encoder: Any) -> int:
    """How many tokens the encoder takes; 0 or less if any number."""
    return int(getattr(encoder.config, "max_position_embeddings", 0)) - first_position(encoder)
