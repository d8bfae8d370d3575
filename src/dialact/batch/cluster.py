"""Runs workers as the actors of a Ray Data pipeline."""

import json
import logging
import os
from collections.abc import Generator, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from dialact.batch.worker import ArchiveSettings, Outcome, Worker
from dialact.core.errors import DialactError
from dialact.formats.replacing import STATE
from dialact.formats.tree import Item

_MOST_FILES_A_TASK = 32
_LEAST_TASKS_A_WORKER = 8
_RETRIES = 5  # without a limit, a file that kills its worker would be tried for ever

# The environment of a cluster that keeps to this machine. Even with statistics off, Ray asks the
# clouds' metadata addresses where it is running; a proxy without a host stops that unsent.
PRIVATE = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, this means the loopback address
    "RAY_USAGE_STATS_ENABLED": "0",
    "http_proxy": "http://:0",
    "no_proxy": "",
    "NO_PROXY": "",  # requests reads this where the other is empty
}


class Tag:
    """Items and outcomes travel as JSON, since Arrow cannot hold every file name."""

    def __init__(self, job: ArchiveSettings) -> None:
        self.worker = Worker(job)

    def __call__(self, batch: dict[str, Any]) -> dict[str, list[str]]:
        job = self.worker.job
        if not (job.source.is_dir() and (job.output / STATE).is_dir()):
            raise DialactError(f"every node must see {job.source} and {job.output}")
        outcomes = (self.worker(Item(*json.loads(item))) for item in batch["item"])
        return {"outcome": [json.dumps(outcome) for outcome in outcomes]}


@contextmanager
def connected(address: str, workers: int | None) -> Iterator[Any]:
    """The `ray` module, joined to any address that `ray.init` takes. `local` starts a cluster."""
    if address == "local":
        os.environ.update(PRIVATE)
    if address.startswith("ray://"):
        raise DialactError("dialact cannot use a ray:// address. Run this on a node, with auto.")
    import ray

    own = {"num_cpus": workers, "include_dashboard": False}
    settings: dict[str, Any] = own if address == "local" else {}
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False, **settings)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise DialactError(f"cannot reach Ray at {address!r}: {_last_line(error)}") from None
    try:
        yield ray
    except ray.exceptions.RayError as error:
        raise DialactError(
            f"the Ray job stopped: {_last_line(error)}. Finished work is kept; run it again."
        ) from None
    finally:
        ray.shutdown()


def run(
    job: ArchiveSettings, items: Iterable[Item], address: str, workers: int | None
) -> Generator[Outcome, None, None]:
    """By default there is a worker for each CPU."""
    with connected(address, workers):
        import ray.data

        logging.getLogger("ray.data").setLevel(logging.CRITICAL)
        ray.data.DataContext.get_current().enable_progress_bars = False
        rows = [json.dumps(item) for item in items]
        size = min(len(rows), workers or int(ray.cluster_resources().get("CPU", 1)))
        tasks = max(len(rows) // _MOST_FILES_A_TASK, min(len(rows), size * _LEAST_TASKS_A_WORKER))
        outcomes = ray.data.from_items(rows, override_num_blocks=tasks).map_batches(
            Tag,
            fn_constructor_args=(job,),
            compute=ray.data.ActorPoolStrategy(min_size=1, initial_size=size, max_size=size),
            batch_size=None,
            num_cpus=1,
            max_task_retries=_RETRIES,
        )
        for batch in outcomes.iter_batches(batch_size=None):
            yield from (Outcome(*json.loads(outcome)) for outcome in batch["outcome"])


def _last_line(error: Exception) -> str:
    return str(error).strip().rpartition("\n")[2].rstrip(".")
