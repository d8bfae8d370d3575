"""The three corpora that Nathan Duran publishes as `speaker|text|tag` files."""

from collections.abc import Iterator

from dialact.core.conversation import Conversation, Segment
from dialact.core.errors import DialactError
from dialact.core.words import split_words
from dialact.corpora.files import CorpusFiles


def read_swda(source: CorpusFiles, split: str, tagset: str) -> Iterator[Conversation]:
    for name, rows in _files(source, "swda_data", split, columns=3):
        yield _conversation(f"sw{name}", rows)


def read_maptask(source: CorpusFiles, split: str, tagset: str) -> Iterator[Conversation]:
    for name, rows in _files(source, "maptask_data", split, columns=3):
        yield _conversation(name, rows)


def read_mrda(source: CorpusFiles, split: str, tagset: str) -> Iterator[Conversation]:
    column = ("mrda", "mrda-general", "mrda-full").index(tagset)
    for name, rows in _files(source, "mrda_data", split, columns=5):
        # Rising tone is not an act: such a row keeps its general tag.
        relabelled = [
            [speaker, text, (basic, general, general if full == "rt" else full)[column]]
            for speaker, text, basic, general, full in rows
        ]
        yield _conversation(name, relabelled)


def _files(
    source: CorpusFiles, folder: str, split: str, columns: int
) -> Iterator[tuple[str, list[list[str]]]]:
    # The lists decide: Map Task's val/ and test/ folders also hold stale files.
    for name in source.read(f"/{folder}/metadata/{split}_split.txt").split():
        path = f"/{folder}/{split}/{name}.txt"
        rows = []
        for number, line in enumerate(source.read(path).splitlines(), 1):
            if len(row := line.strip().split("|")) == columns:
                rows.append(row)
            elif line.strip():
                raise DialactError(
                    f"{source.path}: {path[1:]}, line {number}: expected {columns} fields "
                    f"between '|', found {len(row)}. Download the corpus again."
                )
        yield name, rows


def _conversation(name: str, rows: list[list[str]]) -> Conversation:
    segments = (Segment(split_words(text, speaker), act) for speaker, text, act in rows)
    return Conversation(name, tuple(segment for segment in segments if segment.words))
