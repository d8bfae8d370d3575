"""Writes a corpus as `train.jsonl`, `val.jsonl` and `test.jsonl`, with its credit beside them."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path

from dialact.bundle.credits import Credit
from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError
from dialact.core.files import atomic_text
from dialact.core.tagsets import get_tagset
from dialact.corpora.catalogue import SPLITS, Corpus
from dialact.corpora.files import CorpusFiles
from dialact.formats import jsonl
from dialact.formats.replacing import Outputs

ABOUT = "corpus.json"
UNLABELLED = "unlabelled"  # a file beside the splits, for a teacher to label

Form = Callable[[Conversation], Conversation]


def prepare(
    corpus: Corpus,
    tagset: str,
    archive: Path,
    folder: Path,
    form: Form | None = None,
    any_edition: bool = False,
    overwrite: bool = False,
) -> dict[str, tuple[int, int]]:
    """Return each split's numbers of conversations and segments, as read from the archive."""
    acts = get_tagset(tagset).names

    def checked(source: CorpusFiles, split: str) -> Iterator[Conversation]:
        for conversation in corpus.read(source, split, tagset):
            if unknown := {segment.act for segment in conversation} - acts.keys():
                raise DialactError(
                    f"{archive}: {conversation.id} has the act {unknown.pop()!r}, which is not "
                    f"in {tagset}. Use the edition at {corpus.url}."
                )
            yield conversation

    with closing(CorpusFiles(archive)) as source, Outputs(folder, overwrite) as outputs:
        splits = {split: checked(source, split) for split in SPLITS}
        sizes = write_corpus(splits, tagset, [corpus.credit], folder, form, outputs)
        found = tuple(segments for _, segments in sizes.values())
        if found != corpus.segments and not any_edition:
            ours, theirs = (" / ".join(f"{n:,}" for n in own) for own in (found, corpus.segments))
            raise DialactError(
                f"{archive}: its splits have {ours} segments, and the published ones {theirs}. Use "
                f"the edition at {corpus.url}, or give --any-edition if scores need not compare."
            )
    return sizes


def write_corpus(
    splits: Mapping[str, Iterable[Conversation]],
    tagset: str,
    credits: Sequence[Credit],
    folder: Path,
    form: Form | None,
    outputs: Outputs,
) -> dict[str, tuple[int, int]]:
    """Return each split's numbers of conversations and segments, before `form` changes them."""
    groups = get_tagset(tagset).groups
    sizes = dict.fromkeys(splits, (0, 0))

    def finished(split: str) -> Iterator[Conversation]:
        for conversation in splits[split]:
            sizes[split] = sizes[split][0] + 1, sizes[split][1] + len(conversation)
            formed = form(conversation) if form else conversation
            segments = (replace(s, act_group=groups[s.act]) if s.act else s for s in formed)
            yield replace(formed, segments=tuple(segments), tagset=tagset)

    for split in splits:
        with atomic_text(outputs.add(folder / f"{split}.jsonl")) as stream:
            jsonl.write(finished(split), stream)
    about = {
        "tagset": tagset,
        "sources": list(map(asdict, credits)),
    }
    outputs.add(folder / ABOUT).write_text(json.dumps(about, indent=2) + "\n", "utf-8")
    return sizes
