"""What share of one core's int8 matrix-multiply rate tagging reaches. Run it when idle."""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

import dialact
from benchmarks.shared.timing import timed
from benchmarks.shared.workload import add_inputs, count_words, workload
from dialact.bundle.bundled import bundled_folder
from dialact.bundle.manifest import GRAPH
from dialact.runtime.session import Session
from dialact.text.tokens import Floats, Ints

SIZES = (256, 512, 1024, 2048)


def bare_rate(size: int) -> float:
    """Operations a second in ONNX Runtime's product of two square matrices, at its best."""
    chance = np.random.default_rng(0)
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["left", "right"], ["product"])],
        "product",
        [helper.make_tensor_value_info("left", TensorProto.UINT8, [size, size])],
        [helper.make_tensor_value_info("product", TensorProto.INT32, [size, size])],
        [numpy_helper.from_array(chance.integers(-63, 64, (size, size), np.int8), "right")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    session = Session(model.SerializeToString())
    left = chance.integers(0, 256, (size, size), np.uint8)
    return 2 * size**3 / timed(lambda: session(left=left), 20).seconds


def run(inputs: list[Path]) -> None:
    graph = onnx.load(bundled_folder("swda") / GRAPH).graph
    used = {node.input[1] for node in graph.node if node.op_type == "DynamicQuantizeMatMul"}
    weights = sum(np.prod(matrix.dims) for matrix in graph.initializer if matrix.name in used)
    predictor, tokens = dialact.load("swda")._predictors["swda"], []

    def network(ids: Ints, features: Ints) -> Floats:
        tokens.append(ids.size)
        return predictor.network(ids, features)

    calls = workload(inputs)[:30]
    taken = timed(lambda: list(map(replace(predictor, network=network), calls)))
    ours = 2 * weights * sum(tokens) / taken.seconds
    best = max(map(bare_rate, SIZES))
    print(f"Bare int8 products: {best / 1e9:.0f} billion operations a second.")
    print(f"Tagging, its int8 products over all its time: {ours / 1e9:.0f}, or {ours / best:.0%}.")
    print(f"The network reads {sum(tokens) / count_words(calls):.2f} tokens a word.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add_inputs(parser)
    run(parser.parse_args().inputs)
