"""Measures tagging a folder: the cost of a million words, or memory against the number of files."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path

import psutil
from workload import count_words, workload

from dialact import Conversation
from dialact.formats import jsonl
from dialact.runtime.tagger import cores


def write_tree(calls: Iterable[Conversation], folder: Path) -> Path:
    folder.mkdir()
    for number, call in enumerate(calls):
        with (folder / f"{number}.jsonl").open("w", encoding="utf-8") as stream:
            jsonl.write([call], stream)
    return folder


def measure(*arguments: object) -> tuple[float, float]:
    """Seconds, and the peak of the resident memory of all the command's processes in MB."""
    start, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "dialact", "tag", "--model=swda", *map(str, arguments)]
    run = psutil.Popen(command, stderr=subprocess.DEVNULL)
    while run.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = [run, *run.children(recursive=True)]
            peak = max(peak, sum(process.memory_info().rss for process in family))
        time.sleep(0.2)
    if run.returncode:
        sys.exit("dialact tag failed")
    return time.perf_counter() - start, peak / 1e6


def cost(calls: list[Conversation], work: Path) -> None:
    tree, tiny = write_tree(calls, work / "calls"), write_tree(short(calls, 2), work / "tiny")
    words = count_words(calls)
    print(f"{len(calls)} files, {words:,} words, {cores()} cores\n")
    print("| Workers | Seconds | Of which start-up | Core-minutes for a million more words |")
    print("| --- " * 4 + "|")
    for name, flags in (("Processes", []), ("Local Ray cluster", ["--ray"])):
        fixed, whole = (
            measure(folder, "-o", work / name / folder.name, *flags)[0] for folder in (tiny, tree)
        )
        minutes = (whole - fixed) * cores() / 60 * 1e6 / words
        print(f"| {name} | {whole:.1f} | {fixed:.1f} | {minutes:.1f} |", flush=True)


def memory(calls: list[Conversation], work: Path) -> None:
    print("| Files | Seconds | Peak MB, all processes |\n| --- | --- | --- |")
    for number in (2_000, 20_000):
        tree = write_tree(short(calls, number), work / str(number))
        seconds, peak = measure(tree, "-o", work / f"{number}-out")
        print(f"| {number:,} | {seconds:.1f} | {peak:.0f} |", flush=True)


def short(calls: list[Conversation], number: int) -> Iterable[Conversation]:
    """Conversations of a few words each."""
    turns = ((turn.speaker, " ".join(turn.text.split()[:6])) for c in cycle(calls) for turn in c)
    return (Conversation.from_turns([turn]) for turn in islice(turns, number))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=("cost", "memory"))
    parser.add_argument("inputs", nargs="*", type=Path, help="transcripts; default: made-up calls")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        {"cost": cost, "memory": memory}[options.measure](workload(options.inputs), Path(scratch))
