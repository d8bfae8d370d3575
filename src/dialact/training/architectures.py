"""The architectures by name, each with our defaults and its paper's."""

import math
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Literal, get_args, get_origin, get_type_hints

import msgspec

from dialact.bundle.bundled import BUNDLED, find_model
from dialact.bundle.manifest import MANIFEST, Joint, read_manifest
from dialact.core.errors import DialactError
from dialact.text.windows import FRAME
from dialact.training.settings import (
    AdaptedSettings,
    BigruSettings,
    LanguageSettings,
    LongformerSettings,
    RecurrentSettings,
    Settings,
    TransformerSettings,
    WordSettings,
    XlnetSettings,
)


@dataclass(frozen=True)
class Architecture:
    kind: type[Settings]
    ours: dict[str, Any] = field(default_factory=dict)
    papers: dict[str, Any] = field(default_factory=dict)  # on top, with `defaults = "paper"`
    body: str = ""  # the code that builds a sentence encoder; variants share one
    job: str = "joint"  # or "adapted" or "sentence"


def _duran(optimiser: str, rate: float, dropout: float, **more: Any) -> dict[str, Any]:
    return {
        "optimiser": optimiser, "learning_rate": rate, "dropout": dropout, "epochs": 10,
        "schedule": "constant", "select": "loss", "cased": False, "head_rate": 1.0, "clip": 0.0,
        **more,
    }  # fmt: skip


def _words(body: str, optimiser: str, rate: float, dropout: float, **ours: Any) -> Architecture:
    kind = RecurrentSettings if body in ("lstm", "gru") else WordSettings
    return Architecture(kind, ours, _duran(optimiser, rate, dropout, spread=1.0), body, "sentence")


def _tuned(base: str, papers: dict[str, Any], freeze: str = "nothing") -> Architecture:
    ours = {"learning_rate": 3e-5, "head_rate": 10.0, "epochs": 3, "clip": 1.0}
    return Architecture(
        LanguageSettings,
        ours | {"base": base, "freeze": freeze},
        papers,
        "transformers",
        "sentence",
    )


def _fixed(body: str, base: str, papers: dict[str, Any], **ours: Any) -> Architecture:
    return Architecture(
        LanguageSettings, {"base": base, "epochs": 10, **ours}, papers, body, "sentence"
    )


_ZELASKO: dict[str, Any] = {
    "coding": "tags", "epochs": 10, "select": "macro_f1", "validation_words": 2**31,
    "lower": 0.0, "without_dashes": 0.0, "given_segments": 0.0, "overlap": 0.0,
    "head_rate": 1.0, "warm_up": 0.0, "quantise": False,
}  # fmt: skip
_FINE_TUNING = _ZELASKO | {
    "learning_rate": 5e-5, "weight_decay": 0.0, "window": 512, "batch": 6, "whole_words": 0,
}  # fmt: skip
_TUNING, _HEAD = _duran("adam", 2e-5, 0.02), _duran("adam", 1e-3, 0.02)
_TF_HUB = "https://tfhub.dev/google/{}?tf-hub-format=compressed"
_MLSTM = (
    "https://github.com/openai/generating-reviews-discovering-sentiment/archive/"
    "0dad74c825deda354cda28b10376ea44bec23e1a.zip"
)

_ENCODERS = {
    "cnn": _words("cnn", "adam", 0.002, 0.27, dense=224),
    "textcnn": _words("textcnn", "adagrad", 0.02, 0.1, dense=192, units=128),
    "dcnn": _words("dcnn", "adagrad", 0.02, 0.1),
    "rcnn": _words("rcnn", "rmsprop", 0.001, 0.02, units=256),
    "lstm": _words("lstm", "rmsprop", 0.001, 0.02, pooling="mean"),
    "gru": _words("gru", "rmsprop", 0.001, 0.02),
    "bi-lstm": _words("lstm", "rmsprop", 0.001, 0.02, bidirectional=True, pooling="mean"),
    "bi-gru": _words("gru", "rmsprop", 0.001, 0.02, bidirectional=True),
    **{
        f"{cell}-{layers}": _words(cell, "rmsprop", 0.00075, 0.02, layers=layers, pooling="mean")
        for cell in ("lstm", "gru")
        for layers in (2, 3)
    },
}

