"""Trains BERT's layers with 8-bit matrix products, which an x86 CPU does faster than float ones.

Weights, sums and the optimiser stay in float32. Rounding costs as much as it saves unless it
is fused with its neighbours, so each layer is compiled.
"""

import os
import shutil
from functools import cache
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from dialact.core.errors import DialactError
from dialact.training.devices import bfloat16_pays
from dialact.training.dropout import ReusedDropout
from dialact.training.joint.fused import LARGEST_WEIGHT, can_fuse
from dialact.training.joint.model import JointModel
from dialact.training.joint.packing import Packed
from dialact.training.pretrained import first_position

_VNNI = bool(getattr(torch.cpu, "_is_vnni_supported", bool)())


def check_int8(model: JointModel, device: torch.device) -> None:
    needs = {
        "a BERT or RoBERTa encoder": can_fuse(model),
        "training on a CPU": device.type == "cpu",
        "an x86 CPU with AVX2": torch.backends.cpu.get_cpu_capability().startswith("AVX"),
        "a C++ compiler, which CXX may name": shutil.which(os.environ.get("CXX", "c++")),
    }
    if missing := next((need for need, met in needs.items() if not met), None):
        raise DialactError(f"matmul_precision = int8 needs {missing}. Or else set it to float.")


def _rounded(matrix: Tensor, dim: int = 1, largest: int = 127) -> tuple[Tensor, Tensor]:
    """The matrix as int8, and the scale of each of its slices along `dim`."""
    scales = matrix.abs().amax(dim, keepdim=True).clamp_min(1e-20) / largest
    return (matrix * scales.reciprocal()).round().to(torch.int8), scales


class _VnniProduct(torch.autograd.Function):
    """`inputs @ weights.T`. Scales cannot vary along a summed axis, so gradients absorb them."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, weights: Tensor) -> Tensor:
        (rows, row_scales), (units, unit_scales) = _rounded(inputs), _rounded(weights)
        context.save_for_backward(rows, row_scales, units, unit_scales)
        return torch._int_mm(rows, units.T) * row_scales * unit_scales.T

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor]:
        rows, row_scales, units, unit_scales = context.saved_tensors
        by_row, scales = _rounded(gradients[0] * unit_scales.T)
        of_inputs = torch._int_mm(by_row, units) * scales
        by_unit, scales = _rounded(gradients[0] * row_scales, 0)
        return of_inputs, torch._int_mm(by_unit.T, rows) * scales.T


@torch.library.custom_op("dialact::whole_product", mutates_args=())
def _whole_product(unsigned: Tensor, signed: Tensor) -> Tensor:
    """`(unsigned - 128) @ signed.T`. Without VNNI, `torch._int_mm` is far slower than float."""
    onednn, units = torch.ops.onednn, len(signed)
    packed = onednn.qlinear_prepack(signed.contiguous(), list(unsigned.shape))
    left = unsigned.contiguous(), 1.0, 128
    right = packed, torch.ones(units), torch.zeros(units, dtype=torch.long)
    unscaled = 1.0, 0, torch.float32
    result: Tensor = onednn.qlinear_pointwise(*left, *right, None, *unscaled, "none", [], "")
    return result


@_whole_product.register_fake
def _(unsigned: Tensor, signed: Tensor) -> Tensor:
    return unsigned.new_empty((unsigned.shape[0], signed.shape[0]), dtype=torch.float32)


def _times(left: Tensor, right: Tensor) -> Tensor:
    """`left @ right.T`, with each row of both rounded on a scale of its own."""
    (rows, row_scales), (units, unit_scales) = _rounded(left), _rounded(right, 1, LARGEST_WEIGHT)
    unsigned = (rows.float() + 128).to(torch.uint8)
    product: Tensor = _whole_product(unsigned.contiguous(), units.contiguous())
    return product * row_scales * unit_scales.T


class _Avx2Product(torch.autograd.Function):
    """`inputs @ weights.T`. It packs a matrix for each product, which with VNNI does not pay."""

    @staticmethod
    def forward(context: Any, inputs: Tensor, weights: Tensor) -> Tensor:
        context.save_for_backward(inputs, weights)
        return _times(inputs, weights)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor]:
        inputs, weights = context.saved_tensors
        return _times(gradients[0], weights.T), _times(gradients[0].T, inputs.T)


def _linear(layer: nn.Linear, states: Tensor) -> Tensor:
    product: Any = (_VnniProduct if _VNNI else _Avx2Product).apply
    result: Tensor = product(states, layer.weight) + layer.bias
    return result


def _layer(
    layer: Any, states: Tensor, padding: Tensor, first: Tensor, second: Tensor, kind: torch.dtype
) -> Tensor:
    """`states` and the two dropout masks are [windows * tokens, width]. Attention is in `kind`.

    `padding` is [windows, tokens or 1, tokens], and is added to the attention odds.
    """
    heads, merge = layer.attention.self, layer.attention.output
    query, key, value = (
        _linear(part, states).to(kind).view(*padding.shape[::2], -1, heads.attention_head_size)
        for part in (heads.query, heads.key, heads.value)
    )
    odds = (query.transpose(1, 2) @ key.permute(0, 2, 3, 1)).float() * query.shape[-1] ** -0.5
    shares = (odds + padding[:, None]).softmax(-1).to(kind)
    attended = (shares @ value.transpose(1, 2)).float().transpose(1, 2).reshape(states.shape)
    states = merge.LayerNorm(states + first * _linear(merge.dense, attended))
    wide = functional.gelu(_linear(layer.intermediate.dense, states))
    result: Tensor = layer.output.LayerNorm(states + second * _linear(layer.output.dense, wide))
    return result


@cache
def _compiled() -> Any:
    return torch.compile(_layer, dynamic=False, fullgraph=True)


def _mask(dropout: nn.Module, shape: torch.Size) -> Tensor:
    return dropout.mask(shape) if isinstance(dropout, ReusedDropout) else torch.ones(shape)


def int8_states(encoder: Any, embedded: Tensor, mask: Tensor | Packed | None) -> list[Tensor]:
    """What each of the encoder's layers gives in training, but for rounding."""
    if isinstance(mask, Packed):
        padding, positions = mask.attention, mask.positions + first_position(encoder)
    else:
        present = torch.ones(embedded.shape[:2]) if mask is None else mask
        padding, positions = (present[:, None] - 1) * 1e4, None
    kind = torch.bfloat16 if bfloat16_pays("cpu") else torch.float32
    states = encoder.embeddings(inputs_embeds=embedded, position_ids=positions).flatten(0, 1)
    results = []
    for layer in encoder.encoder.layer:
        masks = (_mask(p.dropout, states.shape) for p in (layer.attention.output, layer.output))
        states = _compiled()(layer, states, padding, *masks, kind)
        results.append(states.view(embedded.shape))
    return results
