"""Reads a fused graph back into torch, so that an exported model can be trained further."""

from typing import Any

import onnx
import torch
from onnx import numpy_helper
from torch import Tensor

from dialact.training.dropout import reuse_masks
from dialact.training.joint.model import JointModel, PaperModel

# The graph's name for each part of a layer, and transformers' name.
_MATRICES = {
    "query": "attention.self.query",
    "key": "attention.self.key",
    "value": "attention.self.value",
    "merge": "attention.output.dense",
    "up": "intermediate.dense",
    "down": "output.dense",
}
_NORMS = {"merge": "attention.output.LayerNorm", "down": "output.LayerNorm"}


def unfuse(graph: bytes, on_cpu: bool) -> JointModel | None:
    """The model that `fused_graph` wrote, its weights as rounded. None for other graphs."""
    import transformers

    proto = onnx.load_from_string(graph).graph
    if proto.name != "dialact":
        return None
    stored = {c.name: torch.tensor(numpy_helper.to_array(c)) for c in proto.initializer}
    attributes = {a.name: a for node in proto.node for a in node.attribute}

    def matrix(name: str) -> Tensor:
        values = stored[f"{name}.weight"] * stored.get(f"{name}.scale", 1.0)
        values = values * stored.get(f"{name}.smoothing", torch.ones(1))[:, None]
        if f"{name}.rows" in stored:
            values[stored[f"{name}.rows"]] = stored[f"{name}.exact"]
        return values

    words, positions = matrix("words"), stored["positions"]
    layers = sum(name.endswith(".up.bias") for name in stored)
    sizes: dict[str, Any] = {
        "vocab_size": len(words),
        "hidden_size": words.shape[1],
        "num_hidden_layers": layers,
        "num_attention_heads": attributes["num_heads"].i,
        "intermediate_size": len(stored["layer0.up.bias"]),
        "max_position_embeddings": len(positions),
        "type_vocab_size": 1,
        "layer_norm_eps": attributes["epsilon"].f,
        "attention_probs_dropout_prob": 0.0,
        "pad_token_id": None,
        "attn_implementation": "eager" if on_cpu else None,
    }
    bert: Any = transformers.BertModel
    encoder = bert(transformers.BertConfig(**sizes), add_pooling_layer=False)
    state = {
        "embeddings.word_embeddings.weight": words,
        "embeddings.position_embeddings.weight": positions,
        "embeddings.token_type_embeddings.weight": torch.zeros_like(positions[:1]),
    }
    norms = {"embeddings": "embeddings.LayerNorm"}
    for number in range(layers):
        ours, theirs = f"layer{number}", f"encoder.layer.{number}"
        norms |= {f"{ours}.{part}": f"{theirs}.{name}" for part, name in _NORMS.items()}
        for part, name in _MATRICES.items():
            state[f"{theirs}.{name}.weight"] = matrix(f"{ours}.{part}").T
            state[f"{theirs}.{name}.bias"] = stored[f"{ours}.{part}.bias"]
    for ours, theirs in norms.items():
        state |= {f"{theirs}.{key}": stored[f"{ours}.norm.{key}"] for key in ("weight", "bias")}
    encoder.load_state_dict(state)
    if on_cpu:
        reuse_masks(encoder)

    head = stored["head.weight"].T
    model = (PaperModel if head.shape[1] == words.shape[1] else JointModel)(encoder, len(head))
    model.head.load_state_dict({"weight": head, "bias": stored["head.bias"]})
    parts = torch.linalg.pinv(model.feature_parts.double(), rtol=1e-6)
    model.features.data = (parts @ stored["features.weight"].double()).float()
    return model
