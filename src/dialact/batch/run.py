"""One run over a tree: its lock, its progress, and its list of failures."""

import sys
from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing, contextmanager, suppress

from filelock import FileLock, Timeout
from tqdm import tqdm

from dialact.batch.receipts import REMOVED, retire_stale
from dialact.batch.worker import ArchiveSettings, Outcome, Worker
from dialact.core.errors import DialactError, warn
from dialact.core.files import atomic_text, remove_leftovers
from dialact.formats.delimited import write_rows
from dialact.formats.markup import printable
from dialact.formats.replacing import STATE
from dialact.formats.speakers import refuse_unheard, unheard
from dialact.formats.tree import DONE, Item, Tree

Runner = Callable[[ArchiveSettings, Iterable[Item]], Generator[Outcome, None, None]]

FAILED = STATE / "failed.csv"


def tag_tree(job: ArchiveSettings, runner: Runner) -> Counter[str]:
    """Tag every transcript. Gives the number of files with each status, and of new `words`."""
    tree = Tree(
        job.source,
        job.output,
        every_file=bool(job.reading.format),
        results=False,
        pairing=job.pairing,
        with_siblings=not job.apart,
    )
    total = tree.survey()
    _check_speakers(job, tree)
    (job.output / DONE).mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(job.output / STATE / "lock").acquire(blocking=False)
    except Timeout:
        raise DialactError(f"another run is writing to {job.output}. Wait for it.") from None
    totals: Counter[str] = Counter()
    failures = []
    interval = 0.2 if sys.stderr.isatty() else 30
    with (
        lock,
        _tidied(job, tree),
        closing(runner(job, tree)) as outcomes,
        tqdm(total=total, unit=" files", mininterval=interval, maxinterval=60) as bar,
    ):
        for name, status, words, messages in outcomes:
            totals.update({status: 1, "words": words})
            bar.update()
            for message in messages:
                if status == "failed":
                    failures.append((name, message))
                line = f"Failed: {name}: {message}" if status == "failed" else f"Warning: {message}"
                bar.write(printable(line), sys.stderr)
        with atomic_text(job.output / FAILED) as stream:
            write_rows(("file", "reason"), sorted(failures), stream)
    return totals


def _check_speakers(job: ArchiveSettings, tree: Tree) -> None:
    """Reads on until everyone who is to be renamed has spoken, which is usually in one file."""
    heard: set[str] = set()
    for item in tree:
        if not unheard(job.reading.speakers, heard):
            return
        with suppress(DialactError):  # it fails in its own turn
            heard |= Worker(job).read(item).heard
    refuse_unheard(job.reading.speakers if heard else (), heard)


@contextmanager
def _tidied(job: ArchiveSettings, tree: Tree) -> Iterator[None]:
    """Tidy before the run, in case it is killed too, and after it, for workers that died in it."""
    remove_leftovers(job.output)
    if retired := retire_stale(job.output, job.source, tree):
        warn(
            f"moved {len(retired):,} result{'s' * (len(retired) > 1)} of inputs that were renamed "
            f"or removed to {job.output / REMOVED}, such as {retired[0]}"
        )
    try:
        yield
    finally:
        remove_leftovers(job.output)
