"""Times reading a long transcript in each format, as a share of tagging it. Run it when idle."""

import argparse
import logging
import sys
from functools import partial
from pathlib import Path

import dialact
from benchmarks.shared.timing import scratch, show, timed
from benchmarks.shared.workload import workload

sys.path.append(str(Path(__file__).parents[2] / "tests"))
from exports import EXPORTS
from samples import WRITERS, Turn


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
    tagging, tagging_cpu, _ = timed(partial(tagger.tag, conversation), repeats)
    print(f"Tagging {spoken:,} words takes {tagging:.1f} s, and {tagging_cpu:.1f} s of CPU.\n")
    rows = []
    writers = WRITERS | {name: export.write for name, export in EXPORTS.items()}
    for name in only or writers:
        times = []
        for part in (turns[: len(turns) // 4], turns):
            content = writers[name](part)
            (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
            times.append(timed(partial(dialact.read, folder / name), repeats))
        short, long = times
        shares = f"{long.seconds / tagging:.1%}", f"{long.cpu_seconds / tagging_cpu:.1%}"
        rows.append((name, *shares, f"{long.cpu_seconds / short.cpu_seconds:.1f} times"))
    show(("Sample", "Share of tagging's time", "Of its CPU time", "CPU for 4 times as much"), rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--words", type=int, default=100_000, help="about ten hours of talk")
    parser.add_argument("--repeats", type=int, default=3, help="the best of them counts")
    parser.add_argument("only", nargs="*", metavar="SAMPLE", help="default: all")
    options = parser.parse_args()
    logging.getLogger("dialact").setLevel(logging.ERROR)
    with scratch() as work:
        run(options.words, options.repeats, options.only, work)
