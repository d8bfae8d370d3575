"""Runs a recipe: checks every case, skips the finished runs, and stores the others as they end."""

import shutil
import sys
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from filelock import FileLock, Timeout
from tqdm import tqdm

from dialact.batch import tasks
from dialact.core.errors import DialactError
from dialact.core.files import atomic_text, remove_leftovers
from dialact.core.machine import cores
from dialact.formats import jsonl
from dialact.formats.markup import printable
from dialact.study.names import run_name
from dialact.study.recipe import Case, Recipe
from dialact.study.search import suggest
from dialact.study.store import ABOUT, PREDICTIONS, REFERENCE, Row, Store, label
from dialact.study.work import WORK, Corpus, Run, loaded, work
from dialact.training.data import Dataset, digest
from dialact.training.loop import say
from dialact.training.run import make_job

# Only these can be wrong in a way that shows once files are opened.
_NEED_FILES = (
    *("architecture", "base", "vectors", "dimension", "cased", "punctuation", "freeze"),
    *("units", "window", "pretrained"),
)


@dataclass(frozen=True)
class Means:
    """Where the runs happen, and what they leave."""

    workers: int | None = None
    ray: str | None = None
    keep: Collection[str] = ()


def run_study(recipe: Recipe, corpora: Mapping[str, Corpus], folder: Path, means: Means) -> Store:
    """`corpora` gives the place of each of the recipe's `data` names."""
    if folder.exists() and not (folder / ABOUT).exists() and _has_files(folder):
        raise DialactError(f"{folder} exists and is not a study. Choose another folder.")
    data = _check(recipe, corpora)
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(folder / ".lock", blocking=False):
            study = _Study(recipe, corpora, data, folder.resolve(), means)
            del data  # the workers load their own
            return study.run()
    except Timeout:
        raise DialactError(f"another study is running in {folder}. Wait for it.") from None


def _has_files(folder: Path) -> bool:
    return not folder.is_dir() or any(
        path.name not in (WORK, "runs.jsonl") and not path.name.startswith(".")
        for path in folder.iterdir()
    )


def _check(recipe: Recipe, corpora: Mapping[str, Corpus]) -> dict[str, Dataset]:
    """Load each corpus and build each kind of model once, before any trains."""
    data, seen = {}, set()
    for case in sorted(recipe.cases, key=lambda case: (case.data, -case.given.get("length", 0))):
        groups = loaded(corpora[case.data])
        data[case.data] = groups[0][0]
        settings = case.settings(0)
        kind = case.data, *(getattr(settings, key, None) for key in _NEED_FILES)
        if kind not in seen:
            seen.add(kind)
            make_job(groups, settings)
    loaded.cache_clear()
    return data


def _described(name: str, dataset: Dataset) -> str:
    train, val, test = (
        sum(map(len, split)) for split in (dataset.train, dataset.val, dataset.test)
    )
    return f"{name} has {train:,} training and {val:,} validation segments, and " + (
        f"{test:,} for testing."
        if test
        else "no test data. The validation scores also chose the weights, so they flatter."
    )


