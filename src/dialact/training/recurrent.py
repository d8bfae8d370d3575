"""Runs torch's recurrent layers so that each is exported as one ONNX operator.

Left to itself, torch's exporter unrolls such a layer, which takes ten seconds for thirty tokens.
"""

import torch
from torch import Tensor, nn

# For each of ONNX's gates in turn, where torch keeps it.
_GATES = {"LSTM": (0, 3, 1, 2), "GRU": (1, 0, 2)}


def recur(cells: nn.LSTM | nn.GRU, inputs: Tensor) -> Tensor:
    """The last layer's states, [rows, tokens, width], for `inputs` in the same order."""
    if not torch.onnx.is_in_onnx_export():
        states: Tensor = cells(inputs)[0]
        return states
    states = inputs.transpose(0, 1)  # ONNX Runtime wants the tokens first
    for layer in range(cells.num_layers):
        states = _operator(cells, layer, states).transpose(1, 2).flatten(2)
    return states.transpose(0, 1)


def _operator(cells: nn.LSTM | nn.GRU, layer: int, inputs: Tensor) -> Tensor:
    """One layer's states, [tokens, directions, rows, units]."""
    directions, units = ("", "_reverse")[: 1 + cells.bidirectional], cells.hidden_size
    order = [gate * units + unit for gate in _GATES[cells.mode] for unit in range(units)]

    def weights(name: str) -> Tensor:
        return torch.stack([getattr(cells, f"{name}_l{layer}{end}") for end in directions])[
            :, order
        ]

    biases = torch.cat([weights("bias_ih"), weights("bias_hh")], dim=1)
    return torch.onnx.ops.symbolic(
        cells.mode,
        (inputs, weights("weight_ih"), weights("weight_hh"), biases),
        {"hidden_size": units, "direction": "bidirectional" if cells.bidirectional else "forward"}
        | ({"linear_before_reset": 1} if cells.mode == "GRU" else {}),
        dtype=inputs.dtype,
        shape=(inputs.shape[0], len(directions), inputs.shape[1], units),
    )
