"""Works on several conversations at once, and gives the results in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")
Map = Callable[..., Iterator[Any]]


def ahead(
    work: Callable[[Item, Map], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """It reads one item ahead for each thread. `work` runs its network through the given map."""
    # Workers run the network. Feeders tokenise and decode, one more than there are workers,
    # so that batches are waiting whenever a worker finishes.
    workers, feeders = ThreadPoolExecutor(threads), ThreadPoolExecutor(threads + 1)
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(feeders.submit(work, item, workers.map))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        workers.shutdown(cancel_futures=True)
        feeders.shutdown(cancel_futures=True)
