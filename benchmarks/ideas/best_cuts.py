"""Compares the boundary threshold with a decoder that picks the best whole segmentation.

python benchmarks/ideas/best_cuts.py data/swda/val.jsonl
"""

import sys
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

import dialact
from dialact.bundle.bundled import bundled_folder
from dialact.core.words import Word
from dialact.metrics.evaluation import Protocol, evaluate
from dialact.runtime.models import load_model
from dialact.runtime.predict import END, Predictor, WordScores
from dialact.text.conditions import FORMS, whole_turns

PRICES = 0.1, 0.25
UNLIKELY = 0.03


@dataclass(frozen=True)
class BestCuts(Predictor):
    """Cuts each turn for the most right segments that can be expected, less a price for each."""

    price: float = 0.0

    def ends(self, words: Sequence[Word], scores: WordScores, stops: Sequence[int]) -> list[bool]:
        ends = super().ends(words, scores, stops)
        chances = 1 / (1 + np.exp(-scores[:, END].astype(float)))
        closes = [a.speaker != b.speaker for a, b in pairwise(words)] + [True]
        chances[closes] = 1
        places = np.flatnonzero(chances > UNLIKELY)
        cuts = [1.0, *chances[places]]
        best = [(0.0, 0)]  # for each possible cut, the value up to it and the cut before it
        for stop in range(1, len(cuts)):
            options, unbroken, start = [], 1.0, stop
            while unbroken:
                start -= 1
                right = cuts[start] * unbroken * cuts[stop]
                options.append((best[start][0] + right - self.price, start))
                unbroken *= 1 - cuts[start]
            best.append(max(options))
        chosen, stop = set(), len(places)
        while stop:
            chosen.add(places[stop - 1])
            stop = best[stop][1]
        return [end if closes[i] else i in chosen for i, end in enumerate(ends)]


if __name__ == "__main__":
    plain = load_model(bundled_folder("swda"))["swda"]
    decoders = {"threshold": plain} | {
        f"price {p}": BestCuts(**vars(plain), price=p) for p in PRICES
    }
    for text in ("original", "lower"):
        references = list(map(FORMS[text], dialact.read_all(sys.argv[1])))
        for name, decoder in decoders.items():
            found = (decoder(whole_turns(reference)) for reference in references)
            result = evaluate(references, found, Protocol(True, True, 0))
            ratio = result["predicted_segments"] / result["reference_segments"]
            rates = ", ".join(f"{key} {result[key]:.2f}" for key in ("dser", "segwer", "der"))
            print(f"{text}, {name}: {rates}, segments {ratio:.3f}", flush=True)
