"""The recurrent baseline: a word table and one bidirectional GRU layer."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

from dialact.training.recurrent import recur
from dialact.training.settings import BigruSettings


class Bigru(nn.Module):
    def __init__(self, words: int, settings: BigruSettings) -> None:
        super().__init__()
        self.width, self.weight_dropout = 2 * settings.units, settings.weight_dropout
        self.table = nn.Embedding(words, settings.dimension)
        nn.init.uniform_(self.table.weight, -0.1, 0.1)
        self.cells = nn.GRU(
            settings.dimension, settings.units, batch_first=True, bidirectional=True
        )

    def get_input_embeddings(self) -> nn.Embedding:
        return self.table

    def forward(self, embedded: Tensor, mask: Tensor | None) -> Tensor:
        states: Tensor
        if torch.onnx.is_in_onnx_export():
            states = recur(self.cells, embedded)
        elif mask is None:
            states = self._run(embedded)
        else:  # the backward pass must not start in the padding
            packed = pack_padded_sequence(embedded, mask.sum(1).cpu(), True, enforce_sorted=False)
            states = pad_packed_sequence(self._run(packed), batch_first=True)[0]
        return states

    def _run(self, inputs: object) -> Any:
        """Weight dropout removes recurrent connections, the same ones at every step."""
        if not self.training:
            return self.cells(inputs)[0]
        thinned = {
            name: functional.dropout(weight, self.weight_dropout)
            for name, weight in self.cells.named_parameters()
            if name.startswith("weight_hh")
        }
        return torch.func.functional_call(self.cells, thinned, (inputs,))[0]
