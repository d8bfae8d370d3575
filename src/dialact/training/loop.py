"""The one training loop: steps, validation, keeping the best weights, and resuming."""

import gc
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from statistics import mean
from typing import Protocol, TypeVar

import torch
from torch import Tensor, nn
from tqdm import tqdm

from dialact.training.checkpoint import Checkpoint, Progress, trained_weights
from dialact.training.optimisers import make_optimiser, schedule
from dialact.training.settings import Settings

Batch = TypeVar("Batch")
Scores = dict[str, dict[str, float]]  # by validation set, then by metric

_HIGHER_IS_BETTER = ("accuracy", "macro_f1")


class Trainable(Protocol[Batch]):
    """What an architecture gives the loop."""

    @property
    def model(self) -> nn.Module:
        """Its pretrained parameters are those under `encoder`."""

    def prepare(self, fresh: bool) -> None:
        """What comes before the first step. Unless `fresh`, the weights are a checkpoint's."""

    def batches(self, epoch: int) -> Sequence[Batch]: ...

    def loss(self, batch: Batch) -> Tensor: ...

    def validate(self) -> Scores: ...

    def describe(self, scores: Scores) -> str: ...


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@contextmanager
def uncollected() -> Iterator[None]:
    """For making a corpus's millions of words, which the collector would walk again and again."""
    gc.disable()
    try:
        yield
    finally:
        gc.enable()


def fit(job: Trainable[Batch], settings: Settings, checkpoint: Checkpoint) -> Progress:
    """Train, or go on training, and leave the model with the weights that validated best."""
    model = job.model
    optimiser = make_optimiser(model, settings)
    progress = checkpoint.restore(model, optimiser)
    if progress.epoch or progress.step:
        say(f"Resuming from {checkpoint.path}: {progress.epoch} epochs, {progress.step} steps done")
    job.prepare(fresh=not (progress.epoch or progress.step))
    torch.set_flush_denormal(True)  # rare words' moments decay to numbers that are slow to multiply
    gc.freeze()
    try:
        while progress.epoch < settings.epochs:
            _run_epoch(job, optimiser, settings, progress, checkpoint)
            scores = _validate(job, settings, progress)
            progress.epoch, progress.step = progress.epoch + 1, 0
            checkpoint.save(model, optimiser, progress)
            say(f"Epoch {progress.epoch}, validation {job.describe(scores)}")
    finally:
        torch.set_flush_denormal(False)
        gc.unfreeze()
    model.load_state_dict(progress.best, strict=False)
    model.eval()
    return progress


def _run_epoch(
    job: Trainable[Batch],
    optimiser: torch.optim.Optimizer,
    settings: Settings,
    progress: Progress,
    checkpoint: Checkpoint,
) -> None:
    batches = job.batches(progress.epoch)
    saved = time.monotonic()
    job.model.train()
    with tqdm(
        desc=f"Epoch {progress.epoch + 1}/{settings.epochs}",
        total=len(batches),
        initial=progress.step,
        unit="step",
        mininterval=0.2 if sys.stderr.isatty() else 30,
        maxinterval=60,
    ) as bar:
        for batch in batches[progress.step :]:
            done = progress.epoch + (progress.step + 0.5) / len(batches)
            rate = settings.learning_rate * schedule(done, settings, progress.errors)
            for group in optimiser.param_groups:
                group["lr"] = rate * group["scale"]
            # Seeding each step makes a resumed run equal to an undisturbed one.
            _seed(hash((settings.seed, progress.epoch, progress.step)) % 2**32)
            loss = job.loss(batch)
            torch.autograd.backward(loss)
            if settings.clip:
                nn.utils.clip_grad_norm_(job.model.parameters(), settings.clip)
            optimiser.step()
            optimiser.zero_grad()
            progress.step += 1
            bar.set_postfix(loss=f"{loss.item():.3f}", refresh=False)
            bar.update()
            every = settings.validate_every
            if every and not progress.step % every and progress.step < len(batches):
                _validate(job, settings, progress)
                job.model.train()
            if time.monotonic() - saved >= settings.checkpoint_seconds:
                checkpoint.save(job.model, optimiser, progress)
                saved = time.monotonic()


def _validate(job: Trainable[Batch], settings: Settings, progress: Progress) -> Scores:
    """Score the model, and keep its weights unless earlier ones were better."""
    job.model.eval()
    with torch.no_grad():
        scores = job.validate()
    last = settings.select == "last"  # the errors still steer a plateau schedule
    criterion = settings.criteria[0] if last else settings.select
    value = mean(metrics[criterion] for metrics in scores.values())
    error = -value if settings.select in _HIGHER_IS_BETTER else value
    if last or not progress.errors or error <= min(progress.errors):
        progress.best = {name: w.cpu().clone() for name, w in trained_weights(job.model).items()}
        progress.best_epoch = progress.epoch + 1
    progress.errors.append(error)
    return scores


def _seed(seed: int) -> None:
    """As `torch.manual_seed`, which takes a millisecond where there is no GPU."""
    torch.default_generator.manual_seed(seed)
    if torch.cuda.is_initialized():
        torch.cuda.manual_seed_all(seed)
