"""Makes sheets of what a scorer lists or doubts in unmarked conversations, and adds their marks.

    python scripts/spot_links.py sheets data/general sheets --scorer FOLDER
    python scripts/spot_links.py collect data/general sheets

A sheet NAME.txt has numbered passages, in each of which one segment has a *. Its answers go in
NAME.marks, a line each: `12 A 3`, `13 N`, `14 U`, `15 F by Friday`, or `16 X` for no follow-up.
The rules are in corpora/links/guide.md.
"""

import argparse
import json
import math
import random
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import dialact
from dialact import Conversation
from dialact.analysis.analysed import analyse
from dialact.analysis.links import find_links
from dialact.analysis.scorer.scores import Scorer
from dialact.bundle.bundled import bundled_folder
from dialact.core.ahead import ahead
from dialact.core.machine import default_threads
from dialact.corpora.general.join import MORE
from dialact.corpora.general.labels import hash_of
from dialact.corpora.general.publishers import PUBLISHERS
from dialact.corpora.links.marks import (
    FOLDER,
    OF_FOLLOW_UPS,
    SPOTTED,
    Mark,
    Marked,
    read_marks,
    words_near,
    write_marks,
)
from dialact.text.coding import given_pieces
from dialact.training.mix import up_to

NAMES = sorted(path.stem for path in FOLDER.glob("labels/*.jsonl"))
PARTS = ("", MORE, "-taught")  # of a source, whose acts are known
LEAST = 0.08  # the scorer's probability
MOST = {"U": 750, "F": 300}  # from each source
AROUND = {"U": (2, 11), "F": (3, 2)}  # segments before and after
SHEET = {"U": 350, "F": 500}  # passages
ONE_VAL_IN = 7
WORDS = 400_000  # searched in each source


@cache
def unmarked(data: Path, name: str) -> dict[str, Conversation]:
    files = filter(Path.exists, (data / "sources" / (name + p) / "train.jsonl" for p in PARTS))
    marked = {own.conversation for own in read_marks(name)}
    return {c.id: c for file in files for c in dialact.read_all(file) if c.id not in marked}


@cache
def spotted(name: str) -> dict[str, Marked]:
    return {own.conversation: own for own in read_marks(name, SPOTTED)}


def is_open(name: str, talk: Conversation, at: int, kind: str) -> bool:
    """Whether this segment has no such mark yet, and the excerpt goes on long enough to tell."""
    if kind == "U" and PUBLISHERS[name].excerpt and at + AROUND[kind][1] >= len(talk):
        return False
    marks = own.marks if (own := spotted(name).get(talk.id)) else ()
    start = given_pieces(talk)[at].start
    return not any(m.start == start and (m.kind in OF_FOLLOW_UPS) == (kind == "F") for m in marks)


def sheets(options: argparse.Namespace) -> None:
    scorer, hits = Scorer(options.scorer), {kind: [] for kind in MOST}
    scorer.about = replace(scorer.about, unanswered=LEAST, follow_up=LEAST)
    for name in NAMES:
        talks = up_to(WORDS, unmarked(options.data, name).values())
        found = ahead(
            lambda c, map: find_links(analyse(c).acts, True, map, scorer), talks, default_threads()
        )
        linked = list(zip(talks, found, strict=True))
        for kind, listed in (("U", "unanswered"), ("F", "follow_ups")):
            own = [
                (name, talk.id, at)
                for talk, links in linked
                for at in getattr(links, listed)
                if is_open(name, talk, at, kind)
            ]
            hits[kind] += random.Random(0).sample(own, min(MOST[kind], len(own)))
    for kind, (before, after) in AROUND.items():
        for sheet in range(count := math.ceil(len(hits[kind]) / SHEET[kind])):
            places, lines = hits[kind][sheet::count], []
            for number, (name, id, at) in enumerate(places, 1):
                talk = unmarked(options.data, name)[id]
                lines.append(f"\n# {number}")
                for row in range(max(0, at - before), min(len(talk), at + after + 1)):
                    place = "*" if row == at else row - at if row > at and kind == "U" else "-"
                    lines.append(f"{place} {talk[row].speaker}: {talk[row].text}")
                lines += ["(end)"] * (at + after >= len(talk) - 1)
            path = options.sheets / f"{kind}-{sheet + 1}.txt"
            path.write_text("\n".join(lines) + "\n", "utf-8")
            path.with_suffix(".json").write_text(json.dumps(places))


def marked(data: Path, path: Path) -> Iterator[tuple[str, Conversation, Mark]]:
    places = json.loads(path.with_suffix(".json").read_text())
    for number, kind, *rest in filter(None, map(str.split, path.read_text("utf-8").splitlines())):
        name, id, at = places[int(number) - 1]
        talk, other = unmarked(data, name)[id], None
        spans = [piece[:2] for piece in given_pieces(talk)]
        if kind == "F" and rest:
            other = words_near(talk, *spans[at], " ".join(rest))
        elif kind not in (*OF_FOLLOW_UPS, "N", "U"):
            if (row := at + int(rest[0])) >= len(talk) or talk[row].speaker == talk[at].speaker:
                print(f"{path}: {number} names no other speaker's segment, and is left out")
                continue
            other = spans[row]
        yield name, talk, Mark(*spans[at], kind, other)


def collect(options: argparse.Namespace) -> None:
    for path in sorted(options.sheets.glob("*.marks")):
        for name, talk, mark in marked(options.data, path):
            split = "train" if zlib.crc32(talk.id.encode()) % ONE_VAL_IN else "val"
            empty = Marked(talk.id, split, hash_of(talk.words), [])
            if mark not in (marks := spotted(name).setdefault(talk.id, empty).marks):
                marks.append(mark)
    for name in NAMES:
        write_marks(name, [own for _, own in sorted(spotted(name).items())], SPOTTED)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("action", choices=("sheets", "collect"))
    parser.add_argument("data", type=Path, help="the prepared general corpus")
    parser.add_argument("sheets", type=Path)
    parser.add_argument("--scorer", type=Path, default=bundled_folder("links"))
    options = parser.parse_args()
    (sheets if options.action == "sheets" else collect)(options)
