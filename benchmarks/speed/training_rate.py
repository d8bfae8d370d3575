"""Times training steps of the bundled model with float and with int8 products.

python -m benchmarks.speed.training_rate data/swda-70
"""

import sys
import time
from pathlib import Path

import torch

from dialact.training.architectures import resolve
from dialact.training.data import load_groups
from dialact.training.optimisers import make_optimiser
from dialact.training.run import make_job

WARM_UP, STEPS = 3, 30


def tokens_a_second(data: Path, matmul_precision: str) -> float:
    given = {"architecture": "adapted", "base": "swda", "freeze": "nothing", "boundaries": "data"}
    settings = resolve(given | {"matmul_precision": matmul_precision})
    job = make_job(load_groups([data], ()), settings)
    optimiser = make_optimiser(job.model.train(), settings)
    size = settings.batch * settings.window
    full = [batch for batch in job.batches(0) if sum(len(e.window.ids) for e in batch) == size]
    ends = []
    for batch in full[: WARM_UP + STEPS]:
        job.loss(batch).backward()
        optimiser.step()
        optimiser.zero_grad()
        ends.append(time.perf_counter())
    return STEPS * size / (ends[WARM_UP + STEPS - 1] - ends[WARM_UP - 1])


if __name__ == "__main__":
    plain, int8 = (tokens_a_second(Path(sys.argv[1]), kind) for kind in ("float", "int8"))
    print(f"Threads: {torch.get_num_threads()}")
    print(f"Tokens a second: float {plain:,.0f}, int8 {int8:,.0f}, ratio {int8 / plain:.2f}")
