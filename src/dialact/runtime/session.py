"""A model's graph on ONNX Runtime."""

from typing import Any

import onnxruntime
from numpy.typing import NDArray

from dialact.text.tokens import Floats


class Session:
    """Runs each batch on the calling thread alone.

    Threads get whole batches instead of parts of each operation. They then never wait for one
    another, and their number cannot change a result.
    """

    def __init__(self, graph: bytes, profile: str | None = None) -> None:
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        options.log_severity_level = 4  # errors arrive as exceptions
        # Further fusions would pick a layer norm that is several times slower.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        options.enable_mem_pattern = False  # it would keep a plan for every length of window
        if profile:
            options.enable_profiling, options.profile_file_prefix = True, profile
        self.inner = onnxruntime.InferenceSession(graph, options, ["CPUExecutionProvider"])
        self._inputs = [given.name for given in self.inner.get_inputs()]

    def __call__(self, **inputs: NDArray[Any]) -> Floats:
        return self.outputs(**inputs)[0]

    def outputs(self, **inputs: NDArray[Any]) -> list[Floats]:
        """Exporters drop the inputs that a model does not use, so not all may be wanted."""
        return list(self.inner.run(None, {name: inputs[name] for name in self._inputs}))
