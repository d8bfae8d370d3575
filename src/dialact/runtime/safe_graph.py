"""A TensorFlow saved model is a program. This makes a copy that can only compute."""

import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from dialact.core.errors import DialactError

MARKER = "saved_model.pb"

# Every saved model has these, to save itself again. The copy does nothing in their place.
_DISARMED = ("Save", "SaveV2", "SaveSlices", "MergeV2Checkpoints", "Print", "PrintV2")
# The operators with a state that keep it in memory, or only read the model's own files.
_HARMLESS = re.compile(
    r"Assert|If|While|Case|StatefulPartitionedCall|Restore(?:V2|Slice)?|Variable(?:V2)?|Var\w+Op"
    r"|(?:Read|Assign|AssignAdd|AssignSub)VariableOp|DisableCopyOnRead|Resource(?:Gather|Scatter)\w*"
    r"|(?:Anonymous)?(?:Mutable)?(?:Dense)?HashTable\w*|LookupTable\w+|InitializeTable(?:FromTextFile)?"
    r"(?:V2)?|TensorArray\w*|Stack(?:Push|Pop)?(?:V2)?|Random(?:Uniform|StandardNormal)\w*"
    r"|TruncatedNormal|(?:TFText>)?Sentencepiece\w+"
)
# These reach outside the graph, although TensorFlow gives them no state.
_OUTSIDE = re.compile(r"PyFunc|File(?!name)|Debug|Dataset|Reader|ImmutableConst|Abort|Rpc|Remote")


@contextmanager
def safe_copy(folder: Path) -> Iterator[Path]:
    model = import_module("tensorflow.core.protobuf.saved_model_pb2").SavedModel()
    model.ParseFromString((folder / MARKER).read_bytes())
    for graph in (meta.graph_def for meta in model.meta_graphs):
        functions = {own.signature.name: own.node_def for own in graph.library.function}
        for node in chain(graph.node, *functions.values()):
            if node.op in _DISARMED:
                _disarm(node)
            elif not _only_computes(node.op, node.op in functions):
                raise DialactError(
                    f"{folder}: its graph has the operator {node.op:.60}, which can run code or "
                    "reach files, so dialact does not open it. Use the publisher's own model."
                )
    with TemporaryDirectory() as scratch:
        copy = Path(scratch, "model")
        shutil.copytree(folder, copy, ignore=shutil.ignore_patterns("saved_model.pb*"))
        copy.chmod(0o700)
        (copy / MARKER).write_bytes(model.SerializeToString())
        yield copy


def _only_computes(name: str, is_function: bool) -> bool:
    registry: Any = import_module("tensorflow.python.framework.op_def_registry")
    if (operator := registry.get(name)) is None:
        if is_function:  # its own operators are checked too
            return True
        raise ValueError(f"it has the unknown operator {name}")
    return bool(_HARMLESS.fullmatch(name)) or not (operator.is_stateful or _OUTSIDE.search(name))


def _disarm(node: Any) -> None:
    """`Print` hands on its first input. The others give nothing."""
    kept = {"T"} if node.op == "Print" else set()
    node.input[:] = [*node.input[: len(kept)], *(own for own in node.input if own[0] == "^")]
    for name in set(node.attr) - kept:
        del node.attr[name]
    node.op = "Identity" if kept else "NoOp"
