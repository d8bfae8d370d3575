"""The one way in which benchmarks take times and print them."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from threading import Event, Thread
from typing import NamedTuple

import psutil

from dialact.core.markdown import table

_DIALACT = sys.executable, "-m", "dialact"


class Taken(NamedTuple):
    seconds: float
    cpu_seconds: float = 0.0  # of this process's threads
    megabytes: float = 0.0  # the peak of a command's processes together


def timed(work: Callable[[], object], repeats: int = 1) -> Taken:
    """The best of some runs."""
    runs = []
    for _ in range(repeats):
        start, used = time.perf_counter(), time.process_time()
        work()
        runs.append((time.perf_counter() - start, time.process_time() - used))
    return Taken(*map(min, zip(*runs, strict=True)))


def timed_command(*arguments: object) -> Taken:
    """A `dialact` command, from start-up to exit. What it prints is dropped."""
    peak, ended = 0, Event()

    def watch() -> None:
        nonlocal peak
        while not ended.wait(0.05):
            with suppress(psutil.Error):
                family = [run, *run.children(recursive=True)]
                peak = max(peak, sum(process.memory_info().rss for process in family))

    with TemporaryFile() as errors, open(os.devnull, "w") as nowhere:  # noqa: PTH123
        start = time.perf_counter()
        run = psutil.Popen([*_DIALACT, *map(str, arguments)], stdout=nowhere, stderr=errors)
        Thread(target=watch).start()
        failed, seconds = run.wait(), time.perf_counter() - start
        ended.set()
        errors.seek(0)
        if failed:
            sys.exit(errors.read().decode())
    return Taken(seconds, megabytes=peak / 1e6)


@contextmanager
def running(*arguments: object) -> Iterator[str]:
    """The address of `dialact serve` or `dialact review`."""
    command = [*_DIALACT, *map(str, arguments), "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        try:
            address = next(m[0] for line in process.stderr if (m := re.search(r"http\S+", line)))
            Thread(
                target=process.stderr.read, daemon=True
            ).start()  # or its log would fill the pipe
            yield address
        finally:
            process.kill()


@contextmanager
def scratch() -> Iterator[Path]:
    with TemporaryDirectory() as folder:
        yield Path(folder)


def show(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    print(table(header, rows), end="\n\n", flush=True)
