"""One run of a study, as a worker does it."""

import time
from collections.abc import Collection
from contextlib import redirect_stderr
from dataclasses import asdict, dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any

import torch

from dialact.core.errors import DialactError
from dialact.core.files import atomic_text
from dialact.formats import jsonl
from dialact.formats.source import Options
from dialact.metrics.evaluation import Protocol, evaluate
from dialact.study.store import ABOUT, PREDICTIONS, Row
from dialact.training.data import Group, load_groups
from dialact.training.run import export, fit_job, make_job
from dialact.training.settings import JointSettings, Settings

WORK = "work"  # the checkpoints and logs of unfinished runs

_JOINT = ("dser", "segwer", "der", "jointwer", "micro_f1", "macro_f1")


@dataclass(frozen=True)
class Corpus:
    path: Path
    reading: Options = field(hash=False)


@dataclass(frozen=True)
class Run:
    name: str
    varied: dict[str, Any]
    data: Corpus
    settings: Settings
    folder: Path
    keep: Collection[str]
    threads: int

    @property
    def checkpoint(self) -> Path:
        return self.folder / WORK / f"{self.name}.safetensors"

    @property
    def log(self) -> Path:
        return self.checkpoint.with_suffix(".log")

    def row(self, **outcome: Any) -> Row:
        settings = self.settings
        return Row(self.name, self.varied, settings.seed, settings=asdict(settings), **outcome)


@lru_cache(maxsize=2)
def loaded(corpus: Corpus) -> list[Group]:
    return load_groups([corpus.path], (), corpus.reading)


def work(run: Run) -> Row:
    """Train and score. Whatever goes wrong is this run's result, and leaves the others alone."""
    if not (run.folder / ABOUT).is_file():
        return run.row(error=f"every node must see {run.folder}")
    torch.set_num_threads(run.threads)
    started, used = time.monotonic(), time.process_time()
    try:
        with run.log.open("a", encoding="utf-8") as log, redirect_stderr(log):
            outcome = _train_and_score(run)
    except DialactError as error:
        outcome = {"error": str(error)}
    except Exception as error:
        outcome = {"error": f"{type(error).__name__}: {error}"}
    seconds, used = time.monotonic() - started, time.process_time() - used
    return run.row(seconds=round(seconds, 1), cpu_seconds=round(used, 1), **outcome)


def _train_and_score(run: Run) -> dict[str, Any]:
    job = make_job(loaded(run.data), run.settings)
    progress = fit_job(job, run.checkpoint)
    [dataset] = job.datasets
    scores: dict[str, float] = {}
    for split, references in (("val", dataset.val), ("test", dataset.test)):
        if not references:
            continue
        predictions = job.predict(dataset, references)
        result = evaluate(references, predictions, Protocol(resamples=0))
        if isinstance(run.settings, JointSettings):
            own = {key: result[key] for key in _JOINT}
            own["segment_ratio"] = result["predicted_segments"] / result["reference_segments"]
            papers = evaluate(references, predictions, Protocol(True, True, resamples=0))
            own |= {f"paper_{key}": papers[key] for key in _JOINT}
        else:
            acts = result["per_act"].values()
            own = {
                "accuracy": result["accuracy"],
                "macro_f1": sum(a["f1"] for a in acts) / len(acts),
            }
        scores |= {f"{split}_{key}": round(value, 4) for key, value in own.items()}
    if "predictions" in run.keep:
        with atomic_text(run.folder / PREDICTIONS / f"{run.name}.jsonl") as stream:
            jsonl.write(predictions, stream)
    if "models" in run.keep:
        export(job, progress, run.folder / "models" / run.name)
    tags = {act: round(row["f1"], 2) for act, row in result["per_act"].items()}
    return {"scores": scores | {"best_epoch": progress.best_epoch}, "tags": tags}
