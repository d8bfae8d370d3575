"""Turns a trained model into a graph, and refuses unless the graph agrees with torch."""

import numpy as np
import torch

from dialact.core.errors import DialactError
from dialact.runtime.session import Session
from dialact.text.tokens import Floats, Ints
from dialact.training.fused import can_fuse, fused_graph
from dialact.training.model import JointModel

# The largest root mean square difference from torch, as a share of that of torch's scores.
_FLOAT_TOLERANCE, _INT8_TOLERANCE = 1e-3, 0.1


def export_graph(
    model: JointModel, window: int, samples: list[tuple[Ints, Ints]], quantise: bool
) -> bytes:
    """The serialised graph, checked on `samples`, which are batches of ids and features."""
    model = model.cpu().eval()
    with torch.no_grad():
        wanted = [model(*map(torch.from_numpy, sample)).numpy() for sample in samples]

    def checked(graph: bytes, tolerance: float, remedy: str) -> bytes:
        session = Session(graph)
        error = _relative_error([session(*sample) for sample in samples], wanted)
        if not error <= tolerance:
            raise DialactError(
                f"the exported model's scores differ from torch's by {error:.2%}, "
                f"so it was not saved. {remedy}"
            )
        return graph

    if can_fuse(model):
        exact: bytes = fused_graph(model, window).SerializeToString()
        small = fused_graph(model, window, samples) if quantise else None
    else:
        from dialact.training.traced import quantised, traced_graph

        traced = traced_graph(model, window)
        exact = traced.SerializeToString()
        small = quantised(traced) if quantise else None
    checked(exact, _FLOAT_TOLERANCE, "Choose another base, or a lower learning rate.")
    if small is None:
        return exact
    remedy = "Run the command again with `quantise = false` in a recipe; it will not train again."
    return checked(small.SerializeToString(), _INT8_TOLERANCE, remedy)


def _relative_error(found: list[Floats], wanted: list[Floats]) -> float:
    ours, torchs = (np.concatenate([part.ravel() for part in parts]) for parts in (found, wanted))
    return float(np.linalg.norm(ours - torchs) / np.linalg.norm(torchs))
