"""The whole way from a recording to its speakers' words."""

from dataclasses import replace
from typing import IO, NamedTuple

import numpy as np
from tqdm import tqdm

from dialact.audio.channels import own_speech
from dialact.audio.recogniser import Recogniser
from dialact.audio.sound import FRAME, RATE, decoded
from dialact.audio.voices import Voices
from dialact.core.errors import DialactError
from dialact.core.words import Word

_SILENT = 10  # decibels above the smallest step of 16-bit sound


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
        recognise = Recogniser(recogniser, language, threads)
        told = None if own or voices == 1 else Voices(voices)
        streams: list[list[Word]] = [[] for _ in own or "1"]
        with tqdm(
            desc=title,
            total=round(sound.seconds),
            unit=" s",
            leave=False,
            disable=None if title else True,
        ) as bar:
            for frames in sound.blocks():
                block, offset = sound.read(frames), frames.start * FRAME / RATE
                for words, (channel, speaks) in zip(streams, own.items(), strict=False):
                    found = recognise(block[:, channel] * np.repeat(speaks[frames], FRAME), offset)
                    words += (replace(word, speaker=f"Channel {channel + 1}") for word in found)
                if not own:
                    streams[0] += recognise(mixed := block.mean(axis=1), offset)
                    if told:
                        told.hear(mixed, offset)
                bar.update(round(frames.stop * FRAME / RATE) - bar.n)
    if not any(streams):
        raise DialactError("no speech was heard in it. Check that the right track was recorded.")
    if not own:
        streams = [(told or Voices(1)).give(streams[0])]
    return Heard(streams, recognise.language)
