"""From a network's scores to segments. The network may run on ONNX Runtime or on torch."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from dialact.core.conversation import Conversation
from dialact.core.words import Word
from dialact.runtime.segments import Acts, message_ends
from dialact.text.coding import Piece, cut, given_pieces
from dialact.text.notes import lone_notes
from dialact.text.pauses import pause_evidence
from dialact.text.tokens import Featuriser, Floats, Ints, PaperFeaturiser, Tokens
from dialact.text.units import in_units, in_words
from dialact.text.windows import Windows, blend_weights, stack, window

# Token ids and features, each [windows, tokens], to one head's scores [windows, tokens, columns].
Network = Callable[[Ints, Ints], Floats]
WordScores = NDArray[np.float16]  # [words, one head's columns]

# A head's columns: does an act end here, how much does this word say about the act, and the acts.
END, WEIGHT, ACTS = 0, 1, 2
# The paper's coding has one softmax: the word is inside an act, it is TURN, or it ends this act.
INSIDE, TURN = 0, 1

# A speaker who is silent for more words than this is out of the model's sight, and starts anew.
_LONGEST_INTERRUPTION = 100
_POOLED_AT_ONCE = 2048


@dataclass(frozen=True)
class Remembering:
    """A network that takes a conversation's windows in order, and passes a memory between them."""

    step: Callable[[Ints, Ints, Floats], Sequence[Floats]]  # gives the scores and the next memory
    layers: int
    width: int

    def start(self) -> Network:
        """The network for one conversation, with nothing in its memory."""
        memory = np.zeros((self.layers, 0, self.width), np.float32)

        def network(ids: Ints, features: Ints) -> Floats:
            nonlocal memory
            scores, memory = self.step(ids, features, memory)
            return scores

        return network


@dataclass(frozen=True)
class Predictor:
    """Everything needed to tag with one head. A batch never mixes conversations."""

    featuriser: Featuriser
    network: Network | Remembering
    acts: Acts
    windows: Windows
    batch: int
    threshold: float = 0.5
    given_temperature: float = 1.0
    pause_weight: float = 0.0
    map: Callable[..., Iterator[Any]] = map

    def __call__(self, conversation: Conversation, keep_segments: bool = False) -> Conversation:
        if not conversation.words:
            return self.acts.of(conversation)
        if (read := in_units(conversation, self.featuriser.first_unit)) is conversation:
            return self._tagged(conversation, keep_segments)
        found = self._tagged(read, keep_segments)
        return replace(found, segments=tuple(in_words(found, iter(conversation.words))))

    def _tagged(self, conversation: Conversation, keep_segments: bool) -> Conversation:
        words = conversation.words
        pieces = given_pieces(conversation) if keep_segments else []
        given = [piece.stop for piece in pieces] if keep_segments else None
        scores = self.scores(self.featuriser(words, given))
        if not keep_segments:
            pieces = cut(words, self.ends(words, scores, message_ends(conversation)))
        return self.labelled(conversation, scores, pieces, keep_segments)

    def ends(self, words: Sequence[Word], scores: WordScores, stops: Sequence[int]) -> list[bool]:
        """For each word, whether it ends an act. One does end at each of `stops`."""
        ends = self._end_odds(words, scores) > np.log(self.threshold / (1 - self.threshold))
        if self.acts.for_notes:
            for start, stop in lone_notes(words, "other" in self.acts.names):
                ends[start:stop] = False
                ends[stop - 1] = True
                if start and words[start - 1].speaker == words[start].speaker:
                    ends[start - 1] = True
        ends[[*_long_silences(words, self.longest_silence), *(stop - 1 for stop in stops)]] = True
        return list(ends.tolist())

    def _end_odds(self, words: Sequence[Word], scores: WordScores) -> NDArray[np.floating]:
        odds = scores[:, END]
        return odds + self.pause_weight * pause_evidence(words) if self.pause_weight else odds

    @property
    def longest_silence(self) -> int:
        """How far after an interrupted piece's last word its resumption may start."""
        return 1 if self.windows.by_turn else _LONGEST_INTERRUPTION

    def labelled(
        self, rows: Conversation, scores: WordScores, pieces: list[Piece], given: bool = False
    ) -> Conversation:
        logits = pool(scores, pieces)
        logits -= logits.max(axis=1, keepdims=True)
        best: list[int] = logits.argmax(axis=1).tolist()
        if given:
            logits /= self.given_temperature
        sure = [round(p, 4) for p in (1 / np.exp(logits, out=logits).sum(axis=1)).tolist()]
        return self.acts.label(rows, pieces, best, sure)

    def scores(self, tokens: Tokens) -> WordScores:
        """Each word's scores, blended over the windows that hold it."""
        vocabulary = self.featuriser.vocabulary
        spans = self.windows.spans(tokens, vocabulary)
        totals = np.zeros(len(tokens), np.float32)
        for start, stop in spans:
            totals[start:stop] += blend_weights(stop - start)
        each: Callable[..., Iterator[Any]] = map
        if isinstance(self.network, Remembering):
            network, size = self.network.start(), 1
        else:
            network, size, each = self.network, self.batch, self.map
            spans.sort(key=_width)

        def run(batch: Sequence[tuple[int, int]]) -> list[tuple[slice, Floats]]:
            windows = [window(tokens, *span, vocabulary) for span in batch]
            outputs, weights = network(*stack(windows)), blend_weights(_width(batch[0]))
            shares = (weights[w.positions - 1] / totals[tokens.scored[w.words]] for w in windows)
            return [
                (w.words, output[w.positions] * share[:, None])
                for w, output, share in zip(windows, outputs, shares, strict=True)
            ]

        scores = np.zeros((len(tokens.scored), ACTS + len(self.acts.names)), np.float16)
        alike = (list(group) for _, group in groupby(spans, _width))
        batches = (group[i : i + size] for group in alike for i in range(0, len(group), size))
        for parts in each(run, batches):
            for words, part in parts:
                scores[words] += part
        return scores


