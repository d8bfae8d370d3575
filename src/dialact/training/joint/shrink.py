"""Makes a BERT or RoBERTa smaller and faster, for training to mend."""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from dialact.core.errors import DialactError
from dialact.training.export import Sample
from dialact.training.joint.fused import can_fuse
from dialact.training.joint.model import JointModel


@torch.no_grad()
def shrink(model: JointModel, layers: int, units: int, samples: Sequence[Sample]) -> None:
    """Keep this many evenly spaced layers, and in each the most useful feed-forward units.

    0 keeps all.
    """
    if not can_fuse(model):
        raise DialactError("keep_layers and keep_units need a BERT or RoBERTa encoder")
    encoder: Any = model.encoder
    config, stack = encoder.config, encoder.encoder
    if layers > config.num_hidden_layers or units > config.intermediate_size:
        raise DialactError(
            f"the base has {config.num_hidden_layers} layers of {config.intermediate_size} "
            "feed-forward units, so keep_layers and keep_units can be no more than that"
        )
    if units:
        for layer, seen in zip(stack.layer, _activations(model, samples), strict=True):
            _narrow(layer.intermediate.dense, layer.output.dense, seen, units)
        config.intermediate_size = units
    if layers:
        kept = np.linspace(0, len(stack.layer) - 1, layers).round().astype(int)
        stack.layer = nn.ModuleList(stack.layer[number] for number in kept.tolist())
        config.num_hidden_layers = layers


def _activations(model: JointModel, samples: Sequence[Sample]) -> list[Tensor]:
    """For each layer, [tokens, units]."""
    encoder: Any = model.encoder
    seen: dict[nn.Module, list[Tensor]] = {each.output.dense: [] for each in encoder.encoder.layer}

    def record(part: nn.Module, inputs: tuple[Tensor]) -> None:
        seen[part].append(inputs[0].flatten(0, 1))

    with ExitStack() as hooks:
        for part in seen:
            hooks.enter_context(part.register_forward_pre_hook(record))
        for sample in samples:
            model.eval()(*map(torch.from_numpy, sample.values()))
    return [torch.cat(parts) for parts in seen.values()]


def _narrow(up: nn.Linear, down: nn.Linear, seen: Tensor, units: int) -> None:
    """A unit is as useful as it varies the output. The others' mean goes into the bias."""
    order = (seen.std(dim=0) * down.weight.norm(dim=0)).argsort(descending=True, stable=True)
    kept, dropped = order[:units], order[units:]
    down.bias.data += down.weight[:, dropped] @ seen.mean(dim=0)[dropped]
    up.weight.data, up.bias.data = up.weight[kept], up.bias[kept]
    down.weight.data = down.weight[:, kept].contiguous()
    up.out_features = down.in_features = units