class _Study:
    def __init__(
        self,
        recipe: Recipe,
        corpora: Mapping[str, Corpus],
        data: Mapping[str, Dataset],
        folder: Path,
        means: Means,
    ) -> None:
        self.recipe, self.corpora, self.means = recipe, corpora, means
        self.keep = {*means.keep, *[PREDICTIONS] * recipe.analyse}
        self.digests = {
            name: digest([dataset, replace(dataset, train=[], val=dataset.test)])
            for name, dataset in data.items()
        }
        self.known = Store.open(folder).rows if (folder / ABOUT).exists() else {}
        self.store = Store(folder, recipe.title, recipe.compare, recipe.tags, list(recipe.space))
        self.store.metric, self.store.analyse = recipe.metric, recipe.analyse
        self.store.corpora = [_described(corpora[name].path.name, data[name]) for name in data]
        # Seed by seed, so that a study that is cut short has compared everything.
        rounds = max(len(case.seeds) for case in recipe.cases)
        self.plan = [
            (case, seed, trial)
            for trial in range(1, recipe.trials + 1) or [0]
            for place in range(rounds)
            for case in recipe.cases
            for seed in case.seeds[place : place + 1]
        ]
        self.order = {self._name(*planned): place for place, planned in enumerate(self.plan)}
        if len(self.order) < len(self.plan):
            raise DialactError("two cases of the recipe come to the same settings. Remove one.")
        self.store.planned = len(self.plan)
        self.store.rows = {
            n: replace(row, varied=None) for n, row in self.known.items() if not row.error
        }
        for name, (case, _, trial) in zip(self.order, self.plan, strict=True):
            if row := self.store.rows.get(name):
                row.varied = self._varied(case, trial, row.settings)
        if recipe.analyse:
            self.store.save()
            [dataset] = data.values()
            with atomic_text(folder / PREDICTIONS / REFERENCE) as stream:
                jsonl.write(dataset.test or dataset.val, stream)

    def run(self) -> Store:
        store, means = self.store, self.means
        done = len(store.current)
        if others := len(store.rows) - done:
            say(f"{others} stored runs have other settings or data. They are kept, but left out.")
        say("\n".join([*store.corpora, f"{done} of {store.planned} runs are already done."]))
        for kind in sorted(self.keep):
            kept = {path.stem for path in (store.folder / kind).glob("*")}
            if lacking := sum(row.run not in kept for row in store.current):
                say(
                    f"Warning: {lacking} finished runs kept no {kind}. For those, use a new folder."
                )
        remove_leftovers(store.folder)
        store.save()
        if left := store.planned - done:
            (store.folder / WORK).mkdir(exist_ok=True)
            workers = min(left, means.workers or (1 if torch.cuda.is_available() else cores()))
            runs = self._runs(threads=1 if means.ray else max(1, cores() // workers))
            ended = (
                tasks.on_ray(work, runs, means.ray, means.workers)
                if means.ray
                else tasks.in_processes(work, runs, workers)
            )
            quiet = not sys.stderr.isatty()
            with closing(ended), tqdm(total=store.planned, initial=done, disable=quiet) as bar:
                for run, row in ended:
                    self._record(run, row or run.row(error=tasks.DIED))
                    bar.update()
        if not any(row.error for row in store.current):
            shutil.rmtree(store.folder / WORK, ignore_errors=True)
        return store

    def _runs(self, threads: int) -> Iterator[Run]:
        """Lazily, so that a search's next trial learns from those that have ended."""
        store, space = self.store, self.recipe.space
        for name, (case, seed, trial) in zip(self.order, self.plan, strict=True):
            if name in store.rows:
                continue
            chosen = {}
            if trial:
                names = (self._name(case, seed, earlier) for earlier in range(1, trial))
                tried = [store.rows[name] for name in names if name in store.rows]
                chosen = suggest(space, tried, (seed * 100_003 + trial) % 2**32)
            run = Run(
                name,
                self._varied(case, trial, chosen),
                self.corpora[case.data],
                case.settings(seed, **chosen),
                store.folder,
                self.keep,
                threads,
            )
            if trial:  # an earlier attempt may have had other values
                run.checkpoint.unlink(missing_ok=True)
            yield run

    def _record(self, run: Run, row: Row) -> None:
        store = self.store
        rows = (store.rows | {row.run: row}).items()
        store.rows = dict(sorted(rows, key=lambda item: self.order.get(item[0], len(self.order))))
        store.save()
        if not row.error:
            run.checkpoint.unlink(missing_ok=True)
            run.log.unlink(missing_ok=True)
        what = ", ".join(
            f"{key} {label(value):.40}" for key, value in {**run.varied, "seed": row.seed}.items()
        )
        shown = (f"{k} {row.scores[k]:.2f}" for k in ("val_accuracy", "val_der") if k in row.scores)
        outcome = f"failed: {row.error}" if row.error else f"{next(shown)} in {row.seconds:.0f} s"
        tqdm.write(
            printable(f"[{len(store.current)}/{store.planned}] {what}: {outcome}"), sys.stderr
        )

    def _varied(self, case: Case, trial: int, values: Mapping[str, Any]) -> dict[str, Any]:
        searched = {"trial": trial, **{key: values[key] for key in self.recipe.space}}
        return case.varied | (searched if trial else {})

    def _name(self, case: Case, seed: int, trial: int) -> str:
        search = [trial, self.recipe.space] if trial else []
        return run_name(self.digests[case.data], case.settings(seed), search, self.known)
