"""Makes sheets of conversations to label, takes their labels back, and audits them by people's.

    python scripts/label_more.py sheets ARCHIVES SHEETS cabnc=300000 star=30000 --pool 2
    python scripts/label_more.py take ARCHIVES SHEETS
    python scripts/label_more.py audit ARCHIVES

A sheet has numbered pieces, cut wherever a segment might end. It does not show the model's acts.
Its answers go into SHEET.codes as `1ye 2+ 3st`: each piece's number, then its code from the guide,
or `+` if its segment goes on in the next piece.

One excerpt in each sheet is a control, which people have labelled. If a sheet disagrees with
theirs, `take` sets it again with another control. `audit` corrects the training labels for AMI.
"""

import argparse
import json
import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import accumulate, islice, pairwise
from pathlib import Path

import numpy as np

from dialact.core.conversation import POSSIBLE, Conversation, Segment
from dialact.corpora.general.join import MORE, Text
from dialact.corpora.general.labels import ACTS, FOLDER, Labels, read_labels
from dialact.corpora.general.people import CODED, read_coded
from dialact.corpora.general.prepare import find_archives
from dialact.training.taught import Taught, label
from dialact.training.teacher import Teacher

PIECES_A_SHEET = 500
POSSIBLE_END = 0.04
CONTROL_SEGMENTS, CONTROL_BACKCHANNELS = 45, 9
LEAST_AGREEMENT, MOST_DRIFT = 0.7, 0.34  # drift is the share of backchannels that are called `yes`
FAILED = ".failed"
BACKCHANNEL = ["acknowledgement"]


def doubt(conversation: Conversation) -> float:
    """How many wrong acts and boundaries the model itself expects, for each word."""
    segments = [s for s in conversation if isinstance(s, Taught)]
    wrong = sum(1 - s.chances.max() + np.minimum(s.ends, 1 - s.ends).sum() for s in segments)
    return float(wrong / len(conversation.words))


def stops_of(conversation: Conversation) -> list[int]:
    return list(accumulate(len(segment.words) for segment in conversation))


def possible_stops(given: Conversation, taught: Conversation) -> list[int]:
    ends = np.concatenate([s.ends for s in taught if isinstance(s, Taught)])
    marked = [word.text[-1] in ".?!" for word in given.words]
    stops = set((np.flatnonzero((ends > POSSIBLE_END) | marked) + 1).tolist())
    return sorted(stops | set(stops_of(given)))


def least_sure(text: Text, words: int, options: argparse.Namespace) -> Iterator[tuple]:
    candidates, size = [], 0
    for conversation in text.unlabelled(options.split):
        # The id of an excerpt stands for a whole one, which one between two others may not be.
        if text[conversation.id].words == conversation.words:
            candidates.append(conversation)
            size += len(conversation.words)
        if size >= options.pool * words:
            break
    labelled = label(candidates, Teacher(options.model), "general", text.name)
    pairs = zip(candidates, labelled, strict=True)
    for given, taught in sorted(pairs, key=lambda pair: -doubt(pair[1])):
        if words > 0:
            yield given, possible_stops(given, taught)
            words -= len(given.words)


def controls(archives: dict[str, Path], sheets: Path) -> Iterator[Conversation]:
    """Those that no sheet has had."""
    found = [
        replace(excerpt, segments=segments)
        for name in CODED
        for excerpt in read_coded(name, archives[name])
        for segments in [excerpt.segments[:CONTROL_SEGMENTS]]
        if sum(s.extra[POSSIBLE] == BACKCHANNEL for s in segments) >= CONTROL_BACKCHANNELS
    ]
    random.Random(0).shuffle(found)
    return islice(found, len([*sheets.glob("*.json"), *sheets.glob(f"*{FAILED}")]), None)


def write_sheets(options: argparse.Namespace) -> None:
    archives = find_archives(options.archives)
    options.sheets.mkdir(parents=True, exist_ok=True)
    unused = controls(archives, options.sheets)
    for name, words in (amount.split("=") for amount in options.amounts):
        sheets: list[list[tuple]] = [[]]
        for item in least_sure(Text(name, archives[name]), int(words), options):
            if sum(len(stops) for _, stops in sheets[-1]) >= PIECES_A_SHEET:
                sheets.append([])
            sheets[-1].append(item)
        for number, sheet in enumerate(sheets, 1):
            path = options.sheets / f"{name}-{options.split}-{number:03}.txt"
            write_sheet(path, {"source": name, "split": options.split}, sheet, next(unused))


def write_sheet(path: Path, key: dict, sheet: list[tuple], control: Conversation) -> None:
    key["stops"] = {conversation.id: stops for conversation, stops in sheet}
    key["control"] = [segment.extra[POSSIBLE] for segment in control]
    path.with_suffix(".json").write_text(json.dumps(key))
    path.write_text("".join(lines_of([*sheet, (control, stops_of(control))])), "utf-8")


def lines_of(sheet: list[tuple]) -> Iterator[str]:
    number = 0
    for conversation, stops in sheet:
        yield f"\n\n# {conversation.id}"
        words = conversation.words
        for start, stop in pairwise([0, *stops]):
            if not start or words[start].speaker != words[start - 1].speaker:
                yield f"\n{words[start].speaker}:"
            number += 1
            yield f" {' '.join(word.text for word in words[start:stop])} [{number}]"


def against_people(possible: list[list[str]], codes: list[str | None]) -> Counter[str]:
    """Counts over a control's segments, without those that allow any act or were joined."""
    counts = Counter[str]()
    for acts, code in zip(possible, codes, strict=True):
        if code != "+" and len(acts) < len(ACTS):
            act, heard = ACTS.get(code or ""), acts == BACKCHANNEL
            counts.update(all=1, agreed=act in acts, heard=heard, drifted=heard and act == "yes")
    return counts


