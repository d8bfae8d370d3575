"""Profiles tagging on one thread: Python's stages, then the network's operators."""

import argparse
import io
import json
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import dialact
from benchmarks.shared.timing import scratch, show
from benchmarks.shared.workload import add_inputs, saved, workload
from dialact.bundle.bundled import bundled_folder
from dialact.bundle.manifest import GRAPH
from dialact.formats import jsonl
from dialact.runtime.session import Session
from dialact.text.tokens import Floats, Ints


def run(inputs: list[Path], work: Path) -> None:
    seconds: Counter[str] = Counter()

    @contextmanager
    def stage_of(stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        seconds[stage] += time.perf_counter() - start

    predictor = dialact.load("swda")._predictors["swda"]
    batches: list[tuple[Ints, Ints]] = []

    def network(ids: Ints, features: Ints) -> Floats:
        batches.append((ids, features))
        with stage_of("Network"):
            return predictor.network(ids, features)

    path = saved(workload(inputs)[:30], work / "in.jsonl")
    with stage_of("Reading"):
        calls = list(dialact.read_all(path))
    with stage_of("Tokenising, blending and decoding"):
        tagged = list(map(replace(predictor, network=network), calls))
    with stage_of("Writing"):
        jsonl.write(tagged, io.StringIO())
    total = seconds.total() - seconds["Network"]
    seconds["Tokenising, blending and decoding"] -= seconds["Network"]

    session = Session((bundled_folder("swda") / GRAPH).read_bytes(), profile=str(work / "profile"))
    for batch in batches[:50]:
        session(ids=batch[0], features=batch[1])
    operators: Counter[str] = Counter()
    for event in json.loads(Path(session.inner.end_profiling()).read_text()):
        if event["cat"] == "Node":
            operators[event["args"]["op_name"]] += event["dur"]
    in_network = seconds.pop("Network")
    for name, duration in operators.items():
        share = duration / operators.total()
        seconds[f"Network: {name if share > 0.02 else 'other operators'}"] += in_network * share

    shares = ((stage, f"{spent / total:.1%}") for stage, spent in seconds.most_common())
    show(("Stage", "Share of the time"), shares)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add_inputs(parser)
    with scratch() as work:
        run(parser.parse_args().inputs, work)
