"""Times reading a long transcript in each format, as a share of tagging it. Run it when idle."""

import argparse
import logging
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from workload import workload

import dialact

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from exports import EXPORTS
from samples import WRITERS, Turn


def seconds(work: Callable[[], object], repeats: int) -> tuple[float, float]:
    """The least time on the clock, and the least of all threads' CPU time."""
    runs = []
    for _ in range(repeats):
        start, used = time.perf_counter(), time.process_time()
        work()
        runs.append((time.perf_counter() - start, time.process_time() - used))
    return min(wall for wall, _ in runs), min(cpu for _, cpu in runs)


def run(words: int, repeats: int, only: list[str], folder: Path) -> None:
    turns: list[Turn] = []
    said = (s.text.replace('"', "").replace(";", ",") for c in workload([]) for s in c)
    spoken = 0
    while spoken < words:
        text = next(said)
        start = spoken // 2 + len(turns) + 1
        turns.append(
            Turn(("Ann", "Bo")[len(turns) % 2], text, start, start + len(text.split()) / 4)
        )
        spoken += len(text.split())
    tagger = dialact.load("swda")
    conversation = dialact.Conversation.from_turns(turn[:2] for turn in turns)
    tagging, tagging_cpu = seconds(partial(tagger.tag, conversation), repeats)
    print(f"Tagging {spoken:,} words takes {tagging:.1f} s, and {tagging_cpu:.1f} s of CPU.\n")
    print("| Sample | Share of tagging's time | Of its CPU time | CPU for four times the length |")
    print("| --- | --- | --- | --- |")
    writers = WRITERS | {name: export.write for name, export in EXPORTS.items()}
    for name in only or writers:
        times = []
        for part in (turns[: len(turns) // 4], turns):
            content = writers[name](part)
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
            times.append(seconds(partial(dialact.read, folder / name), repeats))
        (_, short), (wall, cpu) = times
        shares = f"{wall / tagging:.1%} | {cpu / tagging_cpu:.1%}"
        print(f"| {name} | {shares} | {cpu / short:.1f} times |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=100_000, help="about ten hours of talk")
    parser.add_argument("--repeats", type=int, default=3, help="the best of them counts")
    parser.add_argument("only", nargs="*", metavar="SAMPLE", help="default: all")
    options = parser.parse_args()
    logging.getLogger("dialact").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as scratch:
        run(options.words, options.repeats, options.only, Path(scratch))
