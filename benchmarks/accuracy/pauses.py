"""Counts how much more often each length of pause follows the end of an act than another word.

python -m benchmarks.accuracy.pauses MRDA-Corpus.zip ami.zip
"""

import csv
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.shared.timing import show
from dialact import Conversation, Segment, Word
from dialact.corpora import ami
from dialact.corpora.files import CorpusFiles
from dialact.text.coding import encode
from dialact.text.pauses import LIMITS, pauses

WORDS, TAG, SPEAKER = 4, 5, 7  # columns of a .dadb file


def timed_mrda(files: CorpusFiles) -> Iterator[Conversation]:
    """The training meetings, without the rows that lack an act or a word's times."""
    for name in files.read("/mrda_data/metadata/train_split.txt").split():
        segments = []
        for row in csv.reader(files.read(f"/database/{name}.dadb").splitlines()):
            words = [word.split("+", 2) for word in row[WORDS].split("|")]
            if row[TAG] not in ("", "z") and all(w[2:] and "X" not in w[0] + w[1] for w in words):
                timed = (Word(text, row[SPEAKER], float(a), float(b)) for a, b, text in words)
                segments.append(Segment(tuple(timed), row[TAG]))
        yield Conversation(name, tuple(segments))


def evidence(conversations: Iterable[Conversation]) -> list[str]:
    counts = np.ones((2, len(LIMITS) + 1))
    for conversation in conversations:
        tags = encode(conversation)
        for position, seconds in pauses(conversation.words).items():
            counts[int(tags[position] is not None), np.searchsorted(LIMITS, seconds)] += 1
    inside, at_ends = counts / counts.sum(axis=1, keepdims=True)
    return [f"{value:.2f}" for value in np.log(at_ends / inside)]


if __name__ == "__main__":
    mrda_files, ami_files = (CorpusFiles(Path(path)) for path in sys.argv[1:])
    rows = [
        ["MRDA", *evidence(timed_mrda(mrda_files))],
        ["AMI", *evidence(ami.read(ami_files, "train", "ami"))],
    ]
    show(["Seconds, at most", *map(str, LIMITS), "More"], rows)
