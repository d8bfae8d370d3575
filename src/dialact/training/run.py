"""A whole training run: data in, model folder out."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from dialact.bundle.bundled import find_model
from dialact.bundle.card import card
from dialact.bundle.manifest import (
    CARD,
    ENCODER,
    GRAPH,
    MANIFEST,
    TOKENIZER,
    Manifest,
    fingerprint,
    write_manifest,
)
from dialact.core.errors import DialactError
from dialact.core.files import staged
from dialact.formats.source import Options
from dialact.training.about import shareable
from dialact.training.architectures import ARCHITECTURES
from dialact.training.checkpoint import Checkpoint, Progress
from dialact.training.data import Dataset, Group, digest, load_groups
from dialact.training.devices import best_device
from dialact.training.joint.adapt import AdaptedJob
from dialact.training.joint.job import JointJob
from dialact.training.loop import Trainable, fit, say, uncollected
from dialact.training.mix import load_mix, weigh_groups, with_taught
from dialact.training.partial import labels
from dialact.training.scoring import score
from dialact.training.sentence.job import SentenceJob
from dialact.training.settings import Settings
from dialact.training.teacher import teacher_credits

Job = JointJob | SentenceJob  # a model with its data
# Each kind of job, by the name that an architecture's row gives.
_JOBS: dict[str, Callable[[list[Group], Any, torch.device], Job]] = {
    "joint": JointJob,
    "adapted": AdaptedJob,
    "sentence": SentenceJob,
}


def train(
    data: Sequence[Path], output: Path, settings: Settings, keep: Path | None, reading: Options
) -> Manifest:
    """Train and export. The checkpoint lies beside `output` until the end, or stays at `keep`."""
    output = output.resolve()
    _check_replaceable(output, keep)
    with uncollected():
        job = make_job(_load(data, settings, reading), settings)
    if job.export_may_fail:  # it had better do so before hours of training
        with TemporaryDirectory() as scratch:
            job.export(Path(scratch), quantise=False)
    checkpoint = keep or output.with_name(f"{output.name}.checkpoint.safetensors")
    progress = fit_job(job, checkpoint)
    say("Exporting and scoring the model")
    manifest = export(job, progress, output)
    if keep is None:
        checkpoint.unlink()
    return manifest


def _load(data: Sequence[Path], settings: Any, reading: Options) -> list[Group]:
    folders, mix = getattr(settings, "data", ()), getattr(settings, "mix", ())
    if folders or not mix:
        groups = load_groups(data, folders, reading)
        groups = weigh_groups(groups, settings) if mix else groups
    elif len(data) > 1:
        raise DialactError("mix names folders inside DATA, so give one DATA folder")
    else:
        groups = [(load_mix(data[0], settings, reading),)]
    if getattr(settings, "unlabelled", ()):
        groups[0] = (with_taught(groups[0][0], data[0], settings, reading),)
    return groups


def make_job(groups: list[Group], settings: Settings) -> Job:
    """The untrained model with its data. Whatever is wrong with the settings shows here."""
    return _JOBS[ARCHITECTURES[settings.architecture].job](groups, settings, best_device())


def fit_job(job: Job, checkpoint: Path) -> Progress:
    for dataset in job.datasets:
        size = len(labels(dataset.train))
        say(f"Tag set {dataset.tagset}: {len(dataset.names)} acts, {size:,} training segments")
    settings = job.settings
    name = getattr(settings, "base", "") or job.origin.name or settings.architecture
    say(f"Training {name} on {job.device}. If this stops, run it again to go on.")
    run = {**settings.of_weights(), "training data": digest(job.datasets)}
    if getattr(settings, "teacher_weight", 0):
        run["teacher"] = fingerprint(find_model(run["teacher"]))
    trainable: Trainable[Any] = job
    return fit(trainable, settings, Checkpoint(checkpoint, run))


def export(job: Job, progress: Progress, output: Path) -> Manifest:
    settings = asdict(job.settings)
    for key in settings.keys() & {"base", "vectors", "teacher", "pieces"}:
        settings[key] = shareable(settings[key])
    training = {
        "settings": settings,
        "best_epoch": progress.best_epoch,
        "weights": "int8" if job.settings.quantise else "float32",
        "data": list(map(_sizes, job.datasets)),
        "origin": job.origin.name,
        "temperatures": job.calibrate(),
    }
    credits = (
        *(credit for dataset in job.datasets for credit in dataset.credits),
        *job.origin.credits,
    )
    if teacher := getattr(job.settings, "teacher", ""):
        credits += tuple(teacher_credits(teacher))
    cuts = job.learned_cuts
    with staged(output) as folder:
        folder.mkdir()
        kind = job.export(folder, job.settings.quantise)
        manifest = Manifest(job.heads, kind, training, [], tuple(dict.fromkeys(credits)))
        write_manifest(manifest, folder)
        if job.settings.scored:
            write_manifest(manifest := replace(manifest, heads=job.calibrate_given(folder)), folder)
            datasets = [(dataset, dataset.tagset in cuts) for dataset in job.datasets]
            manifest = replace(manifest, scores=score(folder, datasets, job.settings))
        own = {language for dataset in job.datasets for language in dataset.languages}
        languages = tuple(sorted(own.union(job.origin.languages))) if own else ()
        manifest = replace(manifest, languages=languages)
        write_manifest(manifest, folder)
        (folder / CARD).write_text(card(manifest), "utf-8")
        _check_replaceable(output, None)  # files may have been put there while this trained
    return manifest


def _sizes(dataset: Dataset) -> dict[str, Any]:
    labelled = dataset.train[: len(dataset.train) - dataset.taught]
    sizes = {"conversations": len(labelled), "segments": len(labels(labelled))}
    if dataset.taught:
        sizes["taught_words"] = sum(len(c.words) for c in dataset.train[len(labelled) :])
    return {"tagset": dataset.tagset, **sizes}


def _check_replaceable(output: Path, checkpoint: Path | None) -> None:
    """A new model replaces the whole folder, so that must hold nothing but an older model."""
    if checkpoint and checkpoint.resolve().is_relative_to(output):
        raise DialactError(f"{checkpoint} is inside the model folder. Keep it elsewhere.")
    if checkpoint and checkpoint.is_dir():
        raise DialactError(f"{checkpoint} is a folder. Name a file for the checkpoint.")
    if output.exists():
        names = {path.name for path in output.iterdir()} if output.is_dir() else {output.name}
        if names and not {MANIFEST} <= names <= {MANIFEST, GRAPH, TOKENIZER, CARD, ENCODER}:
            raise DialactError(f"{output} exists and is not just a model. Choose another folder.")
