"""The parts from which the sentence encoders are composed."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional


class Words(NamedTuple):
    """A batch of sentences: `ids` [sentences, tokens] into a `table` of vectors."""

    table: Tensor
    ids: Tensor

    def vectors(self) -> Tensor:
        return functional.embedding(self.ids, self.table)


class Convolution(nn.Conv1d):
    """Over [sentences, tokens, channels], keeping the number of tokens."""

    def __init__(self, inputs: int, outputs: int, width: int) -> None:
        super().__init__(inputs, outputs, width)
        self.margins = (width - 1) // 2, width // 2

    def forward(self, states: Tensor | Words) -> Tensor:
        if isinstance(states, Words):
            if not torch.onnx.is_in_onnx_export():
                return self._by_lookup(states)
            states = states.vectors()
        return super().forward(functional.pad(states.transpose(1, 2), self.margins)).transpose(1, 2)

    def _by_lookup(self, words: Words) -> Tensor:
        """The same result from a tenth of the work: each distinct word is multiplied just once."""
        [width] = self.kernel_size
        distinct, places = words.ids.unique(return_inverse=True)
        vectors = functional.pad(functional.embedding(distinct, words.table), (0, 0, 0, 1))
        taps = (vectors @ self.weight.permute(1, 2, 0).flatten(1)).view(-1, self.out_channels)
        spans = functional.pad(places, self.margins, value=len(distinct)).unfold(1, width, 1)
        bags = spans * width + torch.arange(width, device=spans.device)
        summed = functional.embedding_bag(bags.flatten(0, 1), taps, mode="sum")
        assert self.bias is not None
        return summed.view(*places.shape, -1) + self.bias


def k_max(states: Tensor, k: int) -> Tensor:
    """The k largest values of each channel, in the order in which they came."""
    channels = states.transpose(1, 2)
    places = channels.topk(k, sorted=False).indices.sort().values
    return channels.gather(2, places).transpose(1, 2)


class Attention(nn.Module):
    """Self-attention after Bahdanau et al. (additive) or Luong et al. (multiplicative)."""

    def __init__(self, width: int, additive: bool) -> None:
        super().__init__()
        bound = (3 / width) ** 0.5
        self.scale = nn.Parameter(torch.empty(width).uniform_(-bound, bound)) if additive else None

    def forward(self, states: Tensor) -> Tensor:
        """The mean of the sequence, beside the mean of the attended sequence."""
        if self.scale is None:
            scores = states @ states.transpose(1, 2)
        elif torch.onnx.is_in_onnx_export() or not states.is_cpu:
            scores = self._added(states, self.scale)
        else:  # one sentence's pairs fit in the processor's cache
            scores = torch.cat([self._added(one, self.scale) for one in states.split(1)])
        return torch.cat([states.mean(1), (scores.softmax(-1) @ states).mean(1)], dim=1)

    @staticmethod
    def _added(states: Tensor, scale: Tensor) -> Tensor:
        return (states[:, :, None] + states[:, None]).tanh_() @ scale


def initialise_as_keras(model: nn.Module) -> None:
    """Glorot matrices, orthogonal recurrences, and zero biases but for an LSTM's forget gate."""
    for module in model.modules():
        if not isinstance(module, nn.Linear | nn.Conv1d | nn.RNNBase):
            continue
        for name, parameter in module.named_parameters():
            if name.startswith("weight"):
                (nn.init.orthogonal_ if "_hh" in name else nn.init.xavier_uniform_)(parameter)
            else:
                nn.init.zeros_(parameter)
                if isinstance(module, nn.LSTM) and "_ih" in name:
                    nn.init.ones_(parameter[module.hidden_size : 2 * module.hidden_size])
