"""Time and memory against a recording's length. It repeats a short stereo one. Run it when idle."""

import argparse
import os
from pathlib import Path

import numpy as np

from benchmarks.shared.sounds import read_sound, write_sound
from benchmarks.shared.timing import scratch, show, timed_command
from dialact.audio.sound import RATE

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recording", type=Path)
    parser.add_argument("--recogniser", default="small")
    parser.add_argument("--minutes", type=int, nargs="+", default=[15, 120])
    parser.add_argument("--mono", action="store_true", help="mix it down")
    options, rows = parser.parse_args(), []
    sound = read_sound(options.recording)
    sound = sound.mean(axis=1, keepdims=True) if options.mono else sound
    with scratch() as work:
        os.environ["DIALACT_CACHE"] = str(work)
        for minutes in options.minutes:
            long = np.resize(sound, (60 * minutes * RATE, sound.shape[1]))
            path = write_sound(long, work / "long.wav")
            taken = timed_command("tag", path, "--recogniser", options.recogniser)
            rows.append((minutes, f"{taken.seconds:.0f}", f"{taken.megabytes:.0f}"))
    show(("Minutes", "Seconds", "Peak MB"), rows)
