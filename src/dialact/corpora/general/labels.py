"""The labels that the project holds: stand-off for the publishers' text, inline for its own."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from dialact.core.conversation import Conversation, Segment
from dialact.core.errors import DialactError
from dialact.core.words import Word, split_words, text_of

FOLDER = Path(__file__).parent
# Each act by its two-letter code, from the guide's table.
ACTS = {
    code: act
    for act, code in re.findall(
        r"\| `(\w+)` \| (\w\w) \|", (FOLDER / "guide.md").read_text("utf-8")
    )
}
WRITTEN_PARTS = ("written", "written-speech", "written-guiding")
_CODES = {act: code for code, act in ACTS.items()}
_WRITTEN = re.compile(r"([^|]+) \|(\w\w)(?: |$)")


class Labels(NamedTuple):
    """One conversation's segments, without its text."""

    conversation: str
    split: str
    words: str  # their hash
    segments: str  # each as START-STOP:CODE, in words from 0

    @classmethod
    def of(cls, conversation: Conversation, split: str) -> "Labels":
        stops = accumulate(len(segment.words) for segment in conversation)
        spans = (
            f"{stop - len(segment.words)}-{stop}:{_CODES[segment.act or '']}"
            for segment, stop in zip(conversation, stops, strict=True)
        )
        return cls(conversation.id, split, hash_of(conversation.words), " ".join(spans))

    def on(self, words: Sequence[Word]) -> Conversation:
        if hash_of(words) != self.words:
            raise DialactError(f"the words of {self.conversation} are not those that were labelled")
        spans = re.findall(r"(\d+)-(\d+):(\w\w)", self.segments)
        segments = (Segment(tuple(words[int(a) : int(b)]), ACTS[code]) for a, b, code in spans)
        return Conversation(self.conversation, tuple(segments))

    def line(self) -> str:
        return json.dumps(self._asdict()) + "\n"


def hash_of(words: Sequence[Word]) -> str:
    text = text_of(words)
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()[:16]


def read_labels(name: str) -> list[Labels]:
    path = FOLDER / "labels" / f"{name}.jsonl"
    lines = path.read_text("utf-8").splitlines() if path.exists() else []
    return [Labels(**json.loads(line)) for line in lines]


def read_written(folder: Path, names: str = "*") -> Iterator[Conversation]:
    """After `# ID`, a line is a turn: `Speaker: Yes, |ye it came today. |st`."""
    for path in sorted(folder.glob(f"{names}.txt")):
        for block in f"\n{path.read_text('utf-8')}".split("\n# ")[1:]:
            name, *lines = filter(None, block.split("\n"))
            segments = (segment for line in lines for segment in _turn(line, path))
            yield Conversation(f"written-{name.partition(' from ')[0]}", tuple(segments))


def _turn(line: str, path: Path) -> list[Segment]:
    speaker, _, rest = line.strip().partition(": ")
    found = _WRITTEN.findall(rest)
    if not found or _WRITTEN.sub("", rest) or any(code not in ACTS for _, code in found):
        raise DialactError(f"{path}: {line!r:.80} is not a turn with a code after each segment")
    return [Segment(split_words(text, speaker.lower()), ACTS[code]) for text, code in found]
