"""A whole training run: data in, model folder out."""

import gc
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch

from dialact.bundle.card import card
from dialact.bundle.manifest import (
    CARD,
    GRAPH,
    MANIFEST,
    TOKENIZER,
    Head,
    Manifest,
    write_manifest,
)
from dialact.core.errors import DialactError
from dialact.core.files import staged
from dialact.formats.source import Options
from dialact.metrics.evaluation import Protocol, evaluate
from dialact.runtime.tagger import load
from dialact.training.checkpoint import Checkpoint, Progress
from dialact.training.data import Task, digest, load_groups
from dialact.training.export import export_graph
from dialact.training.fused import can_fuse
from dialact.training.joint import JointJob
from dialact.training.loop import fit, say
from dialact.training.settings import Settings


def train(
    data: Sequence[Path], output: Path, settings: Settings, keep: Path | None, reading: Options
) -> Manifest:
    """Train and export. The checkpoint lies beside `output` until the end, or stays at `keep`."""
    output = output.resolve()
    _check_replaceable(output, keep)
    groups = load_groups(data, settings.data, reading)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    job = JointJob(groups, settings, device)
    if not can_fuse(job.model):  # tracing can fail, and had better do so before hours of training
        export_graph(job.model, settings.window, job.samples(), quantise=False)
        job.model.to(device)
    for task in job.tasks:
        size = sum(map(len, task.train))
        say(f"Tag set {task.tagset}: {len(task.names)} acts, {size:,} training segments")
    checkpoint = Checkpoint(
        keep or output.with_name(f"{output.name}.checkpoint.safetensors"),
        {**settings.of_weights(), "training data": digest(groups)},
    )
    say(f"Training {settings.base} on {device}. If this stops, run it again to go on.")
    gc.freeze()  # or the collector would walk the corpus's millions of words again and again
    try:
        progress = fit(job, settings, checkpoint)
        say("Exporting and scoring the model")
        manifest = _export(job, progress, output)
    finally:
        gc.unfreeze()
    if keep is None:
        checkpoint.path.unlink()
    return manifest


def _check_replaceable(output: Path, checkpoint: Path | None) -> None:
    """A new model replaces the whole folder, so that must hold nothing but an older model."""
    if checkpoint and checkpoint.resolve().is_relative_to(output):
        raise DialactError(f"{checkpoint} is inside the model folder. Keep it elsewhere.")
    if checkpoint and checkpoint.is_dir():
        raise DialactError(f"{checkpoint} is a folder. Name a file for the checkpoint.")
    if output.exists():
        names = {path.name for path in output.iterdir()} if output.is_dir() else {output.name}
        if names and not {MANIFEST} <= names <= {MANIFEST, GRAPH, TOKENIZER, CARD}:
            raise DialactError(f"{output} exists and is not just a model. Choose another folder.")


def _export(job: JointJob, progress: Progress, output: Path) -> Manifest:
    settings = job.settings
    base = Path(settings.base).resolve().name if Path(settings.base).is_dir() else settings.base
    manifest = Manifest(
        {t.tagset: Head(t.names, job.columns[t.tagset].start, t.style) for t in job.tasks},
        job.vocabulary,
        settings.window,
        job.overlap,
        settings.threshold,
        training={
            "settings": asdict(replace(settings, base=base)),
            "best_epoch": progress.best_epoch,
            "weights": "int8" if settings.quantise else "float32",
            "data": [
                {
                    "tagset": task.tagset,
                    "conversations": len(task.train),
                    "segments": sum(map(len, task.train)),
                    **task.source,
                }
                for task in job.tasks
            ],
        },
        scores=[],
    )
    graph = export_graph(job.model, settings.window, job.samples(), settings.quantise)
    with staged(output) as folder:
        folder.mkdir()
        (folder / GRAPH).write_bytes(graph)
        job.tokenizer.save(str(folder / TOKENIZER), pretty=False)
        write_manifest(manifest, folder)
        manifest = replace(manifest, scores=_scores(folder, job.tasks))
        write_manifest(manifest, folder)
        (folder / CARD).write_text(card(manifest), "utf-8")
        _check_replaceable(output, None)  # files may have been put there while this trained
    return manifest


def _scores(folder: Path, tasks: list[Task]) -> list[dict[str, Any]]:
    """Score the exported model as a user would run it: on test data, or else validation data."""
    tagger = load(folder)
    rows = []
    for task in tasks:
        split, conversations = ("test", task.test) if task.test else ("val", task.val)
        for text, references in task.conditions(conversations).items():
            predictions = tagger.pipe(references, tagset=task.tagset)
            result = evaluate(references, predictions, Protocol(resamples=0))
            ratio = result["predicted_segments"] / max(1, result["reference_segments"])
            rows.append(
                {"tagset": task.tagset, "split": split, "text": text}
                | {key: round(result[key], 2) for key in ("dser", "segwer", "der", "jointwer")}
                | {"segment_ratio": round(ratio, 3), "signature": result["signature"]}
            )
    return rows
