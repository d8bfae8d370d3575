"""Processes that make examples, as one cannot keep a GPU busy."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

import torch
from torch.utils.data import DataLoader

from dialact.core.machine import default_threads

Item = TypeVar("Item")
Result = TypeVar("Result")


def workers_for(device: torch.device) -> int:
    """They share the corpus by forking, which only Linux does safely."""
    return default_threads() if device.type == "cuda" and sys.platform == "linux" else 0


def in_processes(
    work: Callable[[Item], Result], items: Sequence[Item], workers: int
) -> Iterator[Result]:
    """As `map`, but any workers start on all the items at once."""
    if not workers:
        return map(work, items)
    dataset: Any = items
    loader = DataLoader(
        dataset,
        batch_size=None,
        num_workers=workers,
        collate_fn=work,  # type: ignore[arg-type]
        worker_init_fn=lambda _: _give_way(),
        multiprocessing_context="fork",
        prefetch_factor=-(-len(items) // workers),
    )
    return iter(loader)


def _give_way() -> None:
    os.nice(10)
