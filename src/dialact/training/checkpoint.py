"""A run's whole state in one safetensors file, replaced atomically."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from statistics import mean
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from dialact.core.errors import DialactError
from dialact.core.files import staged


@dataclass
class Progress:
    """The next step to take, each finished epoch's validation scores, and the best weights."""

    epoch: int = 0
    step: int = 0
    history: list[dict[str, dict[str, float]]] = field(default_factory=list)
    best: dict[str, Tensor] = field(default_factory=dict)

    @property
    def best_epoch(self) -> int:
        """The epoch, from 1, with the lowest mean DER. Of equals, the last."""
        errors = [mean(metrics["der"] for metrics in epoch.values()) for epoch in self.history]
        return len(errors) - errors[::-1].index(min(errors))


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    run: dict[str, Any]  # the settings and data digest that a resumed run must share

    def save(self, model: nn.Module, optimiser: torch.optim.Optimizer, progress: Progress) -> None:
        parts = {"model": model.state_dict(), "best": progress.best}
        parts.update(optimiser.state_dict()["state"])
        tensors = {
            f"{part}/{name}": tensor.detach().cpu().contiguous()
            for part, state in parts.items()
            for name, tensor in state.items()
        }
        facts = {"run": self.run, "progress": [progress.epoch, progress.step, progress.history]}
        with staged(self.path) as scratch:
            save_file(tensors, scratch, {key: json.dumps(value) for key, value in facts.items()})

    def restore(self, model: nn.Module, optimiser: torch.optim.Optimizer) -> Progress:
        """Load the saved state, if there is one, into the model and the optimiser."""
        if not self.path.exists():
            return Progress()
        parts: dict[str, dict[str, Tensor]] = {}
        try:
            with safe_open(self.path, "pt") as saved:
                facts = saved.metadata() or {}
                run, position = json.loads(facts["run"]), json.loads(facts["progress"])
                for key in saved.keys():  # noqa: SIM118
                    part, name = key.split("/", 1)
                    parts.setdefault(part, {})[name] = saved.get_tensor(key).clone()
        except (SafetensorError, KeyError, ValueError):
            raise DialactError(
                f"{self.path}: not a usable checkpoint. Delete it to start afresh."
            ) from None
        wanted = json.loads(json.dumps(self.run))
        if changed := [key for key in wanted if run.get(key) != wanted[key]]:
            raise DialactError(
                f"{self.path} is from a run with other {', '.join(changed)}. "
                "Repeat that run's command to go on, or delete the file to start afresh."
            )
        model.load_state_dict(parts.pop("model"))
        best = parts.pop("best", {})
        state = {int(number): values for number, values in parts.items()}
        optimiser.load_state_dict({**optimiser.state_dict(), "state": state})
        epoch, step, history = position
        return Progress(epoch, step, history, best)
