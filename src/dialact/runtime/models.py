"""Opens a model folder as one labeller for each of its tag sets."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from dialact.bundle.manifest import ENCODER, GRAPH, TOKENIZER, Head, Joint, Sentences, open_model
from dialact.core.errors import DialactError
from dialact.core.extras import require
from dialact.runtime.classify import Classifier
from dialact.runtime.predict import ACTS, Predictor
from dialact.runtime.saved_model import SavedModel
from dialact.runtime.session import Session
from dialact.text.sentences import encode
from dialact.text.tokens import Encoder, Floats

BUNDLED = Path(__file__).parents[1] / "model"

Labeller = Predictor | Classifier

_TOKENS_A_BATCH = 256  # a batch this small keeps its activations in the processor's cache
_MISMATCH = "its graph and its manifest have different numbers of acts"


def labellers(folder: Path) -> dict[str, Labeller]:
    manifest, files = open_model(folder)
    heads, task = manifest.heads, manifest.task
    try:
        session, tokenizer = Session(files[GRAPH]), Tokenizer.from_buffer(files[TOKENIZER])
        if isinstance(task, Joint):
            return {**_predictors(heads, task, session, tokenizer)}
        [(name, head)] = heads.items()
        return {name: _classifier(name, head, task, session, tokenizer, folder)}
    except DialactError:
        raise
    except Exception as error:  # neither library has an exception class of its own
        raise DialactError(
            f"{folder}: cannot run this model ({error}). It is damaged, or needs newer "
            "onnxruntime and tokenizers packages."
        ) from None


def _predictors(
    heads: dict[str, Head], task: Joint, session: Session, tokenizer: Tokenizer
) -> dict[str, Predictor]:
    probe = np.full((1, task.window), task.vocabulary.size - 1, np.int32)
    columns = session(ids=probe, features=np.zeros_like(probe)).shape[-1]
    if columns != sum(ACTS + len(head.names) for head in heads.values()):
        raise ValueError(_MISMATCH)

    def predictor(head: Head) -> Predictor:
        own = slice(head.column, head.column + ACTS + len(head.names))
        return Predictor(
            Encoder(tokenizer, task.vocabulary, head.style),
            lambda ids, features: session(ids=ids, features=features)[..., own],
            head.names,
            task.window,
            task.overlap,
            max(1, _TOKENS_A_BATCH // task.window),
            task.threshold,
        )

    return {name: predictor(head) for name, head in heads.items()}


def _classifier(
    name: str, head: Head, task: Sentences, session: Session, tokenizer: Tokenizer, folder: Path
) -> Classifier:
    outside = None
    if task.extra:
        require("tensorflow", f"the model {folder}")
        outside = SavedModel(folder / ENCODER, tokenizer)

    def network(texts: Sequence[str]) -> Floats:
        ids, mask = encode(tokenizer, texts)
        return session(ids=ids, mask=mask, **({"features": outside(texts)} if outside else {}))

    @cache
    def segmenter() -> Predictor:
        """The bundled head for this tag set, which cuts as its corpus does, or else the first."""
        bundled = labellers(BUNDLED)
        found = bundled.get(name) or next(iter(bundled.values()))
        assert isinstance(found, Predictor)
        return found

    acts = len(head.names)
    if network(["a"]).shape != (1, acts):
        raise ValueError(_MISMATCH)
    if task.transitions is None:
        return Classifier(network, head.names, None, segmenter)
    transitions = np.array(task.transitions, np.float32).reshape(acts, acts)
    return Classifier(network, head.names, transitions, segmenter)
