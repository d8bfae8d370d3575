"""How often the sentence encoders' tokens equal spaCy's. It needs spaCy."""

import argparse
from collections import Counter

import spacy

import dialact
from dialact.text.sentences import split, word_tokenizer

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("files", nargs="+", help="transcripts, such as data/maptask/val.jsonl")

ours, theirs = word_tokenizer((), cased=True, punctuation=True), spacy.blank("en").tokenizer
for path in parser.parse_args().files:
    texts = [segment.text for conversation in dialact.read_all(path) for segment in conversation]
    pairs = [(split(ours, text), [token.text for token in theirs(text)]) for text in texts]
    same = sum(mine == spacys for mine, spacys in pairs) / len(pairs)
    shared = sum((Counter(mine) & Counter(spacys)).total() for mine, spacys in pairs)
    print(
        f"{path}: {same:.2%} of sentences, {shared / sum(len(s) for _, s in pairs):.2%} of tokens"
    )
