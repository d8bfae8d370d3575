"""Tells from their loudness whether channels hold different voices, and when each is its own."""

from itertools import permutations

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d, median_filter, uniform_filter1d

from dialact.audio.sound import Samples

_LOUD = 15  # decibels under a channel's peak
_ALIVE = 12  # decibels by which speech stands out from a channel's usual noise
_APART = 14  # decibels: how much quieter two voices are in each other's channels, together
_MOST_MARGIN = 9  # decibels above the bleed, from which a channel has a voice of its own
_ECHO, _SYLLABLE = 5, 9  # frames


def own_speech(levels: Samples) -> dict[int, NDArray[np.bool_]]:
    """For each channel with a voice of its own, the frames in which it is more than bleed.

    There are none if the channels are one mix, or only one is in use.
    """
    smooth = uniform_filter1d(levels, _SYLLABLE, axis=0)
    floors, peaks = np.percentile(smooth, [5, 99.5], axis=0)
    alive = [int(at) for at in np.argsort(-peaks) if peaks[at] > floors[at] + _ALIVE]
    bleed = {
        (into, of): _bleed(smooth[:, into], smooth[:, of], peaks[of])
        for into, of in permutations(alive, 2)
    }

    def apart(one: int, other: int) -> float:
        return -bleed[one, other] - bleed[other, one]

    voices: list[int] = []
    for channel in alive:
        voices += [channel] * all(apart(channel, other) > _APART for other in voices)
    echoes = maximum_filter1d(levels, _ECHO, axis=0)

    def own(channel: int) -> NDArray[np.bool_]:
        expected = [
            echoes[:, other] + bleed[channel, other] + min(_MOST_MARGIN, apart(channel, other) / 4)
            for other in voices
            if other != channel
        ]
        louder = median_filter(levels[:, channel] > np.max(expected, axis=0), _ECHO)
        return np.asarray(maximum_filter1d(louder, _SYLLABLE))

    return {channel: own(channel) for channel in sorted(voices)} if voices[1:] else {}


def _bleed(into: Samples, of: Samples, peak: float) -> float:
    """Decibels by which one channel is louder than another whose speaker talks alone."""
    gaps = (into - of)[of > peak - _LOUD]
    return float(np.median(gaps[gaps <= np.percentile(gaps, 5) + 6]))