ARCHITECTURES = {
    "adapted": Architecture(
        AdaptedSettings,
        {"learning_rate": 1e-4, "head_rate": 1.0, "given_segments": 0.3, "select": "last"},
        job="adapted",
    ),
    "transformer": Architecture(TransformerSettings, {}, _FINE_TUNING),
    "xlnet": Architecture(
        XlnetSettings,
        {
            "base": "xlnet/xlnet-base-cased",
            "learning_rate": 5e-5,
            "quantise": False,
        },
        _FINE_TUNING,
    ),
    "longformer": Architecture(
        LongformerSettings,
        {"base": "allenai/longformer-base-4096", "window": 4096, "batch": 1, "quantise": False},
        _FINE_TUNING | {"window": 4096, "batch": 1},
    ),
    "bigru": Architecture(
        BigruSettings,
        {
            "context": "turn",
            "batch": 30,
            "learning_rate": 3e-3,
            "head_rate": 1.0,
            "quantise": False,
        },
        _ZELASKO
        | {"learning_rate": 1e-3, "weight_decay": 1e-4, "clip": 0.5, "schedule": "plateau"}
        | {"window": 1024},
    ),
    **_ENCODERS,
    **{
        f"{name}-attn": replace(row, ours=row.ours | {"attention": "additive"})
        for name, row in _ENCODERS.items()
    },
    "bert": _tuned("google-bert/bert-base-uncased", _duran("adagrad", 0.0015, 0.05), "embeddings"),
    "roberta": _tuned("FacebookAI/roberta-base", _TUNING),
    "gpt2": _tuned("openai-community/gpt2", _TUNING),
    "dialogpt": _tuned("microsoft/DialoGPT-small", _TUNING),
    "xlnet-sentence": _tuned("xlnet/xlnet-base-cased", _TUNING),
    "elmo": _fixed("tensorflow", _TF_HUB.format("elmo/3"), _duran("adagrad", 0.04, 0.01)),
    "use": _fixed("tensorflow", _TF_HUB.format("universal-sentence-encoder/4"), _HEAD),
    "nnlm": _fixed(
        "tensorflow",
        _TF_HUB.format("nnlm-en-dim128/2"),
        _duran("adam", 1e-4, 0.02),
        freeze="nothing",
    ),
    "convert": _fixed("tensorflow", "", _HEAD),  # its publisher has withdrawn it
    "mlstm": _fixed("mlstm", _MLSTM, _HEAD, length=64, dense=128),
    "sentence-transformer": _fixed(
        "sentence-transformers", "sentence-transformers/all-MiniLM-L6-v2", _HEAD
    ),
}

_NEED_A_FRESH_BASE = {"defaults", "coding", "window", "pretrained", "whole_words", "revision"}
_EXAMPLES = {
    "data": '[["swda"], ["maptask"]]',
    "alterations": '["typed"]',
    "mix": "{ calls = 1, chats = 0.5 }",
    "unlabelled": "{ calls = 500_000 }",
}

KEYS = {"defaults", *(key for a in ARCHITECTURES.values() for key in vars(a.kind()))}


def for_own_data(given: Mapping[str, Any]) -> str:
    """The architecture of `dialact train`, if none is named: adapted, where the settings allow."""
    if "base" in given:
        base = str(given["base"])
        return "adapted" if base in BUNDLED or Path(base, MANIFEST).is_file() else "transformer"
    return "transformer" if given.keys() & _NEED_A_FRESH_BASE else "adapted"


def resolve(given: Mapping[str, Any]) -> Settings:
    """An architecture's defaults, overridden by the given settings."""
    rest = dict(given)
    name, defaults = rest.setdefault("architecture", "transformer"), rest.pop("defaults", "ours")
    if not isinstance(name, str) or name not in ARCHITECTURES:
        names = ", ".join(known for known in ARCHITECTURES if not known.endswith("-attn"))
        raise DialactError(f"unknown architecture {name!r}. Choose from {names}.")
    if defaults not in ("ours", "paper"):
        raise DialactError(f"defaults is {defaults!r}. Choose from ours, paper.")
    architecture = ARCHITECTURES[name]
    hints = get_type_hints(architecture.kind, include_extras=True)
    known = {own.name: hints[own.name] for own in fields(architecture.kind)}
    values = architecture.ours | (architecture.papers if defaults == "paper" else {})
    for key, value in rest.items():
        if key not in known:
            raise DialactError(_unknown(key, name, list(known)))
        values[key] = _checked(key, value, known[key])
    if architecture.job == "adapted":
        values = _inherited(values.get("base", "")) | values
    return architecture.kind(**values)


def _inherited(base: str) -> dict[str, Any]:
    """How the base reads a conversation, which adapting it keeps."""
    try:
        task = read_manifest(find_model(base or None)).task
    except DialactError:  # an earlier stage may yet make it; if not, training says so
        return {}
    if not isinstance(task, Joint):
        return {}
    size, overlap = task.windows.size, task.windows.overlap
    share = math.ceil(1e4 * overlap / (size - FRAME)) / 1e4
    return {"window": size, "overlap": share, "pause_weight": task.pause_weight}


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise DialactError(f"{path}: not valid TOML in UTF-8: {error}") from None


def _unknown(key: str, architecture: str, known: list[str]) -> str:
    if key in KEYS:
        return f"{architecture} has no setting {key!r}. It has {', '.join(known)}."
    if close := get_close_matches(key, sorted(KEYS), 1):
        return f"unknown setting {key!r}. Did you mean {close[0]!r}?"
    return f"unknown setting {key!r}. Choose from {', '.join(known)}."


def _checked(key: str, value: object, kind: Any) -> Any:
    """A table of amounts becomes its pairs, as a manifest holds them."""
    try:
        return msgspec.convert([*value.items()] if isinstance(value, dict) else value, kind)
    except msgspec.ValidationError as error:
        if get_origin(kind) is Literal:
            problem = f"Choose from {', '.join(get_args(kind))}"
        else:
            problem = str(error).partition(" - at ")[0].replace("`", "")
        example = f", as in {key} = {_EXAMPLES[key]}" if key in _EXAMPLES else ""
        raise DialactError(f"{key} is {value!r:.80}. {problem}{example}.") from None
