"""Sliding-window attention (Beltagy et al. 2020) on a Longformer's, BERT's or RoBERTa's weights.

There is no global attention, so the three have the same parts.
"""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from dialact.training.pretrained import first_position

FAMILIES = ("longformer", "bert", "roberta", "xlm-roberta")


class Longformer(nn.Module):
    """Takes `tokens` tokens, each of which sees `span` others on either side."""

    def __init__(self, source: Any, tokens: int, span: int) -> None:
        super().__init__()
        parts, self.span = source.embeddings, span
        self.width, self.heads = source.config.hidden_size, source.config.num_attention_heads
        self.table, self.norm, self.dropout = parts.word_embeddings, parts.LayerNorm, parts.dropout
        # Further positions repeat the learned ones, which keeps what they know of neighbours.
        learned = parts.position_embeddings.weight[first_position(source) :]
        places = learned[torch.arange(tokens) % len(learned)]
        self.places = nn.Parameter((places + parts.token_type_embeddings.weight[0]).detach())
        self.layers = source.encoder.layer
        for layer in self.layers:
            for name in ("query_global", "key_global", "value_global"):
                setattr(layer.attention.self, name, None)

    def get_input_embeddings(self) -> Any:
        return self.table

    def forward(self, embedded: Tensor, mask: Tensor | None) -> Tensor:
        """Tokens go in blocks, each of which attends to itself and to its two neighbours."""
        length = embedded.shape[1]
        states: Tensor = self.dropout(self.norm(embedded + self.places[:length]))
        block = torch.sym_min(length, self.span)
        count = (length + block - 1) // block
        spare = count * block - length
        real = torch.ones_like(states[..., 0]) if mask is None else mask.to(states.dtype)
        states, real = functional.pad(states, (0, 0, 0, spare)), functional.pad(real, (0, spare))
        rows = states.shape[0]

        def blocks(values: Tensor, neighbours: bool = True) -> Tensor:
            cut = values.reshape(rows, count, block, values.shape[-1])
            if neighbours:
                wide = functional.pad(cut, (0, 0, 0, 0, 1, 1))
                cut = torch.cat([wide[:, :-2], wide[:, 1:-1], wide[:, 2:]], dim=2)
            return cut.flatten(0, 1)

        def by_head(values: Tensor) -> Tensor:
            return values.reshape(*values.shape[:2], self.heads, -1).transpose(1, 2)

        steps = torch.arange(3 * block, device=states.device)
        near = (steps - block - steps[:block, None]).abs() <= self.span
        seen = near & (blocks(real[..., None])[:, None, None, :, 0] > 0)
        penalty = (seen.to(states.dtype) - 1) * 1e4
        for layer in self.layers:
            own = layer.attention.self
            attended = functional.scaled_dot_product_attention(
                by_head(blocks(own.query(states), neighbours=False)),
                by_head(blocks(own.key(states))),
                by_head(blocks(own.value(states))),
                penalty,
            )
            merged = attended.transpose(1, 2).reshape(rows, count * block, self.width)
            states = layer.attention.output(merged, states)
            states = layer.output(layer.intermediate(states), states)
        return states[:, :length]
