"""The one adapter for TensorFlow saved models that take sentences: ELMo, USE, NNLM and ConveRT."""

import os
from collections.abc import Sequence
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from dialact.core.errors import DialactError
from dialact.runtime.safe_graph import safe_copy
from dialact.text.sentences import split
from dialact.text.tokens import Floats

_ELMO_LAYERS = ("word_emb", "lstm_outputs1", "lstm_outputs2")


class SavedModel:
    """From sentences to features, [sentences, layers, width]. Only ELMo has several layers."""

    def __init__(self, folder: Path, tokenizer: Tokenizer) -> None:
        os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
        self.folder, self._tokenizer = folder, tokenizer
        self._tf: Any = import_module("tensorflow")
        self._tf.get_logger().setLevel("ERROR")
        if find_spec("tensorflow_text"):
            import_module("tensorflow_text")  # it registers the operators that ConveRT uses
        try:
            # A module in TensorFlow 1's hub format has a graph for training too.
            tags: list[str] | None = [] if (folder / "tfhub_module.pb").exists() else None
            with safe_copy(folder) as copy:
                self._model = self._tf.saved_model.load(str(copy), tags)
            signatures = self._model.signatures
            names = [name for name in ("default", "serving_default") if name in signatures]
            self._run = signatures[names[0]] if names else self._model
            if self(["a"]).ndim != 3:
                raise ValueError("it does not give one vector a sentence")
        except DialactError:
            raise
        except Exception as error:  # TensorFlow's errors have no common class
            raise DialactError(
                f"{folder}: not a saved model that turns sentences into vectors ({error!s:.200}). "
                "If an operator is missing, install tensorflow-text."
            ) from None

    def __call__(self, texts: Sequence[str]) -> Floats:
        # ELMo and NNLM split at spaces, so marks must stand apart from their words.
        longest = (self._tokenizer.truncation or {}).get("max_length")
        spaced = [" ".join(split(self._tokenizer, text)[:longest]) or "." for text in texts]
        output = self._run(self._tf.constant(spaced))
        if isinstance(output, dict) and set(_ELMO_LAYERS) <= output.keys():
            lengths = np.asarray(output["sequence_len"])[:, None]
            layers = [np.asarray(output[name]) for name in _ELMO_LAYERS]
            layers[0] = np.tile(layers[0], layers[1].shape[2] // layers[0].shape[2])
            shares = (np.arange(layers[0].shape[1]) < lengths) / lengths
            means: Floats = np.einsum("lstw,st->slw", layers, shares).astype(np.float32)
            return means
        if isinstance(output, dict):
            [output] = [output["default"]] if "default" in output else output.values()
        return np.array(output, np.float32)[:, None]
