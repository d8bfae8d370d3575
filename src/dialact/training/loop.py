"""The training loop: optimiser, schedule, validation each epoch, and resuming."""

import sys
import time
from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

import torch
from torch import Tensor, nn
from tqdm import tqdm

from dialact.training.checkpoint import Checkpoint, Progress
from dialact.training.settings import Settings

Batch = TypeVar("Batch")
Scores = dict[str, dict[str, float]]  # by validation set, then by metric

_NEW_PARAMETER_RATE = 5.0  # parameters without pretraining learn this many times as fast


class Trainable(Protocol[Batch]):
    """What an architecture gives the loop."""

    @property
    def model(self) -> nn.Module:
        """Its pretrained parameters are those under `encoder`."""

    def batches(self, epoch: int) -> Sequence[Batch]: ...

    def loss(self, batch: Batch) -> Tensor: ...

    def validate(self) -> Scores: ...


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def fit(job: Trainable[Batch], settings: Settings, checkpoint: Checkpoint) -> Progress:
    """Train, or go on training, and leave the model with its best epoch's weights."""
    model = job.model
    optimiser = _optimiser(model)
    progress = checkpoint.restore(model, optimiser)
    if progress.epoch or progress.step:
        say(f"Resuming from {checkpoint.path}: {progress.epoch} epochs, {progress.step} steps done")

    def save() -> None:
        checkpoint.save(model, optimiser, progress)

    while progress.epoch < settings.epochs:
        model.train()
        _run_epoch(job, optimiser, settings, progress, save)
        model.eval()
        scores = job.validate()
        progress.history.append(scores)
        progress.epoch, progress.step = progress.epoch + 1, 0
        if progress.best_epoch == progress.epoch:
            progress.best = {k: v.detach().cpu().clone() for k, v in model.state_dict().items()}
        save()
        figures = (f"{name} {s['dser']:.1f} / {s['der']:.1f}" for name, s in scores.items())
        say(f"Epoch {progress.epoch}, validation DSER / DER: {', '.join(figures)}")
    model.load_state_dict(progress.best)
    model.eval()
    return progress


def schedule(epochs_done: float, settings: Settings) -> float:
    """The share of the peak learning rate: a linear rise, then a linear fall."""
    span = max(settings.decay_epochs, settings.epochs)
    done = epochs_done / span
    rise, fall = done / (settings.warm_up or done), (1 - done) / (1 - settings.warm_up)
    last = settings.epochs - 1
    if epochs_done > last:  # the last epoch ends at zero, wherever the fall was heading
        fall = (1 - last / span) / (1 - settings.warm_up) * (settings.epochs - epochs_done)
    return min(rise, fall)


def _run_epoch(
    job: Trainable[Batch],
    optimiser: torch.optim.Optimizer,
    settings: Settings,
    progress: Progress,
    save: Callable[[], None],
) -> None:
    batches = job.batches(progress.epoch)
    saved = time.monotonic()
    with tqdm(
        desc=f"Epoch {progress.epoch + 1}/{settings.epochs}",
        total=len(batches),
        initial=progress.step,
        unit="step",
        mininterval=0.2 if sys.stderr.isatty() else 30,
        maxinterval=60,
    ) as bar:
        for batch in batches[progress.step :]:
            rate = schedule(progress.epoch + (progress.step + 0.5) / len(batches), settings)
            for group in optimiser.param_groups:
                group["lr"] = settings.learning_rate * rate * group["scale"]
            # Seeding each step makes a resumed run equal to an undisturbed one.
            torch.manual_seed(hash((settings.seed, progress.epoch, progress.step)) % 2**32)
            loss = job.loss(batch)
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(job.model.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            progress.step += 1
            bar.set_postfix(loss=f"{loss.item():.3f}", refresh=False)
            bar.update()
            if time.monotonic() - saved >= settings.checkpoint_seconds:
                save()
                saved = time.monotonic()


def _optimiser(model: nn.Module) -> torch.optim.Optimizer:
    groups: dict[tuple[float, float], list[nn.Parameter]] = {}
    for name, parameter in model.named_parameters():
        scale = 1.0 if name.startswith("encoder.") else _NEW_PARAMETER_RATE
        groups.setdefault((scale, 0.01 if parameter.ndim > 1 else 0.0), []).append(parameter)
    return torch.optim.AdamW(
        [{"params": p, "scale": s, "weight_decay": d} for (s, d), p in groups.items()], fused=True
    )
