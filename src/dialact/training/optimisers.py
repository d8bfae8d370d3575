"""The optimisers, and the schedules of their learning rates."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import nn

from dialact.training.settings import Settings

# All but AdamW have Keras's constants, with which Duran et al. trained.
_OPTIMISERS: dict[str, tuple[Any, dict[str, Any]]] = {
    "adamw": (torch.optim.AdamW, {"fused": True}),
    "adam": (torch.optim.Adam, {"eps": 1e-7, "fused": True}),
    "adagrad": (torch.optim.Adagrad, {"eps": 1e-7, "initial_accumulator_value": 0.1}),
    "rmsprop": (torch.optim.RMSprop, {"eps": 1e-7, "alpha": 0.9}),
}


def make_optimiser(model: nn.Module, settings: Settings) -> torch.optim.Optimizer:
    """Parameters outside `encoder` learn at the head's rate. Only matrices decay."""
    groups: dict[tuple[float, float], list[nn.Parameter]] = {}
    for name, parameter in model.named_parameters():
        if parameter.requires_grad:
            scale = 1.0 if name.startswith("encoder.") else settings.head_rate
            decay = settings.weight_decay * (parameter.ndim > 1)
            groups.setdefault((scale, decay), []).append(parameter)
    kind, constants = _OPTIMISERS[settings.optimiser]
    if settings.optimiser == "adagrad" and next(model.parameters()).is_cpu:
        constants = constants | {"fused": True}
    optimiser: torch.optim.Optimizer = kind(
        [{"params": p, "scale": s, "weight_decay": d} for (s, d), p in groups.items()], **constants
    )
    return optimiser


def schedule(epochs_done: float, settings: Settings, errors: Sequence[float] = ()) -> float:
    """The share of the peak learning rate, given the validation errors so far."""
    if settings.schedule == "constant":
        return 1.0
    if settings.schedule == "plateau":
        return 0.5 ** sum(error >= min(errors[:i]) for i, error in enumerate(errors) if i)
    span = max(settings.decay_epochs, settings.epochs)
    done = epochs_done / span
    rise, fall = done / (settings.warm_up or done), (1 - done) / (1 - settings.warm_up)
    last = settings.epochs - 1
    if epochs_done > last:  # the last epoch ends at zero, wherever the fall was heading
        fall = (1 - last / span) / (1 - settings.warm_up) * (settings.epochs - epochs_done)
    return min(rise, fall)
