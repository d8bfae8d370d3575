"""Writes a spaCy pipeline's word vectors in word2vec's binary format. It needs spaCy."""

import argparse
from pathlib import Path

import spacy

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("pipeline", help="a name, such as en_core_web_md, or its folder")
parser.add_argument("output", type=Path)
options = parser.parse_args()

vocabulary = spacy.load(options.pipeline).vocab
spelled = ((vocabulary.strings[key], row) for key, row in vocabulary.vectors.key2row.items())
rows = [(word, row) for word, row in spelled if word.split() == [word]]
with options.output.open("wb") as file:
    file.write(f"{len(rows)} {vocabulary.vectors.shape[1]}\n".encode())
    for word, row in rows:
        file.write(word.encode() + b" " + vocabulary.vectors.data[row].astype("<f4").tobytes())