class PaperPredictor(Predictor):
    """For a head with one tag a word, where an act is read from its last word alone."""

    def _end_odds(self, words: Sequence[Word], scores: WordScores) -> NDArray[np.floating]:
        odds: WordScores = scores[:, ACTS:].max(axis=1) - scores[:, INSIDE]
        return odds

    def labelled(
        self, rows: Conversation, scores: WordScores, pieces: list[Piece], given: bool = False
    ) -> Conversation:
        scores[:, WEIGHT] = -np.inf
        scores[list({piece.chain: piece.stop - 1 for piece in pieces}.values()), WEIGHT] = 0
        return super().labelled(rows, scores, pieces, given)


class Coding(NamedTuple):
    """How words become a network's input, and how its output becomes segments."""

    featuriser: type[Featuriser]
    predictor: type[Predictor]


CODINGS = {"pooled": Coding(Featuriser, Predictor), "tags": Coding(PaperFeaturiser, PaperPredictor)}


def _width(span: tuple[int, int]) -> int:
    return span[1] - span[0]


def _long_silences(words: Sequence[Word], longest: int) -> Iterable[int]:
    """The positions of words after which their speaker does not come back soon."""
    latest: dict[str, int] = {}
    for position, word in enumerate(words):
        previous = latest.get(word.speaker, position)
        if position - previous > longest:
            yield previous
        latest[word.speaker] = position


def pool(scores: WordScores, pieces: list[Piece]) -> Floats:
    """Each chain's score for each act: a weighted mean over all its words."""
    chains = np.array([piece.chain for piece in pieces])
    sums = np.zeros((chains.max() + 1, scores.shape[1] - WEIGHT), np.float32)
    for first in range(0, len(pieces), _POOLED_AT_ONCE):
        some = slice(first, first + _POOLED_AT_ONCE)
        starts = np.array([piece.start for piece in pieces[some]])
        block = scores[starts[0] : pieces[some][-1].stop, WEIGHT:].astype(np.float32)
        block[:, 0] = 1 / (1 + np.exp(-block[:, 0].clip(-30, 30)))
        block[:, 1:] *= block[:, :1]
        np.add.at(sums, chains[some], np.add.reduceat(block, starts - starts[0]))
    logits = sums[:, 1:]
    logits /= sums[:, :1]
    return logits
