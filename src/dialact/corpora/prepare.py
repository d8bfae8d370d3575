"""Writes a corpus as `train.jsonl`, `val.jsonl` and `test.jsonl`, with its credit beside them."""

import json
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from pathlib import Path

from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError
from dialact.core.files import atomic_text
from dialact.core.tagsets import get_tagset
from dialact.corpora.catalogue import SPLITS, Corpus
from dialact.corpora.source import Source
from dialact.formats import jsonl

ABOUT = "corpus.json"


def prepare(
    corpus: Corpus,
    tagset: str,
    archive: Path,
    folder: Path,
    condition: Callable[[Conversation], Conversation] | None = None,
) -> dict[str, tuple[int, int]]:
    """Return each split's numbers of conversations and segments, as read from the archive."""
    acts = get_tagset(tagset).names
    sizes: dict[str, tuple[int, int]] = {}

    def checked(source: Source, split: str) -> Iterator[Conversation]:
        number = segments = 0
        for conversation in corpus.read(source, split, tagset):
            if unknown := {segment.act for segment in conversation} - acts.keys():
                raise DialactError(
                    f"{archive}: {conversation.id} has the act {unknown.pop()!r}, which is not "
                    f"in {tagset}. Use the edition at {corpus.url}."
                )
            number, segments = number + 1, segments + len(conversation)
            yield condition(conversation) if condition else conversation
        sizes[split] = number, segments

    # No file is replaced until all of them are written.
    with closing(Source(archive)) as source, ExitStack() as files:
        for split in SPLITS:
            stream = files.enter_context(atomic_text(folder / f"{split}.jsonl"))
            jsonl.write(checked(source, split), stream)
        about = {"tagset": tagset, "credit": corpus.credit, "terms": corpus.terms}
        files.enter_context(atomic_text(folder / ABOUT)).write(json.dumps(about, indent=2) + "\n")
    return sizes
