"""Each language's conversations, in three splits."""

from pathlib import Path

from dialact.core.conversation import Conversation
from dialact.corpora.general.labels import read_written

LANGUAGES = "de", "es", "fr", "it", "ja", "nl", "pt", "ru", "zh"

_HELD_OUT = {3: "val", 7: "test"}  # of every eight native conversations
_CYCLE = 8


def splits_of(language: str) -> dict[str, list[Conversation]]:
    """Only `native` conversations are held out."""
    folder = Path(__file__).parent / "written"
    splits: dict[str, list[Conversation]] = {"train": [], "val": [], "test": []}
    for number, conversation in enumerate(read_written(folder, f"{language}-native-*")):
        splits[_HELD_OUT.get(number % _CYCLE, "train")].append(conversation)
    for kind in ("translated", "everyday"):
        splits["train"] += read_written(folder, f"{language}-{kind}-*")
    return splits
