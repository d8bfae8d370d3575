"""Lists the pieces of a SentencePiece vocabulary that some languages use most, for `pieces`.

    pip install wordfreq
    python scripts/choose_pieces.py BASE pieces.txt de es en --size 50000

A piece counts as often as wordfreq finds the words that it is part of, and each language counts
alike. Every single character that those words hold is kept, so that any of them can be spelled.
"""

import argparse
from collections import Counter
from itertools import islice
from pathlib import Path

from transformers import AutoTokenizer
from wordfreq import get_frequency_dict

from dialact.core.files import atomic_text
from dialact.core.words import has_unspaced
from dialact.training.pretrained import REVISIONS

WORDS_A_LANGUAGE = 60_000
CAPITALISED = 0.2  # wordfreq has only lower case
SPACE = "\u2581"


def choose(base: str, languages: list[str], size: int) -> list[str]:
    tokenizer = AutoTokenizer.from_pretrained(base, revision=REVISIONS.get(base, "main"))
    known, uses = tokenizer.get_vocab(), Counter[str]()
    characters = {SPACE, *map(chr, range(33, 256))}
    for language in languages:
        words = dict(islice(get_frequency_dict(language).items(), WORDS_A_LANGUAGE))
        forms = {word.capitalize(): CAPITALISED * share for word, share in words.items()} | words
        characters.update(*forms)
        spelled = tokenizer(list(forms), add_special_tokens=False).encodings
        for (word, share), encoding in zip(forms.items(), spelled, strict=True):
            for piece in encoding.tokens:
                uses[piece] += share
            if has_unspaced(word) and word in known:  # it mostly stands in mid-sentence
                uses[word] += share
    kept = dict.fromkeys(sorted(characters & known.keys()))
    return list(islice(kept | dict(uses.most_common()), size))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("base", help="a name on the hub, or a folder")
    parser.add_argument("output", type=Path)
    parser.add_argument("languages", nargs="+", metavar="CODE")
    parser.add_argument("--size", type=int, default=50_000)
    options = parser.parse_args()
    with atomic_text(options.output) as stream:
        stream.write("\n".join(choose(options.base, options.languages, options.size)))
