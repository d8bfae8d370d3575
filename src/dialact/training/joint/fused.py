"""Writes a BERT or RoBERTa model as an ONNX graph of ONNX Runtime's fused operators.

Building the graph, instead of tracing it and matching patterns in the trace, keeps it fused
whatever versions of torch and transformers are installed.
"""

from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import numpy as np
import onnx
import torch
from onnx import TensorProto, helper, numpy_helper
from torch import Tensor, nn

from dialact.text.tokens import Ints
from dialact.training.joint.model import JointModel, matched_of
from dialact.training.pretrained import first_position

_FUSED = "com.microsoft"
# Without VNNI, x86 adds pairs of 8-bit products in 16 bits. Seven-bit weights can't overflow that.
LARGEST_WEIGHT = 63
_EXACT_ROWS = 4
_HUDDLED = 0.07  # a mean squared distance from the nearest step; evenly spread weights have 1/12


def can_fuse(model: JointModel) -> bool:
    if model.own_encoder:
        return False
    config = model.encoder.config
    return (
        config.model_type in ("bert", "roberta", "xlm-roberta")
        and config.hidden_act == "gelu"
        and getattr(config, "position_embedding_type", "absolute") == "absolute"
        and not getattr(config, "is_decoder", False)
    )


@torch.no_grad()
def fused_graph(
    model: JointModel, window: int, calibration: Sequence[tuple[Ints, Ints]] = ()
) -> onnx.ModelProto:
    """The graph in float32, or in int8 if there are `calibration` batches."""
    graph = _Graph(_peaks(model, calibration))
    encoder: Any = model.encoder
    states = _embeddings(graph, model, window)
    for number, layer in enumerate(encoder.encoder.layer):
        states = _layer(graph, f"layer{number}", layer, states)

    if model.looks_ahead:
        first = graph.op("Slice", states, [0], [1], [1])
        rest = graph.op("Slice", states, [1], [window], [1])
        states = graph.op("Concat", states, graph.op("Concat", rest, first, axis=1), axis=2)
    scores = graph.op("MatMul", states, graph.constant("head.weight", model.head.weight.T))
    scores = graph.op("Add", scores, graph.constant("head.bias", model.head.bias))
    return graph.finish(scores, model.head.out_features)


def giving_states(graph: bytes) -> tuple[bytes, int] | None:
    """A fused graph that also gives its matched states, and their width. None for other graphs."""
    model = onnx.load_from_string(graph)
    if model.graph.name != "dialact":
        return None
    norms = (node for node in model.graph.node if node.op_type == "LayerNormalization")
    ends = [node for node in norms if node.input[1].endswith(".down.norm.weight")]
    model.graph.output.extend(
        helper.make_tensor_value_info(ends[at].output[0], TensorProto.FLOAT, None)
        for at in matched_of(len(ends))
    )
    [width] = next(own.dims for own in model.graph.initializer if own.name == ends[0].input[1])
    return model.SerializeToString(), width


def _peaks(model: JointModel, batches: Sequence[tuple[Ints, Ints]]) -> dict[nn.Module, Tensor]:
    """The largest input on each channel of each feed-forward matrix."""
    peaks: dict[nn.Module, Tensor] = {}

    def record(layer: nn.Module, inputs: tuple[Tensor]) -> None:
        peak = inputs[0].abs().amax(dim=(0, 1))
        peaks[layer] = peak.maximum(peaks.get(layer, peak))

    encoder: Any = model.encoder
    with ExitStack() as hooks:
        for layer in encoder.encoder.layer:
            for part in (layer.intermediate, layer.output):
                hooks.enter_context(part.dense.register_forward_pre_hook(record))
        for batch in batches:
            model(*map(torch.from_numpy, batch))
    return peaks


def _round(steps: Tensor, largest: int) -> Tensor:
    """To the nearest step, or by chance if the weights huddle around the steps.

    They do after a short training from int8 weights, which the nearest step would simply undo.
    """
    whole = steps.round()
    if (steps - whole).square().mean() < _HUDDLED:
        chance = torch.rand(steps.shape, generator=torch.Generator().manual_seed(0))
        whole = (steps + chance).floor().clamp(-largest, largest)
    return whole.to(torch.int8)


