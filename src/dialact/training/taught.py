"""A teacher's labels, with its doubts, for text that has none."""

import io
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from itertools import accumulate

import numpy as np
from tqdm import tqdm

from dialact.core.conversation import Conversation, Segment
from dialact.core.files import staged
from dialact.core.machine import cores
from dialact.corpora.download import cache, cache_key
from dialact.runtime.predict import END, Predictor, WordScores, pool
from dialact.text.coding import cut
from dialact.text.tokens import Floats, Ints, Tokens
from dialact.text.windows import window
from dialact.training.teacher import Teacher

_CONVERSATIONS_A_FILE, _WINDOWS_A_BATCH = 64, 256


@dataclass(frozen=True, slots=True)
class Taught(Segment):
    """A teacher's segment: its probability for each act, and for an end after each word."""

    chances: Floats = field(kw_only=True, compare=False)
    ends: Floats = field(kw_only=True, compare=False)


def label(
    conversations: Sequence[Conversation], teacher: Teacher, tagset: str, title: str
) -> Iterator[Conversation]:
    words = sum(len(c.words) for c in conversations)
    with tqdm(desc=f"Labelling {title}", total=words, unit=" words", mininterval=10) as bar:
        for first in range(0, len(conversations), _CONVERSATIONS_A_FILE):
            some = conversations[first : first + _CONVERSATIONS_A_FILE]
            scores = _scores(some, teacher, tagset)
            parts = np.split(scores, list(accumulate(len(c.words) for c in some[:-1])))
            for conversation, own in zip(some, parts, strict=True):
                yield _taught(conversation, own, teacher.heads[tagset])
            bar.update(len(scores))


def _scores(conversations: Sequence[Conversation], teacher: Teacher, tagset: str) -> WordScores:
    """They are kept in the cache, so that a run which is stopped need not label again."""
    predictor = teacher.heads[tagset]
    said = [[(s.speaker, s.text) for s in c] for c in conversations]
    key = cache_key(teacher.fingerprint, list(predictor.acts.names), said)
    if not (path := cache() / "taught" / f"{key}.npy").exists():
        tokens = [predictor.featuriser(c.words) for c in conversations]
        if teacher.model:
            parts = list(map(_read_ahead(tokens, teacher, tagset).scores, tokens))
        else:
            with ThreadPoolExecutor(cores()) as threads, ThreadPoolExecutor(cores()) as feeders:
                parts = list(feeders.map(replace(predictor, map=threads.map).scores, tokens))
        np.save(saved := io.BytesIO(), np.concatenate(parts))
        with staged(path) as scratch:
            scratch.write_bytes(saved.getvalue())
    scores: WordScores = np.load(path)
    return scores


def _read_ahead(conversations: Sequence[Tokens], teacher: Teacher, tagset: str) -> Predictor:
    """A predictor that looks its windows up, since a GPU needs many conversations to a batch."""
    predictor, known = teacher.heads[tagset], dict[bytes, Floats]()
    vocabulary, columns = predictor.featuriser.vocabulary, teacher.columns(tagset)
    windows = [
        window(tokens, *span, vocabulary)
        for tokens in conversations
        for span in predictor.windows.spans(tokens, vocabulary)
    ]
    for first in range(0, len(windows), _WINDOWS_A_BATCH):
        some = windows[first : first + _WINDOWS_A_BATCH]
        for own, scores in zip(
            some, teacher.read(some)[0][..., columns].cpu().numpy(), strict=True
        ):
            known[own.ids.tobytes() + own.features.tobytes()] = scores

    def network(ids: Ints, features: Ints) -> Floats:
        rows = zip(ids, features, strict=True)
        return np.stack([known[own.tobytes() + theirs.tobytes()] for own, theirs in rows])

    return replace(predictor, network=network)


def _taught(conversation: Conversation, scores: WordScores, predictor: Predictor) -> Conversation:
    words, acts = conversation.words, list(predictor.acts.names)
    pieces = cut(words, predictor.ends(words, scores, ()))
    logits = pool(scores, pieces)
    chances = np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))
    ends = 1 / (1 + np.exp(-scores[:, END].astype(np.float32).clip(-30, 30)))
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


def soft_ends(conversation: Conversation, ends: Floats) -> Floats:
    """The teacher's probabilities in place of these ends, where they still fit the altered text."""
    soft, stop = ends.copy(), 0
    for segment in conversation:
        stop += (size := len(segment.words))
        if isinstance(segment, Taught):
            kept = size if len(segment.ends) == size else 1
            soft[stop - kept : stop] = segment.ends[-kept:]
    return np.where(np.abs(soft - ends) < 0.7, soft, ends)
