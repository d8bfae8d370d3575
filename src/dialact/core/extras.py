"""The optional installs, and the message when one is missing."""

from importlib.util import find_spec

from dialact.core.errors import DialactError

_MODULES = {
    "train": ("torch", "transformers", "safetensors", "onnx", "onnxscript"),
    "serve": ("fastapi", "uvicorn", "prometheus_client", "python_multipart"),
    "stats": ("matplotlib",),
    "study": ("pandas", "statsmodels", "baycomp", "matplotlib", "optuna"),
    "sentence-transformers": ("sentence_transformers",),
    "tensorflow": ("tensorflow",),
    "audio": ("av", "faster_whisper", "senko"),
    "ray": ("ray", "pyarrow", "pandas"),
}


def has_extra(extra: str) -> bool:
    return all(map(find_spec, _MODULES[extra]))


def require(extra: str, purpose: str) -> None:
    if missing := [name for name in _MODULES[extra] if find_spec(name) is None]:
        raise DialactError(
            f"{purpose} needs {', '.join(missing)}. Install the {extra} extra: "
            f'pip install ".[{extra}]" in a clone of dialact.'
        )
