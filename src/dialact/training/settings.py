"""What a training run may vary, and the recipe files that set it."""

import tomllib
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from dialact.core.errors import DialactError

_RANGES = {
    "epochs": (1, 10_000),
    "seed": (0, 2**31),
    "window": (16, 65_536),
    "batch": (1, 65_536),
    "learning_rate": (1e-9, 1),
    "warm_up": (0, 0.9),
    "decay_epochs": (0, 10_000),
    "lower": (0, 1),
    "without_dashes": (0, 1),
    "given_segments": (0, 1),
    "boundary_weight": (0, 100),
    "whole_words": (0, 100_000),
    "validation_words": (1, 2**31),
    "checkpoint_seconds": (0, 2**31),
    "overlap": (0, 0.9),
    "threshold": (0.01, 0.99),
}


@dataclass(frozen=True)
class Settings:
    """Each field is a key of a recipe file; docs/training.md explains them."""

    base: str = "sentence-transformers/all-MiniLM-L6-v2"
    epochs: int = 4
    seed: int = 42
    window: int = 128
    batch: int = 16
    learning_rate: float = 2e-4
    warm_up: float = 0.05
    decay_epochs: int = 0
    lower: float = 0.4
    without_dashes: float = 0.4
    given_segments: float = 0.1
    boundary_weight: float = 1.0
    whole_words: int = 500
    validation_words: int = 40_000
    data: tuple[tuple[str, ...], ...] = ()
    # The rest leave the weights as they are, so a run can resume after they change.
    checkpoint_seconds: int = 120
    overlap: float = 0.25
    threshold: float = 0.5
    quantise: bool = True

    def __post_init__(self) -> None:
        for name, (least, most) in _RANGES.items():
            if not least <= (value := getattr(self, name)) <= most:
                raise DialactError(f"{name} is {value}, but must be from {least} to {most}")

    def of_weights(self) -> dict[str, Any]:
        """The settings that the trained weights depend on."""
        names = [field.name for field in fields(self)]
        return {name: getattr(self, name) for name in names[: names.index("checkpoint_seconds")]}


def read_recipe(path: Path) -> Settings:
    try:
        recipe = tomllib.loads(path.read_text("utf-8-sig"))
        return replace(Settings(), **{key: _checked(key, value) for key, value in recipe.items()})
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise DialactError(f"{path}: not valid TOML in UTF-8: {error}") from None
    except DialactError as error:
        raise DialactError(f"{path}: {error}") from None


def _checked(key: str, value: object) -> Any:
    defaults = vars(Settings())
    if key not in defaults:
        raise DialactError(f"unknown setting {key!r}. Choose from {', '.join(defaults)}.")
    if key == "data":
        if isinstance(value, list) and all(
            group and isinstance(group, list) and all(isinstance(name, str) for name in group)
            for group in value
        ):
            return tuple(tuple(group) for group in value)
        raise DialactError('data must be lists of folder names, such as [["swda"], ["maptask"]]')
    kind = type(defaults[key])
    if type(value) is not kind and (kind, type(value)) != (float, int):
        raise DialactError(f"{key} is {value!r}, but must be a value like {defaults[key]!r}")
    return kind(value)
