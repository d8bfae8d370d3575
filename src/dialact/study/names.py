"""A run's name, which stands for its data and its settings."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from dialact.study.store import Row
from dialact.training.settings import Settings

# Runs of dialact 0.1 may lack these, and then behaved as their defaults did.
_ADDED_IN_0_1 = """
    alterations altered attention_span base boundaries coding context freeze guess_weight
    keep_layers keep_units masked matmul_precision memory mix pack pause_weight pretrained revision
    single_tag teacher teacher_weight text unlabelled weight_dropout
""".split()  # noqa: SIM905
# A run's name holds these only where they are not at their defaults, as earlier runs lack them.
_ADDED_SINCE = {"pieces", "scored", "state_weight"}


def run_name(data: str, settings: Settings, search: list[Any], stored: Mapping[str, Row]) -> str:
    """A stored run keeps the name that it has."""
    default = asdict(type(settings)())
    facts = {
        key: value
        for key, value in asdict(settings).items()
        if key != "checkpoint_seconds" and not (key in _ADDED_SINCE and value == default[key])
    }
    # dialact 0.1 named a run by the settings that were not at their defaults.
    changed = {
        k.replace("matmul_precision", "products"): v for k, v in facts.items() if v != default[k]
    }
    row = stored.get(_hashed(data, changed, *search))
    if row and facts.keys() <= {*row.settings, *_ADDED_IN_0_1}:
        return row.run
    return _hashed(data, facts, *search)


def _hashed(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:12]
