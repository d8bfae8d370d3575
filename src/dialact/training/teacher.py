"""A larger model's labels, with its doubts, for a smaller one to learn."""

import io
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import accumulate

import numpy as np
from tqdm import tqdm

from dialact.bundle.bundled import find_model
from dialact.bundle.credits import Credit
from dialact.bundle.manifest import fingerprint, read_manifest
from dialact.core.conversation import Conversation, Segment
from dialact.core.errors import DialactError
from dialact.core.files import staged
from dialact.core.machine import cores
from dialact.core.tagsets import UNCHECKED
from dialact.corpora.download import cache, cache_key
from dialact.runtime.models import load_model
from dialact.runtime.predict import END, Predictor, WordScores, pool
from dialact.text.coding import Piece, cut, encode, given_pieces
from dialact.text.tokens import Floats
from dialact.training.data import Dataset

_CONVERSATIONS_A_FILE = 64


@dataclass(frozen=True, slots=True)
class Taught(Segment):
    """A teacher's segment: its probability for each act, and for an end after each word."""

    chances: Floats = field(kw_only=True, compare=False)
    ends: Floats = field(kw_only=True, compare=False)


class Teacher:
    """Its scores are kept in the cache, so that a run which is stopped need not label again."""

    def __init__(self, predictor: Predictor, fingerprint: str) -> None:
        self.predictor, self._fingerprint = predictor, fingerprint

    def soften(self, conversation: Conversation, share: float) -> Conversation:
        """The same labelled segments, with this share of each label given to its probabilities."""
        scores, pieces = self._scores([conversation]), given_pieces(conversation)
        chances, ends = share * _act_chances(scores, pieces), share * _end_chances(scores)
        ends[[tag is not None for tag in encode(conversation)]] += 1 - share
        acts = np.array(list(self.predictor.acts.names))
        segments = (
            Taught(
                segment.words,
                segment.act,
                resumed=segment.resumed,
                chances=(chances[piece.chain] + (1 - share) * (acts == segment.act))
                * (segment.act != UNCHECKED),
                ends=ends[piece.start : piece.stop],
            )
            for piece, segment in zip(pieces, conversation, strict=True)
        )
        return replace(conversation, segments=tuple(segments))

    def label(self, conversations: Sequence[Conversation], title: str) -> Iterator[Conversation]:
        words = sum(len(c.words) for c in conversations)
        with tqdm(desc=f"Labelling {title}", total=words, unit=" words", mininterval=10) as bar:
            for first in range(0, len(conversations), _CONVERSATIONS_A_FILE):
                some = conversations[first : first + _CONVERSATIONS_A_FILE]
                scores = self._scores(some)
                parts = np.split(scores, list(accumulate(len(c.words) for c in some[:-1])))
                yield from map(self._taught, some, parts)
                bar.update(len(scores))

    def _scores(self, conversations: Sequence[Conversation]) -> WordScores:
        predictor = self.predictor
        said = [[(s.speaker, s.text) for s in c] for c in conversations]
        key = cache_key(self._fingerprint, list(predictor.acts.names), said)
        if not (path := cache() / "taught" / f"{key}.npy").exists():
            with ThreadPoolExecutor(cores()) as threads, ThreadPoolExecutor(cores()) as feeders:
                score = replace(predictor, map=threads.map).scores
                parts = feeders.map(lambda c: score(predictor.featuriser(c.words)), conversations)
                np.save(saved := io.BytesIO(), np.concatenate(list(parts)))
            with staged(path) as scratch:
                scratch.write_bytes(saved.getvalue())
        scores: WordScores = np.load(path)
        return scores

    def _taught(self, conversation: Conversation, scores: WordScores) -> Conversation:
        words, acts = conversation.words, list(self.predictor.acts.names)
        pieces = cut(words, self.predictor.ends(words, scores, ()))
        chances, ends = _act_chances(scores, pieces), _end_chances(scores)
        segments = (
            Taught(
                words[start:stop],
                acts[chances[chain].argmax()],
                resumed=resumed,
                chances=chances[chain],
                ends=ends[start:stop],
            )
            for start, stop, chain, resumed in pieces
        )
        return Conversation(conversation.id, tuple(segments))


def teacher_of(model: str, tagset: str) -> Teacher:
    head = load_model(folder := find_model(model))[tagset]
    assert isinstance(head, Predictor)
    return Teacher(head, fingerprint(folder))


def teachers_for(datasets: Sequence[Dataset], model: str) -> list[Teacher | None]:
    """For each dataset, the model's head for its tag set, if it has one. Some dataset must."""
    heads = load_model(folder := find_model(model))
    teachers: list[Teacher | None] = []
    for dataset in datasets:
        head = heads.get(dataset.tagset)
        if type(head) is not Predictor:
            teachers.append(None)
        elif list(head.acts.names) == list(dataset.names):
            teachers.append(Teacher(head, fingerprint(folder)))
        else:
            differing = ", ".join(sorted(head.acts.names.keys() ^ dataset.names.keys()))
            raise DialactError(f"the teacher and the labelled data differ in the acts {differing}")
    if not any(teachers):
        raise DialactError(
            f"the teacher {folder} must be a model that finds segments, with the coding pooled and "
            f"the tag set {' or '.join(d.tagset for d in datasets)}. Train one on the same labels. "
            "Of a group in `data`, only the first folder can be taught."
        )
    return teachers


def teacher_credits(model: str) -> list[Credit]:
    sources = read_manifest(find_model(model)).sources
    return [replace(c, role="teacher") if c.role == "encoder" else c for c in sources]


def _end_chances(scores: WordScores) -> Floats:
    chances: Floats = 1 / (1 + np.exp(-scores[:, END].astype(np.float32).clip(-30, 30)))
    return chances


def _act_chances(scores: WordScores, pieces: list[Piece]) -> Floats:
    logits = pool(scores, pieces)
    chances: Floats = np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))
    return chances


def soft_ends(conversation: Conversation, ends: Floats) -> Floats:
    """The teacher's probabilities in place of these ends, where they still fit the altered text."""
    soft, stop = ends.copy(), 0
    for segment in conversation:
        stop += (size := len(segment.words))
        if isinstance(segment, Taught):
            kept = size if len(segment.ends) == size else 1
            soft[stop - kept : stop] = segment.ends[-kept:]
    return np.where(np.abs(soft - ends) < 0.7, soft, ends)
