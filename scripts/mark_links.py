"""Makes sheets for marking answers and follow-ups, and collects the marks without their text.

    python scripts/mark_links.py sheets data/general sheets primock57 val
    python scripts/mark_links.py collect data/general sheets

A sheet NAME.txt has numbered segments, and a * before those that need a mark. Its answers go in
NAME.marks, a line each: `12 A 14`, `15 N`, `20 + 21`, `31 F by Friday`. The rules are in
corpora/links/guide.md.
"""

import argparse
import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import dialact
from dialact import Conversation
from dialact.corpora.general.labels import hash_of
from dialact.corpora.links.marks import RESPONDED, Mark, Marked, words_near, write_marks
from dialact.text.coding import given_pieces

SHEET = 500  # segments
LINE = re.compile(r"(\d+) (?:([-A+~]) (\d+)|([UN])|F(?: (.+))?)")


@cache
def conversations(data: Path, source: str, split: str) -> dict[str, Conversation]:
    return {c.id: c for c in dialact.read_all(data / "sources" / source / f"{split}.jsonl")}


def needs_a_mark(segment: dialact.Segment) -> bool:
    return segment.act_group in ("question", "action")


def sheets(options: argparse.Namespace) -> None:
    groups: list[list[Conversation]] = [[]]
    for conversation in list(conversations(options.data, options.source, options.split).values()):
        if sum(map(len, groups[-1])) > SHEET - len(conversation) / 2:
            groups.append([])
        groups[-1].append(conversation)
    for number, group in enumerate(groups[: options.most], 1):
        lines, count = [], 0
        for conversation in group:
            lines.append(f"\n# {conversation.id}")
            for count, s in enumerate(conversation, count + 1):  # noqa: B020
                lines.append(f"{'*' * needs_a_mark(s)}{count} {s.speaker}: {s.text}")
        about = {"source": options.source, "split": options.split, "ids": [c.id for c in group]}
        path = options.sheets / f"{options.source}-{options.split}-{number:02}.txt"
        path.write_text("\n".join(lines) + "\n", "utf-8")
        path.with_suffix(".json").write_text(json.dumps(about))


def marked(data: Path, path: Path) -> Iterator[tuple[str, Marked]]:
    """Raises ValueError with all that is wrong in a sheet's answers."""
    about = json.loads(path.with_suffix(".json").read_text())
    group = [conversations(data, about["source"], about["split"])[id] for id in about["ids"]]
    places = [(c, s, *p[:2]) for c in group for s, p in zip(c, given_pieces(c), strict=True)]
    marks: dict[str, list[Mark]] = {c.id: [] for c in group}
    waiting, wrong = {n for n, (_, s, *_) in enumerate(places, 1) if needs_a_mark(s)}, []
    for line in filter(None, map(str.strip, path.read_text("utf-8").splitlines())):
        found = LINE.fullmatch(line)
        if not found or not all(0 < int(n or 1) <= len(places) for n in found.group(1, 3)):
            wrong.append(f"{line}: not a mark")
            continue
        own, segment, start, stop = places[int(found[1]) - 1]
        kind, other = found[2] or found[4] or "F", None
        if kind in RESPONDED:
            theirs, response, *span = places[int(found[3]) - 1]
            other = span[0], span[1]
            if theirs is not own or response.speaker == segment.speaker or other[0] < start:
                wrong.append(f"{line}: the response must be another speaker's, and come later")
        elif found[5] and not (other := words_near(own, start, stop, found[5])):
            wrong.append(f"{line}: this speaker does not say those words there")
        waiting -= {int(found[1])} if kind != "F" else set()
        marks[own.id].append(Mark(start, stop, kind, other))
    if wrong or waiting:
        raise ValueError("\n  ".join([*wrong, f"without A, +, -, ~, U or N: {sorted(waiting)}"]))
    for c in group:
        own_marks = sorted(marks[c.id], key=lambda mark: mark[:3])
        yield about["source"], Marked(c.id, about["split"], hash_of(c.words), own_marks)


def collect(options: argparse.Namespace) -> None:
    sources: dict[str, list[Marked]] = {}
    for path in sorted(options.sheets.glob(f"{options.check or '*'}.marks")):
        try:
            for source, own in list(marked(options.data, path)):
                sources.setdefault(source, []).append(own)
        except ValueError as error:
            print(f"{path.name}:\n  {error}")
    for source, found in sources.items():
        print(f"{source}: {sum(len(own.marks) for own in found):,} marks")
        if not options.check:
            write_marks(source, found)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    actions = parser.add_subparsers(required=True)
    for action in (sheets, collect):
        (own := actions.add_parser(action.__name__)).set_defaults(action=action)
        own.add_argument("data", type=Path, help="the prepared general corpus")
        own.add_argument("sheets", type=Path)
        if action is collect:
            own.add_argument("--check", metavar="NAME", help="only check these; * is a wildcard")
        else:
            own.add_argument("source")
            own.add_argument("split")
            own.add_argument("--most", type=int, help="sheets")
    parsed = parser.parse_args()
    parsed.action(parsed)
