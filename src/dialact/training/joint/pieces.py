"""Cuts an encoder's vocabulary down to the pieces that are needed."""

import json
from collections.abc import Container
from typing import Any

import torch
from tokenizers import Tokenizer

from dialact.core.errors import DialactError
from dialact.training.joint.model import word_table


@torch.no_grad()
def keep_pieces(encoder: Any, tokenizer: Tokenizer, wanted: Container[str]) -> Tokenizer:
    """The tokenizer with just its special tokens and these pieces.

    It spells other words in smaller pieces. The encoder's embeddings follow it.
    """
    stored = json.loads(tokenizer.to_str())
    model, special = stored["model"], {own["content"] for own in stored["added_tokens"]}
    if model["type"] not in ("Unigram", "WordPiece"):
        raise DialactError("pieces needs a base with a vocabulary like XLM-R's or BERT's")
    known = sorted(tokenizer.get_vocab(with_added_tokens=False).items(), key=lambda own: own[1])
    kept = {piece: at for piece, at in known if piece in special or piece in wanted}
    ids = {piece: at for at, piece in enumerate(kept)}
    model["vocab"] = [model["vocab"][at] for at in kept.values()] if "unk_id" in model else ids
    added = (own for own in stored["added_tokens"] if own["content"] in ids)
    stored["added_tokens"] = [own | {"id": ids[own["content"]]} for own in added]
    rows = word_table(encoder)[list(kept.values())]
    encoder.resize_token_embeddings(len(kept), mean_resizing=False)
    word_table(encoder).copy_(rows)
    return Tokenizer.from_str(json.dumps(stored | {"post_processor": None}))
