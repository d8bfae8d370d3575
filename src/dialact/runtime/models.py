"""Opens a model as one labeller for each of its tag sets."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from dialact.bundle.bundled import Choice, bundled_folder, bundled_with, default_bundled, find_model
from dialact.bundle.manifest import ENCODER, GRAPH, TOKENIZER, Head, Joint, Sentences, open_model
from dialact.core.errors import DialactError
from dialact.core.extras import require
from dialact.core.words import WordRules
from dialact.runtime.classify import Classifier
from dialact.runtime.predict import ACTS, CODINGS, Network, Predictor, Remembering
from dialact.runtime.saved_model import SavedModel
from dialact.runtime.segments import Acts
from dialact.runtime.session import Session
from dialact.runtime.stored_tokenizer import IS_VERSION_1, open_tokenizer
from dialact.text.sentences import encode
from dialact.text.tokens import Floats, Ints

Labeller = Predictor | Classifier

_TOKENS_A_BATCH = 256  # a batch this small keeps its activations in the processor's cache
_LONGEST_PROBE = 512
_MISMATCH = "its graph and its manifest have different numbers of acts"


def load_model(choice: Choice = None, tagset: str | None = None) -> dict[str, Labeller]:
    """A labeller for each tag set of a model, chosen by name or folder as `find_model` does."""
    manifest, files = open_model(folder := find_model(choice, tagset))
    heads, task = manifest.heads, manifest.task
    about = folder.resolve().name, manifest.languages
    acts = {name: Acts(head.names, head.groups, name, *about) for name, head in heads.items()}
    try:
        session, tokenizer = Session(files[GRAPH]), open_tokenizer(files[TOKENIZER])
        if isinstance(task, Joint):
            return {**_predictors(heads, acts, task, session, tokenizer, manifest.word_rules)}
        [(name, own)] = acts.items()
        return {name: _classifier(own, task, session, tokenizer, folder)}
    except DialactError:
        raise
    except Exception as error:  # neither library has an exception class of its own
        raise DialactError(
            f"{folder}: cannot run this model ({error}). It is damaged, or needs newer "
            "onnxruntime and tokenizers packages."
        ) from None


def _predictors(
    heads: dict[str, Head],
    acts: dict[str, Acts],
    task: Joint,
    session: Session,
    tokenizer: Tokenizer,
    word_rules: WordRules,
) -> dict[str, Predictor]:
    def network(columns: slice) -> Network | Remembering:
        def step(ids: Ints, features: Ints, memory: Floats) -> tuple[Floats, Floats]:
            scores, kept = session.outputs(ids=ids, features=features, memory=memory)
            return scores[..., columns], kept

        if task.memory:
            return Remembering(step, *task.memory)
        return lambda ids, features: session(ids=ids, features=features)[..., columns]

    whole, windows = network(slice(None)), task.windows
    probe = np.full((1, min(windows.size, _LONGEST_PROBE)), task.vocabulary.size - 1, np.int32)
    scores = (whole.start() if isinstance(whole, Remembering) else whole)(probe, probe * 0)
    if scores.shape[-1] != sum(ACTS + len(head.names) for head in heads.values()):
        raise ValueError(_MISMATCH)
    coding = CODINGS[task.coding]
    return {
        name: coding.predictor(
            coding.featuriser(tokenizer, task.vocabulary, head.style, word_rules),
            network(slice(head.column, head.column + ACTS + len(head.names))),
            acts[name],
            windows,
            # Activations are rounded batch by batch, through which one turn would sway another.
            1 if windows.by_turn else max(1, _TOKENS_A_BATCH // windows.size),
            task.threshold,
            head.given_temperature,
            task.pause_weight,
        )
        for name, head in heads.items()
    }


def _classifier(
    acts: Acts, task: Sentences, session: Session, tokenizer: Tokenizer, folder: Path
) -> Classifier:
    outside = None
    if task.extra:
        require("tensorflow", f"the model {folder}")
        if IS_VERSION_1:  # it no longer gives the text of a token
            raise DialactError(
                f"the model {folder} needs tokenizers older than 1.0. Install the tensorflow "
                'extra: pip install ".[tensorflow]" in a clone of dialact.'
            )
        outside = SavedModel(folder / ENCODER, tokenizer)

    def network(texts: Sequence[str]) -> Floats:
        ids, mask = encode(tokenizer, texts)
        return session(ids=ids, mask=mask, **({"features": outside(texts)} if outside else {}))

    @cache
    def segmenter() -> Predictor:
        """The bundled head for this tag set, which cuts as its corpus does, or else the first."""
        bundled = load_model(bundled_folder(bundled_with(acts.tagset) or default_bundled()))
        found = bundled.get(acts.tagset or "") or next(iter(bundled.values()))
        assert isinstance(found, Predictor)
        return found

    size = len(acts.names)
    if network(["a"]).shape != (1, size):
        raise ValueError(_MISMATCH)
    if task.transitions is None:
        return Classifier(network, acts, None, segmenter)
    transitions = np.array(task.transitions, np.float32).reshape(size, size)
    return Classifier(network, acts, transitions, segmenter)
