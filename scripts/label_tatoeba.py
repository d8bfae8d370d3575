"""Gives Tatoeba's sentences the act that `general` gives their English, as training data.

    python scripts/label_tatoeba.py tatoeba.zip data/multilingual/sources/tatoeba

The archive holds `data/tatoeba/v1` of github.com/facebookresearch/LASER.
"""

import argparse
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import dialact
from dialact import Conversation
from dialact.bundle.credits import Credit
from dialact.core.words import split_words
from dialact.corpora.files import CorpusFiles
from dialact.corpora.prepare import write_corpus
from dialact.formats.replacing import Outputs

CREDIT = Credit("Tatoeba", "Reported as CC BY 2.0 FR", True, "Tatoeba's contributors")
LANGUAGES = "deu", "spa", "fra", "ita", "jpn", "nld", "por", "rus", "cmn"
LEAST_CONFIDENCE = 0.6


def labelled(source: CorpusFiles) -> Iterator[Conversation]:
    tagger = dialact.load("general")
    for language in LANGUAGES:
        english, theirs = (
            source.read(f"{language}-eng.{side}").splitlines() for side in ("eng", language)
        )
        tagged = tagger.pipe(Conversation.from_turns([("A", text)]) for text in english)
        for number, ((first, *more), text) in enumerate(zip(tagged, theirs, strict=True)):
            if not more and first.confidence > LEAST_CONFIDENCE:
                segment = replace(first, words=split_words(text, "A"), confidence=None)
                yield Conversation(f"{language}{number}", (segment,))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("archive", type=Path)
    parser.add_argument("output", type=Path)
    options = parser.parse_args()
    with closing(CorpusFiles(options.archive)) as source, Outputs(options.output) as outputs:
        train = {"train": labelled(source)}
        write_corpus(train, "general", (CREDIT,), options.output, None, outputs)
