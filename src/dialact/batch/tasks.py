"""Long tasks, each alone in a process of this machine or of a Ray cluster.

A task is drawn only when a worker is free for it. One whose process dies gives `None`.
"""

import multiprocessing
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from itertools import islice
from typing import Any, TypeVar

from dialact.batch.cluster import connected
from dialact.batch.local import follow_parent

Task = TypeVar("Task")
Result = TypeVar("Result")

DIED = "its process died, perhaps for lack of memory. Try fewer --workers."


def in_processes(
    work: Callable[[Task], Result], tasks: Iterator[Task], workers: int
) -> Generator[tuple[Task, Result | None], None, None]:
    """Each worker is a pool of its own, so that a death takes no other task with it."""

    def new() -> ProcessPoolExecutor:
        return ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), follow_parent)

    idle = [new() for _ in range(workers)]
    running: dict[Future[Result], tuple[Task, ProcessPoolExecutor]] = {}
    try:
        while True:
            for task in islice(tasks, len(idle)):
                pool = idle.pop()
                running[pool.submit(work, task)] = task, pool
            if not running:
                return
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                task, pool = running.pop(future)
                died = isinstance(future.exception(), BrokenProcessPool)
                idle.append(new() if died else pool)
                yield task, None if died else future.result()
    finally:
        if running:  # Ctrl-C must not wait for hours of training
            for process in multiprocessing.active_children():
                process.kill()
        for pool in idle:
            pool.shutdown()


def on_ray(
    work: Callable[[Task], Result], tasks: Iterator[Task], address: str, workers: int | None
) -> Generator[tuple[Task, Result | None], None, None]:
    """By default there is a worker for each GPU, or without any for each CPU."""
    with connected(address, workers) as ray:
        resources = ray.cluster_resources()
        gpus = int(resources.get("GPU", 0))
        size = workers or gpus or int(resources.get("CPU", 1))
        remote = ray.remote(num_cpus=1, num_gpus=min(gpus, 1), max_retries=1)(work)
        running: dict[Any, Task] = {}
        while True:
            running |= {remote.remote(task): task for task in islice(tasks, size - len(running))}
            if not running:
                return
            [ended], _ = ray.wait(list(running))
            try:
                result = ray.get(ended)
            except ray.exceptions.RayError:
                result = None
            yield running.pop(ended), result
