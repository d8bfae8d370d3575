"""Sentence encoders on word vectors: a table, a body, then attention or pooling.

As in Duran et al., every sentence has one length, and its padding is not masked.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from dialact.core.errors import DialactError
from dialact.training.recurrent import recur
from dialact.training.sentence.layers import (
    Attention,
    Convolution,
    Words,
    initialise_as_keras,
    k_max,
)
from dialact.training.settings import RecurrentSettings, WordSettings

_MIXED_FILTERS = 64


class Body(nn.Module):
    """From words to [sentences, positions, `width`]."""

    width: int
    pooling = "max"
    positions = 1  # those left after pooling
    reach = 0  # if set, padding past this many tokens cannot change the maximum


class Cnn(Body):
    reach = 8

    def __init__(self, dimension: int, settings: WordSettings) -> None:
        super().__init__()
        self.width = settings.units
        self.first = Convolution(dimension, self.width, 2)
        self.second = Convolution(self.width, self.width, 2)

    def forward(self, words: Words) -> Tensor:
        pooled = functional.max_pool1d(self.first(words).transpose(1, 2), 2).transpose(1, 2)
        return functional.relu(self.second(pooled.relu()))


class TextCnn(Body):
    reach = 6

    def __init__(self, dimension: int, settings: WordSettings) -> None:
        super().__init__()
        self.filters = nn.ModuleList(Convolution(dimension, settings.units, w) for w in range(1, 6))
        self.width = 5 * settings.units

    def forward(self, words: Words) -> Tensor:
        return functional.elu(torch.cat([convolve(words) for convolve in self.filters], dim=2))


class Dcnn(Body):
    pooling = "flatten"

    def __init__(self, dimension: int, settings: WordSettings) -> None:
        super().__init__()
        units = settings.units
        if units % 2:
            raise DialactError(f"units is {units}, but dcnn sums them in pairs. Make it even.")
        self.width, self.positions = units // 2, settings.length // 3
        self.kept = 2 * settings.length // 3
        self.first = Convolution(dimension, units, 7)
        self.second, self.third = Convolution(units, units, 5), Convolution(units, units, 5)

    def forward(self, words: Words) -> Tensor:
        states = k_max(functional.elu(self.first(words)), self.kept).relu()
        states = k_max(functional.elu(self.second(states)), self.positions).relu()
        states = functional.elu(self.third(states))
        # The last k-max would keep every position that is left.
        return (states[..., 0::2] + states[..., 1::2]).relu()


class Rcnn(Body):
    def __init__(self, dimension: int, settings: WordSettings) -> None:
        super().__init__()
        self.width = _MIXED_FILTERS
        self.context = nn.LSTM(dimension, settings.units, batch_first=True, bidirectional=True)
        self.mix = nn.Linear(dimension + 2 * settings.units, self.width)  # a width-1 convolution

    def forward(self, words: Words) -> Tensor:
        vectors = words.vectors()
        return torch.tanh(self.mix(torch.cat([recur(self.context, vectors), vectors], dim=2)))


class Recurrent(Body):
    def __init__(
        self, cell: type[nn.LSTM | nn.GRU], dimension: int, settings: WordSettings
    ) -> None:
        super().__init__()
        assert isinstance(settings, RecurrentSettings)
        self.width, self.pooling = settings.units * (1 + settings.bidirectional), settings.pooling
        self.cells = cell(
            dimension, settings.units, settings.layers,
            batch_first=True, bidirectional=settings.bidirectional,
        )  # fmt: skip

    def forward(self, words: Words) -> Tensor:
        return recur(self.cells, words.vectors())


BODIES: dict[str, Callable[[int, WordSettings], Body]] = {
    "cnn": Cnn,
    "textcnn": TextCnn,
    "dcnn": Dcnn,
    "rcnn": Rcnn,
    "lstm": lambda *sizes: Recurrent(nn.LSTM, *sizes),
    "gru": lambda *sizes: Recurrent(nn.GRU, *sizes),
}


class WordEncoder(nn.Module):
    def __init__(self, body: str, table: Tensor, settings: WordSettings) -> None:
        super().__init__()
        self.table = nn.Parameter(table)
        self.body = BODIES[body](table.shape[1], settings)
        self.attention = None
        self.width = self.body.width * self.body.positions
        if settings.attention != "none":
            self.attention = Attention(self.body.width, settings.attention == "additive")
            self.width = 2 * self.body.width
        initialise_as_keras(self)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        if self.attention is not None:
            attended: Tensor = self.attention(self.body(Words(self.table, ids)))
            return attended
        if self.body.reach and not torch.onnx.is_in_onnx_export():
            needed = int(mask.sum(1).max()) + self.body.reach
            ids = ids[:, : needed + (ids.shape[1] - needed) % 2]  # pooling takes tokens in pairs
        states: Tensor = self.body(Words(self.table, ids))
        if self.body.pooling == "flatten":
            return states.flatten(1)
        return states.max(1).values if self.body.pooling == "max" else states.mean(1)
