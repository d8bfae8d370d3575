"""Writes any model that has no fused form as ONNX, through torch's exporter."""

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


def exported(
    model: nn.Module,
    sample: Mapping[str, NDArray[Any]],
    varying: Sequence[int],
    outputs: Sequence[str] = ("scores",),
) -> onnx.ModelProto:
    """A graph whose inputs may have any size along the axes in `varying`.

    The exporter takes a size of one as fixed, so the sample must be larger along those.
    """
    inputs = tuple(torch.tensor(array) for array in sample.values())
    shapes = torch.export.ShapesCollection()
    for tensor in inputs:
        shapes[tensor] = dict.fromkeys(varying, torch.export.Dim.DYNAMIC)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                model,
                inputs,
                input_names=list(sample),
                output_names=list(outputs),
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