class _Graph:
    def __init__(self, peaks: dict[nn.Module, Tensor]) -> None:
        self.peaks = peaks
        self.quantise = bool(peaks)
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, name: str, values: Tensor) -> str:
        array = np.ascontiguousarray(values.detach().numpy())
        self.constants.append(numpy_helper.from_array(array, name))
        return name

    def op(self, kind: str, *inputs: str | list[int], **attributes: Any) -> str:
        output = f"{kind}{len(self.nodes)}"
        names = [
            given if isinstance(given, str) else self.constant(f"{output}.{i}", torch.tensor(given))
            for i, given in enumerate(inputs)
        ]
        self.nodes.append(helper.make_node(kind, names, [output], output, **attributes))
        return output

    def rounded(self, name: str, matrix: Tensor, largest: int, dim: int) -> tuple[str, str]:
        """A matrix as int8, and the scale of each of its slices along `dim`."""
        scales = matrix.abs().amax(dim, keepdim=True).clamp_min(1e-12) / largest
        values = self.constant(f"{name}.weight", _round(matrix / scales, largest))
        return values, self.constant(f"{name}.scale", scales.squeeze(0) if dim == 0 else scales)

    def linear(self, name: str, states: str, layer: nn.Linear) -> str:
        weight, bias = layer.weight.T, self.constant(f"{name}.bias", layer.bias)
        if not self.quantise:
            product = self.op("MatMul", states, self.constant(f"{name}.weight", weight))
            return self.op("Add", product, bias)
        exact = None
        if name.endswith(".down"):
            # A weight here may be a hundred times the rest of its column, which would round to 0.
            rows = weight.abs().amax(dim=1).topk(min(_EXACT_ROWS, len(weight))).indices
            inputs = self.op("Gather", states, self.constant(f"{name}.rows", rows), axis=2)
            exact = self.op("MatMul", inputs, self.constant(f"{name}.exact", weight[rows]))
            weight = weight.index_fill(0, rows, 0)
        if layer in self.peaks:
            # A few channels are twenty times the rest, and would use up the activations' eight
            # bits. Move half of that spread into the weights (SmoothQuant, Xiao et al. 2023).
            peaks = self.peaks[layer]
            spread = (peaks / peaks.median().clamp_min(1e-6)).clamp_min(1).sqrt()
            states = self.op("Mul", states, self.constant(f"{name}.smoothing", 1 / spread))
            weight = weight * spread[:, None]
        rounded = self.rounded(name, weight, LARGEST_WEIGHT, dim=0)
        product = self.op("DynamicQuantizeMatMul", states, *rounded, "", bias, domain=_FUSED)
        return self.op("Add", product, exact) if exact else product

    def add_and_norm(self, name: str, states: str, skip: str, norm: nn.LayerNorm) -> str:
        """Two operators, since the fused SkipLayerNormalization takes six times as long."""
        gain, shift = (self.constant(f"{name}.norm.{k}", v) for k, v in norm.named_parameters())
        summed = self.op("Add", states, skip)
        return self.op("LayerNormalization", summed, gain, shift, epsilon=norm.eps)

    def finish(self, scores: str, columns: int) -> onnx.ModelProto:
        shape = ["windows", "tokens"]
        graph = helper.make_graph(
            self.nodes,
            "dialact",
            [
                helper.make_tensor_value_info(n, TensorProto.INT32, shape)
                for n in ("ids", "features")
            ],
            [helper.make_tensor_value_info(scores, TensorProto.FLOAT, [*shape, columns])],
            self.constants,
        )
        versions = [helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)]
        return helper.make_model(graph, opset_imports=versions, ir_version=8)


def _embeddings(graph: _Graph, model: JointModel, window: int) -> str:
    embeddings: Any = model.encoder.embeddings
    table = embeddings.word_embeddings.weight
    if graph.quantise:
        values, scales = graph.rounded("words", table, 127, dim=1)
        words = graph.op("Cast", graph.op("Gather", values, "ids"), to=TensorProto.FLOAT)
        words = graph.op("Mul", words, graph.op("Gather", scales, "ids"))
    else:
        words = graph.op("Gather", graph.constant("words.weight", table), "ids")
    features = graph.op(
        "Gather", graph.constant("features.weight", model.feature_table()), "features"
    )
    offset = first_position(model.encoder)
    positions = embeddings.position_embeddings.weight[offset : offset + window]
    table = graph.constant("positions", positions + embeddings.token_type_embeddings.weight[0])
    used = graph.op("Slice", table, [0], graph.op("Shape", "ids", start=1))
    placed = graph.op("Add", features, used)
    return graph.add_and_norm("embeddings", words, placed, embeddings.LayerNorm)


def _layer(graph: _Graph, name: str, layer: Any, states: str) -> str:
    heads, merge = layer.attention.self, layer.attention.output
    parts = (
        graph.linear(f"{name}.{part}", states, getattr(heads, part))
        for part in ("query", "key", "value")
    )
    attended = graph.op(
        "MultiHeadAttention", *parts, num_heads=heads.num_attention_heads, domain=_FUSED
    )
    merged = graph.linear(f"{name}.merge", attended, merge.dense)
    states = graph.add_and_norm(f"{name}.merge", merged, states, merge.LayerNorm)
    wide = graph.linear(f"{name}.up", states, layer.intermediate.dense)
    wide = graph.op("Gelu", wide, domain=_FUSED)
    narrow = graph.linear(f"{name}.down", wide, layer.output.dense)
    return graph.add_and_norm(f"{name}.down", narrow, states, layer.output.LayerNorm)
