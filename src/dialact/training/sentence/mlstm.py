"""The byte-level multiplicative LSTM of Radford et al. (2017), from its published weight files."""

from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer, models, pre_tokenizers, processors
from torch import Tensor, nn
from torch.nn import functional

from dialact.core.errors import DialactError

_WEIGHT_FILES = 13  # two more hold the output layer, which features don't need


class Mlstm(nn.Module):
    """A sentence's features are the mean of its cell states."""

    def __init__(self, folder: Path) -> None:
        super().__init__()
        try:
            files = [
                torch.from_numpy(np.load(folder / f"{number}.npy")).float()
                for number in range(_WEIGHT_FILES)
            ]
            table, to_gates, *quarters, to_factor, recurrent, bias = files[:9]
            matrices = to_gates, torch.cat(quarters, dim=1), to_factor, recurrent
            to_gates, mixed, to_factor, recurrent = (
                functional.normalize(matrix, dim=0) * gain
                for matrix, gain in zip(matrices, files[9:], strict=True)
            )
            # There are only 256 inputs, so their products are looked up.
            self.gates = nn.Parameter(table @ to_gates + bias)
            self.factors = nn.Parameter(table @ to_factor)
        except (OSError, ValueError, EOFError, RuntimeError, IndexError) as error:
            raise DialactError(
                f"{folder}: expected the mLSTM's weight files, 0.npy to 14.npy ({error!s:.120})"
            ) from None
        self.recurrent, self.mixed = nn.Parameter(recurrent), nn.Parameter(mixed)
        self.width = len(recurrent)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        steps = ids.shape[1] if torch.onnx.is_in_onnx_export() else int(mask.sum(1).max())
        ids = ids.long()  # ONNX indexes by nothing narrower
        hidden = cell = total = torch.zeros_like(self.factors[ids[:, 0]])
        for step in range(steps):
            factor = self.factors[ids[:, step]] * (hidden @ self.recurrent)
            gates = self.gates[ids[:, step]] + factor @ self.mixed
            enter, keep, show, new = gates.split(self.width, dim=1)
            cell = keep.sigmoid() * cell + enter.sigmoid() * new.tanh()
            hidden = show.sigmoid() * cell.tanh()
            total = total + cell * mask[:, step, None]
        return total / mask.sum(1, keepdim=True)


def byte_tokenizer(length: int) -> Tokenizer:
    """Ids are bytes, framed as the model's reviews were: a new line and a space, then a space."""
    letters = sorted(pre_tokenizers.ByteLevel.alphabet())
    # Printable bytes stand for themselves. The others take the letters past 255, in order.
    plain = {letter: ord(letter) for letter in letters if ord(letter) < 256}
    others = sorted(set(range(256)) - set(plain.values()))
    tokenizer = Tokenizer(
        models.BPE(plain | dict(zip(letters[len(plain) :], others, strict=True)), [])
    )
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False, use_regex=False)
    tokenizer.post_processor = processors.TemplateProcessing(
        "line space $A space", special_tokens=[("line", ord("\n")), ("space", ord(" "))]
    )
    tokenizer.enable_padding(length=length)
    return tokenizer
