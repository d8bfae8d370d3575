"""Cuts a multilingual encoder's vocabulary down to the pieces that some languages need."""

import json
from pathlib import Path
from typing import Any

import torch
from tokenizers import Tokenizer

from dialact.core.errors import DialactError
from dialact.training.joint.model import word_table


@torch.no_grad()
def keep_pieces(encoder: Any, tokenizer: Tokenizer, listed: Path) -> Tokenizer:
    """The tokenizer with just its opening special tokens and the pieces on this file's lines.

    It spells other words in smaller pieces. The encoder's embeddings follow it.
    """
    stored = json.loads(tokenizer.to_str())
    if stored["model"]["type"] != "Unigram":
        raise DialactError("pieces needs a base with a SentencePiece vocabulary, as XLM-R has")
    wanted = set(listed.read_text("utf-8").split("\n"))
    special = [own for at, own in enumerate(stored["added_tokens"]) if own["id"] == at]
    pieces = stored["model"]["vocab"]
    kept = [at for at, (piece, _) in enumerate(pieces) if at < len(special) or piece in wanted]
    stored["model"]["vocab"], stored["added_tokens"] = [pieces[at] for at in kept], special
    rows = word_table(encoder)[kept]
    encoder.resize_token_embeddings(len(kept), mean_resizing=False)
    word_table(encoder).copy_(rows)
    return Tokenizer.from_str(json.dumps(stored))
