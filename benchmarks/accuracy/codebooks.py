"""Write two stand-ins for a user's small codebook, from prepared corpora.

python -m benchmarks.accuracy.codebooks data

Both come from validation conversations, on which the bundled model did not train, and have tags
of their own names, so that no head of the bundled model is reused.
"""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import dialact
from dialact import Conversation
from dialact.formats import jsonl
from dialact.text.conditions import FORMS

# Each one's corpus and form of the text.
CODEBOOKS = {"own-calls": ("swda", "lower"), "own-meetings": ("ami", "original")}
# Each split's conversations, and the rows that it takes from each of them.
SPLITS = {"train": (slice(10), 60), "val": (slice(10, 12), 60), "test": (slice(12, 20), 200)}


def excerpt(conversation: Conversation, rows: int) -> Conversation:
    middle = conversation.segments[max(0, (len(conversation) - rows) // 2) :][:rows]
    renamed = (replace(s, act=f"my-{s.act}", act_name=None) for s in middle)
    return replace(conversation, segments=tuple(renamed))


def write(conversations: Sequence[Conversation], folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for split, (which, rows) in SPLITS.items():
        with (folder / f"{split}.jsonl").open("w", encoding="utf-8") as stream:
            jsonl.write((excerpt(c, rows) for c in conversations[which]), stream)


if __name__ == "__main__":
    data = Path(sys.argv[1])
    for name, (corpus, text) in CODEBOOKS.items():
        write(list(map(FORMS[text], dialact.read_all(data / corpus / "val.jsonl"))), data / name)
