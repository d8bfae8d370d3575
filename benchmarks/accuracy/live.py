"""Tags a labelled corpus turn by turn: errors beside offline tagging, delay and time. Run idle."""

import argparse
import time
from bisect import bisect_left
from itertools import accumulate
from pathlib import Path

import numpy as np

import dialact
from benchmarks.shared.timing import show
from dialact import Conversation, Segment
from dialact.metrics.evaluation import Protocol, evaluate
from dialact.text.conditions import FORMS, whole_turns


def run(options: argparse.Namespace) -> None:
    tagger = dialact.load(options.model, threads=1)
    references = list(map(FORMS[options.text], dialact.read_all(options.reference)))
    calls = list(map(whole_turns, references))
    found: dict[str, list[Conversation]] = {
        "Offline": list(tagger.pipe(calls, tagset=options.tagset)),
        "Live, final": [],
    }
    seconds, waits = [], []
    for call in calls:
        stream, final = tagger.stream(tagset=options.tagset), list[Segment]()
        stops, done = list(accumulate(len(turn.words) for turn in call)), 0
        for number, turn in enumerate(call):
            start = time.perf_counter()
            new = stream.add(turn.speaker, turn.text)
            seconds.append(time.perf_counter() - start)
            for segment in new:
                done += len(segment.words)
                waits.append(number - bisect_left(stops, done))
            final += new
        found["Live, final"].append(Conversation(call.id, (*final, *stream.close())))

    rows = []
    for name, predictions in found.items():
        paper, own = (evaluate(references, predictions, Protocol(p, p, 0)) for p in (True, False))
        rows.append(
            [name, *(f"{value:.2f}" for value in (paper["dser"], paper["der"], own["der"]))]
        )
    show(("Tagging", "DSER", "DER", "DER, own decoder"), rows)
    times, turns = (np.percentile(values, [50, 95, 100]) for values in (seconds, waits))
    print(f"\n{len(seconds):,} turns on one thread. Median, 95th percentile and most:")
    print("milliseconds a turn: {:.1f}, {:.1f}, {:.1f}".format(*1000 * times))
    print("later turns before a segment is final: {:.0f}, {:.0f}, {:.0f}".format(*turns))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("reference", type=Path, help="such as data/swda/test.jsonl")
    add("--text", choices=FORMS, default="original")
    add("--tagset", help="default: the model's first")
    add("--model", default="swda", help="a name or a folder")
    run(parser.parse_args())
