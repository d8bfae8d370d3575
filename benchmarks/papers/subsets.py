"""Write the small corpora of the results pages beside the prepared ones.

python -m benchmarks.papers.subsets data
"""

import json
import shutil
import sys
from itertools import groupby, islice
from pathlib import Path

# The corpus, and how many of its first conversations each split keeps.
SUBSETS: dict[str, tuple[str, dict[str, int | None]]] = {
    "mrda-ten": ("mrda", {"train": 10, "val": 1, "test": 1}),
    "swda-300": ("swda", {"train": 300, "val": 20, "test": None}),
    "swda-70": ("swda", {"train": 70, "val": 40}),
}


def main(data: Path) -> None:
    for name, (corpus, sizes) in SUBSETS.items():
        (data / name).mkdir(exist_ok=True)
        shutil.copy(data / corpus / "corpus.json", data / name)
        for split, size in sizes.items():
            lines = (data / corpus / f"{split}.jsonl").read_bytes().splitlines(keepends=True)
            conversations = groupby(lines, lambda line: json.loads(line)["conversation"])
            kept = (line for _, rows in islice(conversations, size) for line in rows)
            (data / name / f"{split}.jsonl").write_bytes(b"".join(kept))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
