"""How many of the words that are heard in real recordings get the right speaker.

FOLDER has stereo calls as NAME.flac with NAME.words.json, and mono ones with NAME.rttm.
"""

import argparse
import json
import os
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from faster_whisper import WhisperModel
from scipy.optimize import linear_sum_assignment

import dialact
from benchmarks.accuracy.recordings import FILLERS, NEAR, bare, plainly
from benchmarks.shared.sounds import read_sound, write_sound
from benchmarks.shared.timing import scratch, show

Turn = tuple[str, float, float]

LITTLE = re.compile(rf"{FILLERS.pattern}|uhhuh|huh|yeah|yes|ok|okay|oh|right|sure|no")
PLAIN = "Stereo, by plain faster-whisper"
FORMS = {
    "Stereo": np.eye(2),
    "Stereo, with bleed at -12 dB": np.array([[1, 0.25], [0.25, 1]]),
    "Mixed down": np.array([[0.5], [0.5]]),
    PLAIN: np.eye(2),
}


def right(heard: dialact.Conversation, turns: list[Turn]) -> int:
    """A word's speaker is right if they talk during it or, in a silence, are nearest to it."""
    ours, theirs = sorted({w.speaker for w in heard.words}), sorted({turn[0] for turn in turns})
    counts = np.zeros((len(ours), len(theirs)), int)
    for word in heard.words:
        gaps = [max(0, start - word.end, word.start - end) for _, start, end in turns]
        nearest = min(gaps)
        for who in {turn[0] for turn, gap in zip(turns, gaps, strict=True) if gap == nearest}:
            counts[ours.index(word.speaker), theirs.index(who)] += 1
    return int(counts[linear_sum_assignment(counts, maximize=True)].sum())


def little_words(heard: dialact.Conversation, said: list[dict]) -> Counter[str]:
    """Of backchannels, fillers and short replies, how many have such a word heard near them."""
    ends = [
        w.end
        for w, text in zip(heard.words, bare(heard.words), strict=True)
        if LITTLE.fullmatch(text)
    ]
    wanted = [word["end"] for word in said if LITTLE.fullmatch(word["word"])]
    kept = sum(any(abs(end - own) < NEAR for own in ends) for end in wanted)
    spans = [(word["start"] - NEAR, word["end"] + NEAR) for word in said]
    invented = sum(not any(a < w.end and w.start < b for a, b in spans) for w in heard.words)
    return Counter(little=len(wanted), kept=kept, invented=invented)


def cases(folder: Path, work: Path) -> Iterator[tuple[str, Path, list[Turn], list[dict]]]:
    for form, mix in FORMS.items():
        for truth in sorted(folder.glob("*.words.json")):
            said = json.loads(truth.read_text())
            turns = [(w["speaker"], w["start"], w["end"]) for w in said]
            sound = read_sound(truth.with_suffix("").with_suffix(".flac"))
            yield form, write_sound(sound @ mix, work / "call.wav"), turns, said
    for truth in sorted(folder.glob("*.rttm")):
        lines = map(str.split, truth.read_text().splitlines())
        turns = [(own[7], float(own[3]), float(own[3]) + float(own[4])) for own in lines]
        yield "Meetings", truth.with_suffix(".flac"), turns, []


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, metavar="FOLDER")
    parser.add_argument("--recogniser", required=True, help="a folder")
    options = parser.parse_args()
    totals: dict[str, Counter[str]] = {}
    with scratch() as work:
        os.environ["DIALACT_CACHE"] = str(work)
        for form, path, turns, said in cases(options.folder, work):
            if form == PLAIN:
                heard = plainly(WhisperModel(options.recogniser, "cpu"), path)
            else:
                heard = dialact.read(path, recogniser=options.recogniser)
            same = len({w.speaker for w in heard.words}) == len({turn[0] for turn in turns})
            own = totals.setdefault(form, Counter())
            own.update(words=len(heard.words), right=right(heard, turns), files=1, same=same)
            own.update(little_words(heard, said) if said else {})
    header = "Words", "Right speaker, %", "Right number", "Little words kept", "Words in silence"
    rows = (
        (
            *(
                form,
                n["words"],
                f"{100 * n['right'] / n['words']:.1f}",
                f"{n['same']} of {n['files']}",
            ),
            *((f"{n['kept']} of {n['little']}", n["invented"]) if n["little"] else ("", "")),
        )
        for form, n in totals.items()
    )
    show(("Recordings", *header), rows)
