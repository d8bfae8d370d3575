"""Runs workers as processes of this machine."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from itertools import islice

from dialact.batch.worker import ArchiveSettings, Outcome, Worker
from dialact.formats.tree import Item

_AHEAD = 3  # files handed out for each process
_MOST_ON_WINDOWS = 61  # processes in one pool
_DIED = "its process died twice, perhaps for lack of memory. Split the file."

_worker: Worker


def run(
    job: ArchiveSettings, items: Iterable[Item], processes: int
) -> Generator[Outcome, None, None]:
    waiting = iter(items)
    processes = min(processes, _MOST_ON_WINDOWS) if sys.platform == "win32" else processes
    while lost := (yield from _until_broken(job, waiting, processes)):
        for item in lost:  # each alone, to find the one that kills its process
            if (yield from _until_broken(job, iter([item]), 1)):
                yield Outcome(item.name, "failed", messages=(_DIED,))


def _until_broken(
    job: ArchiveSettings, items: Iterator[Item], processes: int
) -> Generator[Outcome, None, list[Item]]:
    """Work through the items. If a process dies, stop and return those that were under way."""
    pool = ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _start, (job,))
    running: dict[Future[Outcome], Item] = {}
    in_hand: list[Item] = []
    try:
        while True:
            in_hand = list(islice(items, _AHEAD * processes - len(running)))
            while in_hand:
                running[pool.submit(_work, in_hand[0])] = in_hand[0]
                del in_hand[0]
            if not running:
                return []
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                yield future.result()
                del running[future]
    except BrokenProcessPool:
        return [*running.values(), *in_hand]
    finally:
        pool.shutdown(cancel_futures=True)


def _start(job: ArchiveSettings) -> None:
    global _worker
    _worker = Worker(job)
    follow_parent()


def follow_parent() -> None:
    """Make a worker end when its parent does, even by SIGKILL."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work(item: Item) -> Outcome:
    return _worker(item)
