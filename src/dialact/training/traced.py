"""Writes any model that has no fused form as ONNX, through torch's exporters."""

import io
import logging
import tempfile
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import onnx
import torch
from numpy.typing import NDArray
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import nn

from dialact.core.errors import DialactError


def exported(model: nn.Module, sample: Mapping[str, NDArray[Any]]) -> onnx.ModelProto:
    """A transformer, for batches of any size and length."""
    shape = {0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC}
    inputs = tuple(torch.tensor(array) for array in sample.values())
    shapes = torch.export.ShapesCollection()
    for tensor in inputs:
        shapes[tensor] = shape
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                model,
                inputs,
                input_names=list(sample),
                dynamic_shapes=shapes.dynamic_shapes(model, inputs),
                dynamo=True,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        raise DialactError(
            "torch cannot export this base to ONNX "
            f"({type(error.__cause__ or error).__name__}). Choose another."
        ) from None
    assert program is not None
    graph: onnx.ModelProto = program.model_proto
    for node in graph.graph.node:
        del node.metadata_props[:]  # stack traces, which name the trainer's own folders
    return graph


def traced(
    model: nn.Module,
    sample: Mapping[str, NDArray[Any]],
    axes: int,
    outputs: Sequence[str] = ("scores",),
) -> onnx.ModelProto:
    """A model without branches, whose inputs may vary along their first `axes`.

    This is torch's older exporter. The newer one unrolls a recurrent layer to study it, which
    takes ten seconds for every thirty tokens.
    """
    written: Any = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            model,
            tuple(torch.tensor(array) for array in sample.values()),
            written,
            input_names=list(sample),
            output_names=list(outputs),
            dynamic_axes={name: list(range(axes)) for name in (*sample, *outputs)},
            opset_version=17,
            dynamo=False,
        )
    return onnx.load_from_string(written.getvalue())


def quantised(graph: onnx.ModelProto) -> onnx.ModelProto:
    """Int8 weights; `reduce_range` keeps them right on processors without VNNI."""
    del graph.graph.value_info[:]  # the quantiser transposes weights under their recorded shapes
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.onnx"
        logging.disable(logging.WARNING)
        try:
            quantize_dynamic(
                graph, path, ["MatMul"], per_channel=True, reduce_range=True,
                weight_type=QuantType.QInt8,
            )  # fmt: skip
        finally:
            logging.disable(logging.NOTSET)
        return onnx.load(path)
