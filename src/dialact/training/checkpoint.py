"""A run's whole state in one safetensors file, replaced atomically."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

from dialact.core.errors import DialactError
from dialact.core.files import staged


@dataclass
class Progress:
    """The next step to take, each validation's error, and the best weights with their epoch."""

    epoch: int = 0
    step: int = 0
    errors: list[float] = field(default_factory=list)
    best_epoch: int = 0
    best: dict[str, Tensor] = field(default_factory=dict)


def trained_weights(model: nn.Module) -> dict[str, Tensor]:
    """Frozen weights are left out, since the base has them."""
    return {name: p.detach() for name, p in model.named_parameters() if p.requires_grad}


@dataclass(frozen=True)
class Checkpoint:
    path: Path
    run: dict[str, Any]  # the settings and data digest that a resumed run must share

    def save(self, model: nn.Module, optimiser: torch.optim.Optimizer, progress: Progress) -> None:
        parts = {"model": trained_weights(model), "best": progress.best}
        parts.update(optimiser.state_dict()["state"])
        tensors = {
            f"{part}/{name}": tensor.detach().cpu().contiguous()
            for part, state in parts.items()
            for name, tensor in state.items()
        }
        position = [progress.epoch, progress.step, progress.errors, progress.best_epoch]
        facts = {"run": self.run, "progress": position}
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
                run = json.loads(facts["run"])
                epoch, step, errors, best_epoch = json.loads(facts["progress"])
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
        model.load_state_dict(parts.pop("model"), strict=False)
        best = parts.pop("best", {})
        state = {int(number): values for number, values in parts.items()}
        optimiser.load_state_dict({**optimiser.state_dict(), "state": state})
        return Progress(epoch, step, errors, best_epoch, best)
