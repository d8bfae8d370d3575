"""Scores an exported model as a user would run it, for its manifest and its card."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from dialact.core.conversation import Conversation
from dialact.core.errors import warn
from dialact.metrics.evaluation import Protocol, evaluate
from dialact.runtime.tagger import Tagger, load
from dialact.text.conditions import untimed
from dialact.training.data import Dataset
from dialact.training.partial import labels
from dialact.training.settings import JointSettings, Settings

_FEW = 50
_FOUND, _GIVEN = ("dser", "segwer", "der", "jointwer"), ("accuracy", "kappa")


def score(
    folder: Path, datasets: list[tuple[Dataset, bool]], settings: Settings
) -> list[dict[str, Any]]:
    """A row for each dataset and form of its text: on test data, or else on validation data.

    Each dataset comes with whether the model learned its boundaries.
    """
    tagger = load(folder)
    return [row for dataset, cuts in datasets for row in _rows(tagger, dataset, cuts, settings)]


def _rows(
    tagger: Tagger, dataset: Dataset, cuts: bool, settings: Settings
) -> Iterator[dict[str, Any]]:
    split, conversations = ("test", dataset.test) if dataset.test else ("val", dataset.val)
    forms = {"original": conversations}
    if isinstance(settings, JointSettings):
        forms = dataset.conditions(conversations, settings)
    [(commonest, _)] = Counter(s.act for s in labels(dataset.train)).most_common(1)
    if (size := len(labels(conversations))) < _FEW:
        warn(f"{dataset.tagset} is scored on only {size} segments, so its scores are rough.")
    for text, references in forms.items():
        given = _evaluated(tagger, dataset, references, keep_segments=True)
        results = dict.fromkeys((*_GIVEN, "ece"), given)
        if cuts:
            found = _evaluated(tagger, dataset, references, keep_segments=False)
            results = dict.fromkeys(_FOUND, found) | results | {"ece": found}
        last, segments = results["ece"], max(1, given["reference_segments"])
        majority = given["per_act"].get(commonest, {}).get("reference", 0) / segments
        yield {
            "tagset": dataset.tagset,
            "split": split,
            "text": text,
            **{key: _rounded(key, result[key]) for key, result in results.items()},
            "majority": round(100 * majority, 2),
            "segment_ratio": round(last["predicted_segments"] / segments, 3),
            "intervals": {
                key: [_rounded(key, end) for end in result["intervals"][key]]
                for key, result in results.items()
                if result["intervals"]
            },
            "per_act": {
                act: {key: round(value, 1) for key, value in own.items()}
                for act, own in given["per_act"].items()
            },
            "signature": last["signature"],
        }


def _evaluated(
    tagger: Tagger, dataset: Dataset, references: list[Conversation], keep_segments: bool
) -> dict[str, Any]:
    if len({c.id for c in references}) < len(references):  # from several files
        references = [replace(c, id=str(number)) for number, c in enumerate(references)]
    # The times of the reference's rows would give its boundaries away, as pauses.
    tagged = tagger.pipe(
        map(untimed, references),
        tagset=dataset.tagset,
        keep_segments=keep_segments,
        ignore_checked=True,
    )
    return evaluate(references, tagged, Protocol())


def _rounded(key: str, value: float) -> float:
    return round(value, 3 if key in ("kappa", "ece") else 2)
