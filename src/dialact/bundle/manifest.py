"""`manifest.json`: everything about a model that is not in its graph or its tokenizer."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from msgspec import Meta, convert

from dialact.bundle.credits import UNSTATED, Credit, credits_in, encoder_credit
from dialact.core.errors import DialactError
from dialact.core.tagsets import TAGSETS, Tag, describe, get_tagset
from dialact.core.version import __version__
from dialact.core.words import WORD_RULES, WordRules
from dialact.text.normalise import Style
from dialact.text.tokens import Vocabulary
from dialact.text.windows import Windows

# Version 5 lacks word_rules and languages, and its graphs round every row. Version 4 lacks
# pause_weight, version 3 sources, groups and benchmarks too, and version 2 given_temperature.
# Version 1 is the joint task, with default coding and windows.
FORMAT_VERSION = 6
MANIFEST, GRAPH, TOKENIZER, CARD = "manifest.json", "model.onnx", "tokenizer.json", "README.md"
ENCODER = "encoder"  # a folder, for an encoder that cannot be part of the graph

_WORD_RULES = get_args(WordRules)
_REMEDY = "Copy the whole model folder again, or train it again."


@dataclass(frozen=True)
class Head:
    """One tag set: its acts' names in column order, and its first column in the graph's output."""

    names: dict[str, str]
    column: int
    style: Style
    # This divides its act scores where the segments are given.
    given_temperature: Annotated[float, Meta(ge=0.01, le=100)] = 1.0
    groups: dict[str, str] = field(default_factory=dict)  # of the acts that have one

    @property
    def tags(self) -> list[Tag]:
        return [describe(act, name, self.groups.get(act)) for act, name in self.names.items()]


@dataclass(frozen=True)
class Joint:
    """A model that scores every word of a window, to find segments and label them."""

    vocabulary: Vocabulary
    windows: Windows
    threshold: Annotated[float, Meta(gt=0, lt=1)]
    coding: Literal["pooled", "tags"] = "pooled"
    memory: tuple[int, int] | None = None  # its layers and width, if windows pass one on
    pause_weight: Annotated[float, Meta(ge=0, le=10)] = 0.0  # how far pauses sway the cuts


@dataclass(frozen=True)
class Sentences:
    """A model that labels given sentences."""

    transitions: list[list[float]] | None  # a CRF's
    extra: str | None  # the extra that runs the `encoder` folder


_TASKS: dict[str, type[Joint | Sentences]] = {"joint": Joint, "sentence": Sentences}


@dataclass(frozen=True)
class Benchmark:
    """A section of the card, measured after training: Markdown, and a table with its header."""

    title: str
    text: str
    rows: list[list[str]]


@dataclass(frozen=True)
class Manifest:
    heads: dict[str, Head]  # the first is the default
    task: Joint | Sentences
    training: dict[str, Any]  # settings, and the size of each head's data
    scores: list[dict[str, Any]]
    sources: tuple[Credit, ...] = ()
    benchmarks: tuple[Benchmark, ...] = ()
    word_rules: WordRules = WORD_RULES  # by which its training text was split into words
    languages: tuple[str, ...] = ()  # that it was trained on; without any, it takes all

    def __post_init__(self) -> None:
        if not self.heads:
            raise ValueError("it has no tag set")


def write_manifest(manifest: Manifest, folder: Path) -> None:
    """Write the manifest for the model files that lie in `folder`."""
    fields = {
        "format_version": FORMAT_VERSION,
        "written_by": f"dialact {__version__}",
        "task": "joint" if isinstance(manifest.task, Joint) else "sentence",
        **asdict(manifest.task),
        "word_rules": manifest.word_rules,
        "languages": manifest.languages,
        "tagsets": [
            {
                "name": name,
                "column": head.column,
                "normalisation": asdict(head.style),
                "given_temperature": head.given_temperature,
                "acts": list(head.names.items()),
                "groups": head.groups,
            }
            for name, head in manifest.heads.items()
        ],
        "sources": list(map(asdict, manifest.sources)),
        "training": manifest.training,
        "scores": manifest.scores,
        "benchmarks": list(map(asdict, manifest.benchmarks)),
        "files": {name: _hash((folder / name).read_bytes()) for name in _files(folder)},
    }
    lines = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in fields.items())
    (folder / MANIFEST).write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


def read_manifest(folder: Path) -> Manifest:
    return _read(folder)[0]


def _read(folder: Path) -> tuple[Manifest, dict[str, str]]:
    """The manifest, and the hashes that it states."""
    if not (folder / MANIFEST).is_file():
        problem = f"has no {MANIFEST}" if folder.is_dir() else "is not a folder"
        raise DialactError(f"{folder} {problem}. Give a model folder made by `dialact train`.")
    try:
        fields = json.loads((folder / MANIFEST).read_bytes())
        known = fields["task"] in _TASKS and fields.get("word_rules", WORD_RULES) in _WORD_RULES
        if fields["format_version"] > FORMAT_VERSION or not known:
            raise DialactError(
                f"{folder}: this model (format version {fields['format_version']}) has parts that "
                f"are newer than dialact {__version__}, which reads up to version {FORMAT_VERSION}."
                " Upgrade dialact."
            )
        manifest = _parse(fields)
        hashes = {name: fields["files"][name] for name in (GRAPH, TOKENIZER, *fields["files"])}
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError) as error:
        detail = f"no {error}" if isinstance(error, KeyError) else error
        raise DialactError(f"{folder / MANIFEST} is damaged ({detail}). {_REMEDY}") from None
    return manifest, hashes


def open_model(folder: Path) -> tuple[Manifest, dict[str, bytes]]:
    """A model folder's manifest, and its graph and tokenizer, once all files match their hashes."""
    manifest, hashes = _read(folder)
    files, present = {}, _files(folder)
    for name, wanted in hashes.items():
        if name not in present:
            raise DialactError(f"{folder / name} is missing. {_REMEDY}")
        content = (folder / name).read_bytes()
        if _hash(content) != wanted:
            raise DialactError(f"{folder / name} is damaged: its hash is wrong. {_REMEDY}")
        if name in (GRAPH, TOKENIZER):
            files[name] = content
    return manifest, files


