"""A recording, decoded into a nameless temporary file so that its length costs no memory."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from tempfile import TemporaryFile
from threading import Lock
from typing import IO, Any

import av
import numpy as np
from numpy.typing import NDArray

from dialact.core.errors import DialactError

RATE = 16_000
FRAME = 512  # samples over which loudness is measured

Samples = NDArray[np.float32]

# Other containers, such as playlists, could name further files or addresses to open.
_OPENING = {"format_whitelist": "wav,w64,mp3,mov,flac,ogg,matroska,aac,aiff,asf,amr"}
_UNKNOWN_SIZE = 0x7F00_0000  # and above, as a recorder writes before it knows
_MOST_CHANNELS = 8
_BLOCK, _SLACK = 300 * RATE // FRAME, 20 * RATE // FRAME  # frames
_DAMAGED = "Export it again from the program that made it."


@dataclass(frozen=True)
class Sound:
    file: IO[bytes]
    levels: Samples  # in decibels, [frames, channels]
    _reading: Lock = field(default_factory=Lock)

    @property
    def seconds(self) -> float:
        return len(self.levels) * FRAME / RATE

    def read(self, frames: slice) -> Samples:
        """[samples, channels]"""
        size = 2 * FRAME * (channels := self.levels.shape[1])
        with self._reading:
            self.file.seek(frames.start * size)
            data = np.frombuffer(self.file.read((frames.stop - frames.start) * size), np.int16)
        return np.divide(data.reshape(-1, channels), 2**15, dtype=np.float32)

    def blocks(self) -> Iterator[slice]:
        """Its frames, about five minutes at a time, cut where it is quietest."""
        start, loudest = 0, self.levels.max(axis=1)
        while len(loudest) - start > _BLOCK + _SLACK:
            near = np.convolve(
                loudest[start + _BLOCK - _SLACK : start + _BLOCK], np.ones(9), "valid"
            )
            yield slice(start, start := start + _BLOCK - _SLACK + int(near.argmin()) + 4)
        yield slice(start, len(loudest))


@contextmanager
def decoded(source: IO[bytes], most_hours: float) -> Iterator[Sound]:
    top, size = source.read(12), source.seek(0, os.SEEK_END)
    source.seek(0)
    if top[:4] == b"RIFF" and 1.02 * size < int.from_bytes(top[4:8], "little") < _UNKNOWN_SIZE:
        raise DialactError(f"it is cut short. {_DAMAGED}")
    with TemporaryFile() as file:
        try:
            with av.open(source, "r", container_options=_OPENING) as container:
                levels = _decode(container, file, most_hours)
        except (av.FFmpegError, ValueError) as error:
            cause = getattr(error, "strerror", error)
            raise DialactError(f"not a whole recording ({cause}). {_DAMAGED}") from None
        yield Sound(file, levels)


def _decode(container: Any, file: IO[bytes], most_hours: float) -> Samples:
    if not container.streams.audio:
        raise DialactError("it has no sound track. Give a recording with sound.")
    stream = container.streams.audio[0]
    if not 0 < (channels := stream.channels) <= _MOST_CHANNELS:
        raise DialactError(f"it has {channels} channels, and the limit is {_MOST_CHANNELS}")
    stated = _stated_seconds(container, stream)
    too_long = DialactError(f"it is longer than the limit of {most_hours:g} hours. Split it.")
    if stated > 3600 * most_hours:
        raise too_long
    resampler = av.AudioResampler("s16", stream.layout, RATE, frame_size=64 * FRAME)
    # A video's sound may start after its picture, by whose clock it is played.
    late = float((stream.start_time or 0) * stream.time_base) - (container.start_time or 0) / 1e6
    lead = frames = round(min(max(0, late), 3600) * RATE / FRAME)
    file.truncate(file.seek(2 * FRAME * channels * lead))
    levels = [np.zeros((lead, channels), np.float32)]
    for given in chain(container.decode(stream), [None]):
        for piece in resampler.resample(given):
            samples: Any = piece.to_ndarray().reshape(-1, channels)
            samples = np.pad(samples, ((0, -len(samples) % FRAME), (0, 0)))
            file.write(samples.tobytes())
            power = np.square(samples.reshape(-1, FRAME, channels), dtype=np.float32).mean(axis=1)
            levels.append(10 * np.log10(power + 1))
            if (frames := frames + len(power)) * FRAME > 3600 * most_hours * RATE:
                raise too_long
    if frames == lead:
        raise DialactError(f"its sound track is empty. {_DAMAGED}")
    if (seconds := frames * FRAME / RATE) < 0.95 * stated - 1:
        raise DialactError(f"it ends after {seconds:.0f} of its {stated:.0f} seconds. {_DAMAGED}")
    return np.concatenate(levels)


def _stated_seconds(container: Any, stream: Any) -> float:
    """0 where the file does not say, and its length would be only an estimate."""
    kind = container.format.name
    if kind.startswith("matroska"):
        return 0 if container.streams.video else float(container.duration or 0) / 1e6
    exact = kind.startswith(("flac", "mov")) or (kind == "mp3" and stream.start_time)
    return float((stream.duration or 0) * stream.time_base) if exact else 0
