"""Who speaks when in one channel, by senko.

Its stages are called one by one, since it would otherwise hold the whole recording in memory.
"""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from functools import cache
from itertools import pairwise
from threading import Lock
from typing import Any

import numpy as np
from faster_whisper.vad import VadOptions

from dialact.audio.recogniser import speech_in
from dialact.audio.sound import Samples
from dialact.core.words import SENTENCE_ENDS, Word

_SPEECH = VadOptions(
    0.55, min_speech_duration_ms=250, min_silence_duration_ms=100, speech_pad_ms=30
)
_MOST_CLUSTERED = 1500  # windows; the others go to the nearest voice
_BATCH = 8  # windows. Torch keeps memory for each shape of batch, so all are filled up.
_PAUSE, _SURE = 0.4, 1.5  # seconds
_LOCK = Lock()


@cache
def _diarizer() -> Any:
    import senko
    import torch

    threads = torch.get_num_threads()
    diarizer = senko.Diarizer(device="cpu", warmup=False)
    torch.set_num_threads(threads)  # senko takes every core of the host, for the whole process
    return diarizer


class Voices:
    """Hears a recording block by block, and then tells its words' speakers."""

    def __init__(self, number: int | None) -> None:
        self._number = number
        self._middles: list[float] = []
        self._prints: list[Samples] = []

    def hear(self, samples: Samples, offset: float) -> None:
        if not (spans := speech_in(samples, _SPEECH)):
            return
        with _LOCK:
            stages = _diarizer()
            windows = [(max(0, a), b) for a, b in stages._generate_subsegments(spans, False)]
            padded = windows + windows[-1:] * (-len(windows) % _BATCH)
            features, frames, places, size = stages._extract_fbank_features(samples, padded)
            for at in range(0, len(windows), _BATCH):
                own = frames[at : at + _BATCH], places[at : at + _BATCH].tolist()
                prints = stages._generate_embeddings(features, *own, size)
                self._prints.append(prints[: len(windows) - at])
        # A window that is longer than its speech reaches back before it.
        starts = np.array([start for start, _ in spans])
        for start, end in windows:
            first = starts[np.searchsorted(starts, end) - 1]
            self._middles.append(offset + (max(start, first) + end) / 2)

    def give(self, words: Sequence[Word]) -> list[Word]:
        """Speakers are numbered in the order in which they first speak."""
        if not (self._prints and words):
            return [replace(word, speaker="Speaker 1") for word in words]
        labels, middles = self._labels(), np.array(self._middles)
        times = np.array([((word.start or 0) + (word.end or 0)) / 2 for word in words])
        voices = labels[np.searchsorted((middles[1:] + middles[:-1]) / 2, times)]
        for start, stop in pairwise(_sentences(words)):
            own = voices[start:stop]
            usual = np.bincount(own).argmax()
            others = (
                word for word, voice in zip(words[start:stop], own, strict=True) if voice != usual
            )
            if sum((word.end or 0) - (word.start or 0) for word in others) < _SURE:
                own[:] = usual
        names = {voice: f"Speaker {n}" for n, voice in enumerate(dict.fromkeys(voices), 1)}
        return [replace(w, speaker=names[voice]) for w, voice in zip(words, voices, strict=True)]

    def _labels(self) -> Any:
        prints, clustering = np.concatenate(self._prints), deepcopy(_diarizer().spectral_cluster)
        prints /= np.linalg.norm(prints, axis=1, keepdims=True)
        some = prints[:: -(-len(prints) // _MOST_CLUSTERED)]
        if self._number:
            clustering.cluster.k, clustering.mer_cos = min(self._number, len(some)), None
        labels = clustering(some)
        centres = np.stack([some[labels == label].mean(axis=0) for label in np.unique(labels)])
        return (prints @ (centres / np.linalg.norm(centres, axis=1, keepdims=True)).T).argmax(
            axis=1
        )


def _sentences(words: Sequence[Word]) -> list[int]:
    """Where a speaker is likely to change. A window is too coarse to place that by itself."""
    ends = (
        at
        for at, (word, following) in enumerate(pairwise(words), 1)
        if word.text[-1] in SENTENCE_ENDS or (following.start or 0) - (word.end or 0) > _PAUSE
    )
    return [0, *ends, len(words)]
