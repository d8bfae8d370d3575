"""What a recording costs in errors and in time, on synthetic speech of labelled conversations.

It needs piper-tts. The plain way is faster-whisper's defaults with word times, on each channel.
"""

import argparse
import os
import re
from collections import Counter
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import accumulate, islice
from pathlib import Path

import numpy as np
from faster_whisper import WhisperModel

import dialact
from benchmarks.shared.sounds import read_sound, spoken, write_sound
from benchmarks.shared.timing import scratch, show, timed
from dialact import Conversation, Word
from dialact.core.machine import default_threads
from dialact.formats.rows import conversation_of
from dialact.formats.timing import by_time, utterances
from dialact.text.conditions import whole_turns

FILLERS = re.compile(r"u[mh]+|erm?|m+|h+m+|mm+hm+|mhm+")
NEAR = 1.0  # seconds


def bare(words: Sequence[Word]) -> list[str]:
    return [re.sub(r"\W", "", word.text.lower()).replace("okay", "ok") for word in words]


def distance(said: Sequence[str], heard: Sequence[str]) -> int:
    """Levenshtein's."""
    steps, others = np.arange(len(heard) + 1), np.array(heard, str)
    row = steps
    for number, word in enumerate(said, 1):
        row = np.array([number, *np.minimum(row[1:] + 1, row[:-1] + (others != word))])
        row = np.minimum.accumulate(row - steps) + steps
    return int(row[-1])


def name_for(speaker: str, reference: Conversation, found: Conversation) -> str:
    """Whoever was heard to say most of the words that only this speaker said."""
    own, others = (
        set(bare([w for w in reference.words if (w.speaker == speaker) == side]))
        for side in (True, False)
    )
    telling, heard = own - others, zip(found.words, bare(found.words), strict=True)
    return Counter(word.speaker for word, text in heard if text in telling).most_common(1)[0][0]


def errors(reference: Conversation, found: Conversation) -> Counter[str]:
    """A segment is right if one with its act has both its ends, once the words are aligned.

    A segment that was not heard at all is wrong.
    """
    counts = Counter[str]()
    for who in dict.fromkeys(word.speaker for word in reference.words):
        theirs = name_for(who, reference, found)
        wanted, given = (
            [s for s in c if s.speaker == own] for c, own in ((reference, who), (found, theirs))
        )
        said, heard = (bare([w for s in side for w in s.words]) for side in (wanted, given))
        places = {len(said): len(heard)}
        for _, a, b, c, d in SequenceMatcher(None, said, heard, autojunk=False).get_opcodes():
            places |= {at: c + round((at - a) * (d - c) / (b - a)) for at in range(a, b)}
        stops = [0, *accumulate(len(s.words) for s in given)]
        acts = {(stops[n], stops[n + 1]): s.act for n, s in enumerate(given)}
        edges = [places[at] for at in (0, *accumulate(len(s.words) for s in wanted))]
        for n, segment in enumerate(wanted):
            counts["right"] += acts.get((edges[n], edges[n + 1])) == segment.act
            counts["nods kept"] += segment.act == "acknowledgement" and edges[n] < edges[n + 1]
        said, heard = ([w for w in side if not FILLERS.fullmatch(w)] for side in (said, heard))
        counts.update(edits=distance(said, heard), words=len(said))
        spans = [(s.start - NEAR, s.end + NEAR) for s in wanted]
        starts = (w.start for s in given for w in s.words if w.start is not None)
        counts["invented"] += sum(not any(a < at < b for a, b in spans) for at in starts)
    nods = sum(segment.act == "acknowledgement" for segment in reference)
    return counts + Counter(segments=len(reference), nods=nods)


def plainly(model: WhisperModel, path: Path) -> Conversation:
    rows = []
    for side, samples in enumerate(read_sound(path).T):
        segments, _ = model.transcribe(np.ascontiguousarray(samples), word_timestamps=True)
        pieces = (piece for segment in segments for piece in segment.words)
        rows += utterances(Word(p.word.strip(), str(side), p.start, p.end) for p in pieces)
    return conversation_of("plain", by_time(row for row in rows if row.text))


def run(options: argparse.Namespace, work: Path) -> None:
    os.environ["DIALACT_CACHE"] = str(work)
    tagger, totals, length = dialact.load("general"), dict[str, Counter[str]](), 0.0
    model = WhisperModel(options.recogniser, "cpu", cpu_threads=default_threads())
    for conversation in islice(dialact.read_all(options.reference), options.calls):
        samples, reference = spoken(conversation)
        length += reference[-1].end / 60
        stereo = write_sound(samples, work / "stereo.wav")
        mono = write_sound(samples.mean(axis=1, keepdims=True), work / "mono.wav")
        ways = {
            "The true transcript": lambda: whole_turns(conversation),  # noqa: B023
            "dialact, stereo": lambda: dialact.read(stereo, recogniser=options.recogniser),  # noqa: B023
            "dialact, mono": lambda: dialact.read(mono, recogniser=options.recogniser),  # noqa: B023
            "Plain faster-whisper, stereo": lambda: plainly(model, stereo),  # noqa: B023
        }
        for name, way in islice(ways.items(), options.ways):
            heard: list[Conversation] = []
            seconds = timed(lambda: heard.append(way())).seconds  # noqa: B023
            totals.setdefault(name, Counter()).update(
                errors(reference, tagger.tag(heard[0])), seconds=seconds
            )
    print(f"{length:.0f} minutes of synthetic speech\n")
    show(
        ("From", "DER", "Word errors, %", "Backchannels heard, %", "Words in silence", "Seconds"),
        (
            (
                *(name, f"{100 - 100 * n['right'] / n['segments']:.1f}"),
                *(
                    f"{100 * n[a] / n[b]:.1f}"
                    for a, b in (("edits", "words"), ("nods kept", "nods"))
                ),
                *(n["invented"], f"{n['seconds']:.0f}"),
            )
            for name, n in totals.items()
        ),
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "reference", type=Path, help="records of two-person talk with general's acts"
    )
    parser.add_argument("--recogniser", required=True, help="a folder")
    parser.add_argument("--calls", type=int, default=2)
    parser.add_argument("--ways", type=int, help="only the first rows of the table")
    with scratch() as work:
        run(parser.parse_args(), work)
