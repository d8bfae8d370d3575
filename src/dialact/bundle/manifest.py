"""`manifest.json`: everything about a model that is not in its graph or its tokenizer."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from dialact.core.errors import DialactError
from dialact.core.version import __version__
from dialact.text.normalise import Style
from dialact.text.tokens import Vocabulary

FORMAT_VERSION = 1
MANIFEST, GRAPH, TOKENIZER, CARD = "manifest.json", "model.onnx", "tokenizer.json", "README.md"

_TASK = "joint"
_REMEDY = "Copy the whole model folder again, or train it again."


@dataclass(frozen=True)
class Head:
    """One tag set: its acts' names in column order, and its first column in the graph's output."""

    names: dict[str, str]
    column: int
    style: Style


@dataclass(frozen=True)
class Manifest:
    heads: dict[str, Head]  # the first is the default
    vocabulary: Vocabulary
    window: int
    overlap: int
    threshold: float
    training: dict[str, Any]  # settings, and each head's data with its credit and terms
    scores: list[dict[str, Any]]

    def __post_init__(self) -> None:
        if not (self.heads and 0 <= self.overlap < self.window - 2 and 0 < self.threshold < 1):
            raise ValueError("the tag sets, windows or threshold are out of range")


def write_manifest(manifest: Manifest, folder: Path) -> None:
    """Write the manifest for the graph and the tokenizer that lie in `folder`."""
    fields = {
        "format_version": FORMAT_VERSION,
        "written_by": f"dialact {__version__}",
        "task": _TASK,
        "tagsets": [
            {
                "name": name,
                "column": head.column,
                "normalisation": asdict(head.style),
                "acts": list(head.names.items()),
            }
            for name, head in manifest.heads.items()
        ],
        "windows": {"size": manifest.window, "overlap": manifest.overlap},
        "threshold": manifest.threshold,
        "vocabulary": asdict(manifest.vocabulary),
        "training": manifest.training,
        "scores": manifest.scores,
        "files": {name: _hash((folder / name).read_bytes()) for name in (GRAPH, TOKENIZER)},
    }
    lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in fields.items())
    (folder / MANIFEST).write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


def open_model(folder: Path) -> tuple[Manifest, dict[str, bytes]]:
    """A model folder's manifest, and its files once they match their hashes."""
    if not (folder / MANIFEST).is_file():
        problem = f"has no {MANIFEST}" if folder.is_dir() else "is not a folder"
        raise DialactError(f"{folder} {problem}. Give a model folder made by `dialact train`.")
    try:
        fields = json.loads((folder / MANIFEST).read_bytes())
        if fields["format_version"] > FORMAT_VERSION or fields["task"] != _TASK:
            raise DialactError(
                f"{folder}: this model (format version {fields['format_version']}) is newer than "
                f"dialact {__version__}, which reads up to version {FORMAT_VERSION}. "
                "Upgrade dialact."
            )
        manifest = _parse(fields)
        hashes = {name: fields["files"][name] for name in (GRAPH, TOKENIZER)}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        detail = f"no {error}" if isinstance(error, KeyError) else error
        raise DialactError(f"{folder / MANIFEST} is damaged ({detail}). {_REMEDY}") from None
    files = {}
    for name, wanted in hashes.items():
        if not (folder / name).is_file():
            raise DialactError(f"{folder / name} is missing. {_REMEDY}")
        files[name] = (folder / name).read_bytes()
        if _hash(files[name]) != wanted:
            raise DialactError(f"{folder / name} is damaged: its hash is wrong. {_REMEDY}")
    return manifest, files


def fingerprint(folder: Path) -> str:
    """Changes whenever the model does, since the manifest holds the other files' hashes."""
    return _hash((folder / MANIFEST).read_bytes())


def _parse(fields: dict[str, Any]) -> Manifest:
    heads = {
        str(head["name"]): Head(
            {str(act): str(name) for act, name in head["acts"]},
            int(head["column"]),
            Style(bool(head["normalisation"]["cased"]), str(head["normalisation"]["marks"])),
        )
        for head in fields["tagsets"]
    }
    ids = fields["vocabulary"]
    first, last, unknown, turn = (int(ids[key]) for key in ("first", "last", "unknown", "turn"))
    merges = tuple(tuple(map(int, merge)) for merge in ids["merges"])
    return Manifest(
        heads,
        Vocabulary(first, last, unknown, turn, merges),
        int(fields["windows"]["size"]),
        int(fields["windows"]["overlap"]),
        float(fields["threshold"]),
        fields["training"],
        fields["scores"],
    )


def _hash(data: bytes) -> str:
    return f"sha256:{hashlib.sha256(data).hexdigest()}"
