"""Writes the `general` corpus: whole, and as a folder for each of its parts."""

from collections.abc import Callable, Iterable
from pathlib import Path

from dialact.bundle.credits import Credit
from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError
from dialact.corpora.catalogue import SPLITS
from dialact.corpora.download import fetch
from dialact.corpora.general.join import MORE, Text
from dialact.corpora.general.labels import FOLDER, WRITTEN_PARTS, read_labels, read_written
from dialact.corpora.general.people import CODED, PEOPLE, read_coded
from dialact.corpora.general.publishers import PUBLISHERS
from dialact.corpora.multilingual.parts import splits_of
from dialact.corpora.prepare import UNLABELLED, write_corpus
from dialact.formats.replacing import Outputs

PARTS = "sources"  # the folder that holds a folder for each part
LABELS = Credit("The `general` labels, model-labelled", "MIT", True, "the dialact developers")
WRITTEN = Credit(
    "Conversations written and labelled by a language model", "MIT", True, "the dialact developers"
)
CREDITS = (*(publisher.credit for publisher in PUBLISHERS.values()), LABELS, WRITTEN)

Splits = dict[str, Iterable[Conversation]]


def find_archives(folder: Path | None) -> dict[str, Path]:
    """Each publisher's zip or unpacked folder in `folder`, or else downloaded."""
    if folder is None:
        return {name: fetch(f"{name}.zip", p.url, "--from") for name, p in PUBLISHERS.items()}
    if not folder.is_dir():
        raise DialactError(
            f"{folder} is not a folder. Give one that holds the publishers' archives."
        )
    entries = [e for e in sorted(folder.iterdir()) if e.is_dir() or e.suffix.lower() == ".zip"]
    found = {}
    for name, publisher in PUBLISHERS.items():
        own = [e for e in entries if e.name.lower().startswith(publisher.archive.lower())]
        if not own:
            raise DialactError(
                f"{folder} has no {publisher.archive}.zip, nor its unpacked folder. "
                f"Fetch it from {publisher.url}"
            )
        found[name] = min(own, key=lambda entry: (len(entry.stem), entry.is_dir()))
    return found


def prepare_general(
    archives: dict[str, Path],
    folder: Path,
    form: Callable[[Conversation], Conversation],
    unlabelled: bool,
    overwrite: bool = False,
    languages: Iterable[str] = (),
) -> dict[str, tuple[int, int]]:
    """Return each split's numbers of conversations and segments."""
    parts: dict[str, tuple[Splits, tuple[Credit, ...]]] = {}
    for name, archive in archives.items():  # all are checked before anything is written
        text = Text(name, archive)
        for part in (name, name + MORE):
            if labels := read_labels(part):
                splits: Splits = {s: own for s in SPLITS if (own := text.labelled(labels, s))}
                parts[part] = splits, (text.publisher.credit, LABELS)
        if unlabelled:
            parts.setdefault(name, ({}, (text.publisher.credit,)))
            parts[name][0][UNLABELLED] = text.unlabelled()
    for part in WRITTEN_PARTS:
        parts[part] = {"train": list(read_written(FOLDER / part))}, (WRITTEN,)
    parts |= {language: ({**splits_of(language)}, (WRITTEN,)) for language in languages}
    whole = {s: [c for splits, _ in parts.values() for c in splits.get(s, ())] for s in SPLITS}
    for name in CODED.keys() & archives.keys():
        coded = list(read_coded(name, archives[name]))
        parts[name + PEOPLE] = {"train": coded}, (PUBLISHERS[name].credit,)
    with Outputs(folder, overwrite) as outputs:
        for part, (splits, credits) in parts.items():
            write_corpus(splits, "general", credits, folder / PARTS / part, form, outputs)
        return write_corpus(whole, "general", CREDITS, folder, form, outputs)
