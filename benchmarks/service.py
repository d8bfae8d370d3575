"""Times the service under parallel clients, beside the command. Run it when idle."""

import argparse
import json
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from speed import time_command
from workload import count_words, workload

from dialact import Conversation
from dialact.formats import jsonl
from dialact.runtime.tagger import default_threads

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from processes import service


def run(options: argparse.Namespace, work: Path) -> None:
    calls = workload(options.inputs)
    with (work / "in.jsonl").open("w", encoding="utf-8") as stream:
        jsonl.write(calls, stream)
    command, _ = time_command(work / "in.jsonl", work / "out.jsonl", default_threads())

    with service(work, "--model", "swda") as client, ThreadPoolExecutor(options.clients) as pool:

        def ask(call: Conversation) -> list[object]:
            turns = [{"speaker": turn.speaker, "text": turn.text} for turn in call]
            body = {"conversation": call.id, "turns": turns}
            return client.post("/v1/tag", json=body).raise_for_status().json()["segments"]

        start = time.perf_counter()
        answers = [segment for segments in pool.map(ask, calls) for segment in segments]
        served = time.perf_counter() - start
    if answers != [json.loads(line) for line in (work / "out.jsonl").read_bytes().splitlines()]:
        sys.exit("the service's answers differ from the command's")
    words = count_words(calls)
    print(f"The command tags {words:,} words at {words / command:,.0f} a second.")
    print(
        f"The service gives {options.clients} clients the same answers at {words / served:,.0f} "
        f"words a second, which is {command / served:.0%} of that."
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("inputs", nargs="*", type=Path, help="transcripts; default: made-up calls")
    parser.add_argument("--clients", type=int, default=16)
    with tempfile.TemporaryDirectory() as scratch:
        run(parser.parse_args(), Path(scratch))
