"""Measures tagging a folder: the cost of a million words, or memory against the number of files."""

import argparse
from collections.abc import Iterable
from itertools import cycle, islice
from pathlib import Path

from benchmarks.shared.timing import Taken, scratch, show, timed_command
from benchmarks.shared.workload import add_inputs, count_words, saved, workload
from dialact import Conversation
from dialact.core.machine import cores


def write_tree(calls: Iterable[Conversation], folder: Path) -> Path:
    folder.mkdir()
    for number, call in enumerate(calls):
        saved([call], folder / f"{number}.jsonl")
    return folder


def measure(*arguments: object) -> Taken:
    return timed_command("tag", "--model=swda", *arguments)


def cost(calls: list[Conversation], work: Path) -> None:
    tree, tiny = write_tree(calls, work / "calls"), write_tree(short(calls, 2), work / "tiny")
    words = count_words(calls)
    print(f"{len(calls)} files, {words:,} words, {cores()} cores\n")
    rows = []
    for name, flags in (("Processes", []), ("Local Ray cluster", ["--ray"])):
        fixed, whole = (
            measure(own, "-o", work / name / own.name, *flags).seconds for own in (tiny, tree)
        )
        minutes = (whole - fixed) * cores() / 60 * 1e6 / words
        rows.append((name, f"{whole:.1f}", f"{fixed:.1f}", f"{minutes:.1f}"))
    show(("Workers", "Seconds", "Of which start-up", "Core-minutes for a million more words"), rows)


def memory(calls: list[Conversation], work: Path) -> None:
    rows = []
    for number in (2_000, 20_000):
        tree = write_tree(short(calls, number), work / str(number))
        taken = measure(tree, "-o", work / f"{number}-out")
        rows.append((f"{number:,}", f"{taken.seconds:.1f}", f"{taken.megabytes:.0f}"))
    show(("Files", "Seconds", "Peak MB, all processes"), rows)


def short(calls: list[Conversation], number: int) -> Iterable[Conversation]:
    """Conversations of a few words each."""
    turns = ((turn.speaker, " ".join(turn.text.split()[:6])) for c in cycle(calls) for turn in c)
    return (Conversation.from_turns([turn]) for turn in islice(turns, number))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=("cost", "memory"))
    add_inputs(parser)
    options = parser.parse_args()
    with scratch() as work:
        {"cost": cost, "memory": memory}[options.measure](workload(options.inputs), work)
