"""What coders start from: a file's own acts, or a model's with its next guesses."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from dialact.bundle.bundled import Choice, find_model, fingerprint_of, portable
from dialact.bundle.manifest import read_manifest
from dialact.core.conversation import Conversation
from dialact.core.tagsets import TagSet
from dialact.review.spans import FILE, Span, overlay
from dialact.runtime.classify import Classifier
from dialact.runtime.models import Labeller, load_model
from dialact.runtime.predict import Predictor, WordScores, pool
from dialact.text.coding import Piece, given_pieces
from dialact.text.language import language_of, refuse_foreign
from dialact.text.sentences import sentences
from dialact.text.tokens import Floats

_GUESSES = 4


class Proposer:
    """A model at work for one tag set. If it knows none of the tags, it only cuts.

    It is not loaded until there is something to tag.
    """

    def __init__(self, model: Choice, tagset: TagSet, keep_segments: bool, threads: int) -> None:
        self.model = portable(model, tagset.name)
        self.keep_segments, self.threads = keep_segments, threads
        heads, tags = read_manifest(find_model(self.model)).heads, tagset.names.keys()
        fitting = [
            name
            for name, head in heads.items()
            if head.names.keys() <= tags or (name == tagset.name and head.names.keys() & tags)
        ]
        self.head = tagset.name if tagset.name in fitting else next(iter(fitting or heads))
        self.acts = heads[self.head].names.keys() & tags if fitting else set()
        self._fingerprint = fingerprint_of(self.model)
        # Changes whenever the proposals would.
        self.key = f"{self._fingerprint} {self.head} {len(self.acts)} {keep_segments}"

    def folder(self, conversation: Conversation) -> Path:
        return find_model(self.model, language=language_of(conversation))

    def start(self, conversation: Conversation) -> list[Span]:
        """A file's own segments and acts are kept, and only what has no act is tagged."""
        given = _spans(conversation)
        if all(span.act for span in given):
            return given
        if self.acts:
            folder = self.folder(conversation)
            refuse_foreign(conversation, read_manifest(folder).languages, folder.resolve().name)
        cut = any(segment.act or "checked" in segment.extra for segment in conversation)
        return overlay(self(conversation, cut), [span for span in given if span.act])

    def __call__(self, conversation: Conversation, keep_segments: bool = False) -> list[Span]:
        labeller = _loaded(self.folder(conversation), self._fingerprint)[self.head]
        with ThreadPoolExecutor(self.threads) as workers:
            tagged, logits = _scored(
                labeller, conversation, keep_segments or self.keep_segments, workers.map
            )
        acts, spans = list(labeller.acts.names), []
        ranked = np.argsort(-logits, axis=1, kind="stable")[:, :_GUESSES].tolist()
        for segment, piece in zip(tagged, given_pieces(tagged), strict=True):
            guesses = tuple(acts[i] for i in ranked[piece.chain] if acts[i] in self.acts)
            act, sure = (
                (segment.act, segment.confidence) if segment.act in self.acts else (None, None)
            )
            place = piece.start, piece.stop, segment.speaker
            spans.append(Span(*place, act, sure, segment.resumed, guesses=guesses))
        return spans


@lru_cache(maxsize=2)
def _loaded(folder: Path, fingerprint: str) -> dict[str, Labeller]:
    return load_model(folder)


def _spans(conversation: Conversation) -> list[Span]:
    """An act without a confidence is taken for a person's, which no model may replace."""
    spans = []
    for segment, piece in zip(conversation, given_pieces(conversation), strict=True):
        checked = segment.checked
        confidence = None if checked else segment.confidence
        label = segment.act, confidence, segment.resumed, checked
        by = FILE if confidence is None else None
        spans.append(Span(piece.start, piece.stop, segment.speaker, *label, by))
    return spans


def _scored(
    labeller: Labeller, conversation: Conversation, keep: bool, map: Callable[..., Iterator[Any]]
) -> tuple[Conversation, Floats]:
    """The tagged conversation, with the scores behind each of its acts, in one pass."""
    if isinstance(labeller, Classifier):
        inner, seen = labeller.network, dict[str, Floats]()

        def network(texts: Sequence[str]) -> Floats:
            seen.update(zip(texts, scores := inner(texts), strict=True))
            return scores

        tagged = replace(labeller, network=network, map=map)(conversation, keep)
        return tagged, np.stack([seen[text] for text in sentences(tagged)[0]])
    predictor = replace(_Telling(**vars(labeller)), map=map)
    return predictor(conversation, keep), vars(predictor)["logits"]


class _Telling(Predictor):
    """Keeps the pooled scores from which it chose its acts."""

    def labelled(
        self, rows: Conversation, scores: WordScores, pieces: list[Piece], given: bool = False
    ) -> Conversation:
        found = super().labelled(rows, scores, pieces, given)
        vars(self)["logits"] = pool(scores, pieces)
        return found