def fingerprint(folder: Path) -> str:
    """Changes whenever the model does, since the manifest holds the other files' hashes."""
    return _hash((folder / MANIFEST).read_bytes())


def _files(folder: Path) -> list[str]:
    paths = folder / GRAPH, folder / TOKENIZER, *sorted((folder / ENCODER).rglob("*"))
    return [path.relative_to(folder).as_posix() for path in paths if path.is_file()]


def _parse(fields: dict[str, Any]) -> Manifest:
    """Whatever earlier versions lack or spell otherwise is put right here."""
    heads = {
        head["name"]: head
        | {"names": dict(head["acts"]), "style": head["normalisation"], "groups": _groups(head)}
        for head in fields["tagsets"]
    }
    training = fields["training"]
    if "products" in (settings := training.get("settings", {})):
        settings["matmul_precision"] = settings.pop("products")
    return Manifest(
        convert(heads, dict[str, Head]),
        convert(fields, _TASKS[fields["task"]]),
        training,
        fields["scores"],
        _sources(fields),
        convert(fields.get("benchmarks", ()), tuple[Benchmark, ...]),
        fields.get("word_rules", "spaces"),
        convert(fields.get("languages", ()), tuple[str, ...]),
    )


def _sources(fields: dict[str, Any]) -> tuple[Credit, ...]:
    """Before version 4, each head's data and that of the base had a line of terms."""
    if "sources" in fields:
        return credits_in(fields["sources"])
    training = fields["training"]
    data = *training.get("data", ()), *training.get("inherited", ())
    credits = [Credit.from_terms(d.get("credit", UNSTATED), d.get("terms", UNSTATED)) for d in data]
    if (base := training.get("settings", {}).get("base")) and "inherited" not in training:
        credits.append(encoder_credit(base))
    return tuple(dict.fromkeys(credits))


def _groups(head: dict[str, Any]) -> dict[str, str]:
    """Before version 4 none were stored, but a built-in tag set has its own."""
    known = get_tagset(head["name"]).groups if head["name"] in TAGSETS else {}
    groups = head.get("groups", known)
    return {str(act): str(groups[act]) for act, _ in head["acts"] if act in groups}


def _hash(data: bytes) -> str:
    return f"sha256:{hashlib.sha256(data).hexdigest()}"