def read_sheets(options: argparse.Namespace) -> Iterator[tuple[str, Labels]]:
    """Each source's name with a conversation's labels. A sheet that fails is set again."""
    archives = find_archives(options.archives)
    text, unused = (
        cache(lambda name: Text(name, archives[name])),
        controls(archives, options.sheets),
    )
    totals = Counter[str]()
    for path in sorted(options.sheets.glob("*.codes")):
        key = json.loads(path.with_suffix(".json").read_text())
        sheet = [(text(key["source"])[id], stops) for id, stops in key["stops"].items()]
        codes = {int(n): code for n, code in re.findall(r"(\d+)([a-z]{2}|\+)", path.read_text())}
        edges = accumulate(map(len, [*key["stops"].values(), key["control"]]), initial=1)
        *given, control = ([codes.get(n) for n in range(*span)] for span in pairwise(edges))
        own = against_people(key["control"], control)
        drifted = own["drifted"] > MOST_DRIFT * own["heard"]
        if drifted or own["agreed"] < LEAST_AGREEMENT * own["all"]:
            print(f"{path.stem} is to be done again: {dict(own)}")
            tries = len([*options.sheets.glob(f"{path.stem}.*{FAILED}")])
            path.rename(path.with_suffix(f".{tries + 1}{FAILED}"))
            write_sheet(path.with_suffix(".txt"), key, sheet, next(unused))
            continue
        totals.update(own, sheets=1)
        for (conversation, stops), answers in zip(sheet, given, strict=True):
            try:
                done = labelled(conversation, stops, answers)
            except ValueError as error:
                print(f"{path.name}: {conversation.id} is left out: {error}")
            else:
                totals.update(segments=len(done))
                yield key["source"], Labels.of(done, key["split"])
    print(
        "{sheets} sheets with {segments:,} segments pass. Of their {all:,} control segments, "
        "{agreed:,} have an act that people's allows. Of {heard:,} backchannels, {drifted:,} are "
        "called yes.".format_map(totals)
    )


def take_labels(options: argparse.Namespace) -> None:
    """A source's first labels have all three splits. Later ones, for training, are kept apart."""
    parts: dict[str, dict[str, Labels]] = {}
    for name, labels in list(read_sheets(options)):
        part = name + MORE * (FOLDER / "labels" / f"{name}{MORE}.jsonl").exists()
        if part not in parts:
            parts[part] = {old.conversation: old for old in read_labels(part)}
        parts[part][labels.conversation] = labels
    for part, own in parts.items():
        write_labels(part, [own[id] for id in sorted(own)])


def write_labels(part: str, labels: list[Labels]) -> None:
    (FOLDER / "labels" / f"{part}.jsonl").write_text("".join(own.line() for own in labels), "utf-8")


def labelled(conversation: Conversation, stops: list[int], codes: list) -> Conversation:
    words, segments, start = conversation.words, [], 0
    for stop, code in zip(stops, codes, strict=True):
        closes = stop == len(words) or words[stop].speaker != words[start].speaker
        if code in ACTS:
            segments.append(Segment(words[start:stop], ACTS[code]))
            start = stop
        elif code != "+" or closes:
            raise ValueError(f"{code!r} after word {stop}")
    return Conversation(conversation.id, tuple(segments))


def audit(options: argparse.Namespace) -> None:
    """Where AMI's coders heard a backchannel in the same words, `yes` becomes `acknowledgement`."""
    archive = find_archives(options.archives)["ami"]
    text, meetings = Text("ami", archive), dict[str, list[Segment]]()
    for excerpt in read_coded("ami", archive):
        meetings.setdefault(excerpt.id.partition("@")[0], []).extend(excerpt)
    for part in ("ami", "ami" + MORE):
        labels, counts = read_labels(part), Counter[str]()
        for place, own in enumerate(labels):
            if own.split == "train":
                meeting, _, first = own.conversation.partition("@")
                coded = Conversation(meeting, tuple(meetings[meeting][int(first) :]))
                ours = own.on(text[own.conversation].words)
                labels[place] = Labels.of(overruled(ours, coded, counts), own.split)
        write_labels(part, labels)
        print(part, dict(counts))


def overruled(ours: Conversation, coded: Conversation, counts: Counter[str]) -> Conversation:
    spans = pairwise([0, *stops_of(coded)])
    possible = {span: s.extra[POSSIBLE] for span, s in zip(spans, coded, strict=True)}
    segments = []
    for span, segment in zip(pairwise([0, *stops_of(ours)]), ours, strict=True):
        acts = possible.get(span, [])
        drifted = acts == BACKCHANNEL and segment.act == "yes"
        counts.update(same_words=bool(acts), allowed=segment.act in acts, corrected=drifted)
        segments.append(replace(segment, act=acts[0]) if drifted else segment)
    return replace(ours, segments=tuple(segments))


ACTIONS = {"sheets": write_sheets, "take": take_labels, "audit": audit}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("action", choices=ACTIONS)
    add("archives", type=Path, help="the folder with the publishers' archives")
    add("sheets", type=Path, nargs="?", help="the folder of the sheets")
    add("amounts", nargs="*", metavar="SOURCE=WORDS", help="how much of each source to label")
    add("--model", default="general", help="the model whose doubts choose and cut")
    add("--pool", type=float, default=1, help="choose among this many times as many words")
    add("--split", choices=("train", "val", "test"), default="train")
    parsed = parser.parse_intermixed_args()
    ACTIONS[parsed.action](parsed)
