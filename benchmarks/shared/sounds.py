"""Writing sound files, and speaking labelled conversations with piper's voices."""

import wave
from dataclasses import replace
from pathlib import Path

import numpy as np
from scipy.signal import resample_poly

from dialact import Conversation, Segment
from dialact.audio.sound import RATE, Samples, decoded
from dialact.core.words import split_words

VOICES = "en_US/john/medium/en_US-john-medium", "en_US/ljspeech/medium/en_US-ljspeech-medium"
_OVERLAP, _GAP, _NOISE = 0.4, 0.35, 0.001


def read_sound(path: Path) -> Samples:
    with path.open("rb") as file, decoded(file, 24) as sound:
        return sound.read(slice(0, len(sound.levels)))


def write_sound(samples: Samples, path: Path) -> Path:
    with wave.open(str(path), "wb") as file:
        file.setparams((samples.shape[1], 2, RATE, 0, "NONE", ""))
        file.writeframes((samples.clip(-1, 1) * 32767).astype(np.int16).tobytes())
    return path


def spoken(conversation: Conversation) -> tuple[Samples, Conversation]:
    """Two speakers, a channel each, and the segments with their times. It needs piper-tts.

    An acknowledgement overlaps the end of what it acknowledges.
    """
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice, SynthesisConfig

    def voice(name: str) -> PiperVoice:
        files = (f"en/{name}.onnx", f"en/{name}.onnx.json")
        return PiperVoice.load(*(hf_hub_download("rhasspy/piper-voices", file) for file in files))

    speakers, voices = (
        list(dict.fromkeys(s.speaker for s in conversation)),
        list(map(voice, VOICES)),
    )
    steady = SynthesisConfig(noise_scale=0, noise_w_scale=0)  # so that a run can be repeated
    pieces, timed, clock, free = [], list[Segment](), 1.0, [0.0, 0.0]
    for segment in conversation:
        side = speakers.index(segment.speaker)
        parts = [own.audio_float_array for own in voices[side].synthesize(segment.text, steady)]
        sound = resample_poly(
            np.concatenate([np.zeros(1), *parts]), RATE, voices[side].config.sample_rate
        )
        start = max(free[side], clock + (-_OVERLAP if segment.act == "acknowledgement" else _GAP))
        free[side] = end = start + len(sound) / RATE
        clock = max(clock, end)
        pieces.append((round(start * RATE), side, 0.5 * sound))
        timed.append(replace(segment, words=split_words(segment.text, segment.speaker, start, end)))
    samples = np.random.default_rng(0).normal(0, _NOISE, (round((clock + 1) * RATE), 2))
    for first, side, sound in pieces:
        samples[first : first + len(sound), side] += sound
    return samples.astype(np.float32), replace(conversation, segments=tuple(timed))
