"""Writes any other encoder as ONNX, through torch's exporter."""

import logging
import tempfile
import warnings
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic

from dialact.core.errors import DialactError
from dialact.training.model import JointModel


def traced_graph(model: JointModel, window: int) -> onnx.ModelProto:
    inputs = tuple(torch.ones((2, window // 2), dtype=torch.int32) for _ in range(2))
    shape = {0: torch.export.Dim.DYNAMIC, 1: torch.export.Dim.DYNAMIC}
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            program = torch.onnx.export(
                model,
                inputs,
                input_names=["ids", "features"],
                dynamic_shapes=(shape, shape),
                dynamo=True,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        raise DialactError(
            f"torch cannot export a {model.encoder.config.model_type} model to ONNX "
            f"({type(error.__cause__ or error).__name__}). Choose another base."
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
