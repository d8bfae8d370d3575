"""Turns a trained model into a graph, and refuses unless the graph agrees with torch."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from torch import nn

from dialact.core.errors import DialactError
from dialact.runtime.session import Session
from dialact.text.tokens import Floats
from dialact.training.joint.fused import can_fuse, fused_graph
from dialact.training.joint.model import JointModel, WithMemory
from dialact.training.traced import exported, quantised

Sample = dict[str, NDArray[Any]]  # a batch of each of the graph's inputs
_ROWS, _TOKENS = 0, 1  # its axes

# The largest root mean square difference from torch, as a share of that of torch's scores.
_FLOAT_TOLERANCE, _INT8_TOLERANCE = 1e-3, 0.1


def export_joint_graph(
    model: JointModel | WithMemory, window: int, samples: Sequence[Sample], quantise: bool
) -> bytes:
    """The serialised graph, checked on `samples`."""
    model.cpu().eval()
    check = _checker(model, samples, _relative_error)
    ones = np.ones((2, window // 2), np.int32)
    if isinstance(model, WithMemory):
        memory = np.zeros((model.layers, window, model.width), np.float32)
        sample: Sample = {"ids": ones[:1], "features": ones[:1], "memory": memory}
        graph = exported(model, sample, [_TOKENS], ("scores", "next_memory"))
    elif can_fuse(model):
        calibration = [(sample["ids"], sample["features"]) for sample in samples]
        small = partial(fused_graph, model, window, calibration) if quantise else None
        return check(fused_graph(model, window), small)
    else:
        graph = exported(model, {"ids": ones, "features": ones}, [_ROWS, _TOKENS])
    return check(graph, partial(quantised, graph) if quantise else None)


def export_sentence_graph(
    model: nn.Module, samples: Sequence[Sample], transformer: bool, quantise: bool
) -> bytes:
    model = model.cpu().eval()
    check = _checker(model, samples, _error_of_most)
    graph = exported(model, samples[0], [_ROWS, _TOKENS] if transformer else [_ROWS])
    return check(graph, partial(quantised, graph) if quantise else None)


def _checker(
    model: nn.Module,
    samples: Sequence[Sample],
    measure: Callable[[list[Floats], list[Floats]], float],
) -> Callable[[onnx.ModelProto, Callable[[], onnx.ModelProto] | None], bytes]:
    with torch.no_grad():
        outputs = [model(*map(torch.from_numpy, sample.values())) for sample in samples]
    wanted = [(out[0] if isinstance(out, tuple) else out).numpy() for out in outputs]

    def checked(graph: onnx.ModelProto, tolerance: float, remedy: str) -> bytes:
        serialised: bytes = graph.SerializeToString()
        session = Session(serialised)
        if not (error := measure([session(**sample) for sample in samples], wanted)) <= tolerance:
            raise DialactError(
                f"the exported model's scores differ from torch's by {error:.2%}, "
                f"so it was not saved. {remedy}"
            )
        return serialised

    def check(exact: onnx.ModelProto, small: Callable[[], onnx.ModelProto] | None) -> bytes:
        graph = checked(exact, _FLOAT_TOLERANCE, "Choose another base, or a lower learning rate.")
        remedy = "Run the command again with --set quantise=false; it will not train again."
        return checked(small(), _INT8_TOLERANCE, remedy) if small else graph

    return check


def _relative_error(found: list[Floats], wanted: list[Floats]) -> float:
    ours, torchs = (np.concatenate([part.ravel() for part in parts]) for parts in (found, wanted))
    return float(np.linalg.norm(ours - torchs) / np.linalg.norm(torchs))


def _error_of_most(found: list[Floats], wanted: list[Floats]) -> float:
    """The error of 19 sentences in 20. At a near tie, k-max pooling may keep another token."""
    ours, torchs = np.concatenate(found), np.concatenate(wanted)
    errors = np.linalg.norm(ours - torchs, axis=1) / np.linalg.norm(torchs, axis=1).mean()
    return float(np.quantile(errors, 0.95))
