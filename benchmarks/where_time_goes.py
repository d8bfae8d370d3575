"""Profiles tagging on one thread: Python's stages, then the network's operators."""

import argparse
import io
import json
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from workload import workload

import dialact
from dialact.bundle.bundled import bundled_folder
from dialact.bundle.manifest import GRAPH
from dialact.formats import jsonl
from dialact.runtime.session import Session
from dialact.text.tokens import Floats, Ints


def run(inputs: list[Path], work: Path) -> None:
    seconds: Counter[str] = Counter()

    @contextmanager
    def timed(stage: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        seconds[stage] += time.perf_counter() - start

    predictor = dialact.load("swda")._predictors["swda"]
    batches: list[tuple[Ints, Ints]] = []

    def network(ids: Ints, features: Ints) -> Floats:
        batches.append((ids, features))
        with timed("Network"):
            return predictor.network(ids, features)

    with (path := work / "in.jsonl").open("w", encoding="utf-8") as stream:
        jsonl.write(workload(inputs)[:30], stream)
    with timed("Reading"):
        calls = list(dialact.read_all(path))
    with timed("Tokenising, blending and decoding"):
        tagged = list(map(replace(predictor, network=network), calls))
    with timed("Writing"):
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

    print("| Stage | Share of the time |\n| --- | --- |")
    for stage, spent in seconds.most_common():
        print(f"| {stage} | {spent / total:.1%} |")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="*", type=Path, help="transcripts; default: made-up calls")
    with tempfile.TemporaryDirectory() as scratch:
        run(parser.parse_args().inputs, Path(scratch))
