"""The whole way from a recording to its speakers' words."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product
from typing import IO, NamedTuple

import numpy as np
from tqdm import tqdm

from dialact.audio.channels import own_speech
from dialact.audio.recogniser import Recogniser
from dialact.audio.sound import FRAME, RATE, Samples, decoded
from dialact.audio.voices import Voices
from dialact.core.errors import DialactError
from dialact.core.words import Word

_SILENT = 10  # decibels above the smallest step of 16-bit sound
_WORKERS = 2


class Heard(NamedTuple):
    streams: list[list[Word]]  # one for each channel that has a speaker, or else one for all
    language: str | None


def hear(
    source: IO[bytes],
    recogniser: str | None = None,
    voices: int | None = None,
    language: str | None = None,
    threads: int = 1,
    most_hours: float = 24,
    title: str | None = None,
) -> Heard:
    """Differing channels are speakers, unless `voices` is another number. `title` names a bar."""
    with decoded(source, most_hours) as sound:
        if sound.levels.max() < _SILENT:
            raise DialactError("it is silent. Check that the right track was recorded.")
        own = own_speech(sound.levels)
        own = own if voices in (None, len(own)) else {}
        parts = list(product(sound.blocks(), own or [None]))
        workers = min(_WORKERS, threads, len(parts))
        recognise = Recogniser(recogniser, language, threads, workers)

        def samples_of(frames: slice, channel: int | None) -> tuple[Samples, float]:
            block, offset = sound.read(frames), frames.start * FRAME / RATE
            if channel is None:
                signs = np.where(block[:, 0] @ block < -0.5 * block[:, 0] @ block[:, 0], -1, 1)
                return (block * signs.astype(np.float32)).mean(
                    axis=1
                ), offset  # one may be inverted
            return block[:, channel] * np.repeat(own[channel][frames], FRAME), offset

        told = Voices(voices)
        found: dict[int | None, list[Word]] = {channel: [] for _, channel in parts}
        pool = ThreadPoolExecutor(workers)
        try:
            results = pool.map(lambda part: recognise(*samples_of(*part)), parts)
            shown = tqdm(parts, title, leave=False, unit=" parts", disable=not title)
            for (frames, channel), words in zip(shown, results, strict=True):
                found[channel] += words
                if not own and voices != 1:
                    told.hear(*samples_of(frames, None))
        finally:
            pool.shutdown(cancel_futures=True)
    streams = [
        told.give(words) if at is None else [replace(w, speaker=f"Channel {at + 1}") for w in words]
        for at, words in found.items()
    ]
    if not any(streams):
        raise DialactError("no speech was heard in it. Check that the right track was recorded.")
    return Heard(streams, recognise.language)
