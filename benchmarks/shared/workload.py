"""The conversations that the speed benchmarks tag."""

import argparse
import random
from collections.abc import Iterable, Sequence
from pathlib import Path

import dialact
from dialact import Conversation
from dialact.core.tagsets import get_tagset
from dialact.formats import writers
from dialact.text.conditions import whole_turns

LEAST_WORDS = 150_000


def add_inputs(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("inputs", nargs="*", type=Path, help="transcripts; default: made-up calls")


def saved(calls: Iterable[Conversation], path: Path) -> Path:
    writers.write(calls, "jsonl", path)
    return path


def workload(paths: Sequence[Path]) -> list[Conversation]:
    """The files' conversations as whole turns or, with no files, calls of made-up sentences."""
    if paths:
        return [whole_turns(c) for path in paths for c in dialact.read_all(path)]
    chance = random.Random(0)
    sentences = [tag.example for tag in get_tagset("swda").tags]
    calls: list[Conversation] = []
    while count_words(calls) < LEAST_WORDS:
        turns = [("AB"[i % 2], " ".join(chance.choices(sentences, k=3))) for i in range(120)]
        calls.append(Conversation.from_turns(turns, id=f"call{len(calls)}"))
    return calls


def count_words(conversations: Sequence[Conversation]) -> int:
    return sum(len(conversation.words) for conversation in conversations)
