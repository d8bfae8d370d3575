"""Hyperparameter search with Optuna. The stored rows are its only state."""

from collections.abc import Iterable, Mapping
from typing import Any

import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)

from dialact.study.store import Row


def objective(row: Row) -> tuple[str, int]:
    """The validation score to search by, and 1 if more is better or else -1."""
    return ("val_accuracy", 1) if "val_accuracy" in row.scores else ("val_der", -1)


def suggest(space: Mapping[str, Any], tried: Iterable[Row], seed: int) -> dict[str, Any]:
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    distributions = {key: _distribution(values) for key, values in space.items()}
    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(seed=seed))
    for row in tried:
        if not row.error:
            name, sign = objective(row)
            study.add_trial(
                optuna.trial.create_trial(
                    params={key: row.settings[key] for key in space},
                    distributions=distributions,
                    value=sign * row.scores[name],
                )
            )
    return study.ask(distributions).params


def _distribution(values: Any) -> BaseDistribution:
    if isinstance(values, list):
        return CategoricalDistribution(values)
    low, high, log = values["low"], values["high"], bool(values.get("log"))
    whole = isinstance(low, int) and isinstance(high, int)
    return IntDistribution(low, high, log) if whole else FloatDistribution(low, high, log)
