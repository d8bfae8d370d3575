"""Scores links, unanswered questions and follow-ups, with the acts that a model gives.

    python -m benchmarks.accuracy.links WORK ARCHIVES --split test --also open-items.txt

WORK and ARCHIVES are those of scripts/rebuild_links.py. The acts are kept in WORK, so give another
for another model. `--also` names more conversations with {U ...} and {F ...} marks.
"""

import argparse
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import dialact
from benchmarks.shared.timing import show
from dialact.analysis import acts
from dialact.analysis.analysed import Analysed, analyse
from dialact.analysis.links import Exchanges, find_links
from dialact.analysis.roles import QUESTIONS
from dialact.analysis.scorer.scores import STANCES, Scorer
from dialact.bundle.bundled import bundled_folder
from dialact.core.ahead import ahead
from dialact.core.machine import default_threads
from dialact.core.words import text_of
from dialact.corpora.links.marks import (
    NO_RESPONSE,
    OF_FOLLOW_UPS,
    SPOTTED,
    STANCE_MARKS,
    Linked,
    Mark,
    bare,
    read_written,
)
from dialact.corpora.links.sources import SOURCES, WHOLE, Tagged
from dialact.text.conditions import untimed

REAL = [
    name for name, own in SOURCES.items() if own.kind == WHOLE and name not in ("written", "irc")
]
DOUBTED = "Real, where a scorer was in doubt"
Found = list[tuple[Analysed, list[Mark], Exchanges]]


def words_of(item: Analysed) -> dict[int, set[int]]:
    pairs = zip(item.acts, acts.words_of(item.conversation, item.acts), strict=True)
    return {act.index: set(words) for act, words in pairs}


def touches(words: set[int], start: int, stop: int, *_: object) -> bool:
    return not words.isdisjoint(range(start, stop))


def next_of_another(item: Analysed) -> Exchanges:
    found = Exchanges()
    for at, act in enumerate(item.acts):
        later = (own for own in item.acts[at + 1 : at + 100] if own.speaker != act.speaker)
        found.responses[act.index] = next(later, None)
    return found


def first_answers(found: Found, any_row: bool = False) -> list[str]:
    """With `any_row` people marked no questions, so those that the model found are scored."""
    count = Counter[str]()
    for item, marks, links in found:
        words = words_of(item)
        rows = {word: mark for mark in marks for word in range(mark.start, mark.stop)}
        ours = {}  # the response to each row's last question that has one
        for act in (act for act in item.acts if act.role in QUESTIONS):
            first, response = min(words[act.index]), links.responses.get(act.index)
            if first in rows or not any_row:
                row = rows.get(first, Mark(first, first, NO_RESPONSE))
                ours[row] = response or ours.get(row)
        count["wanted"] += sum(mark.kind == "A" for mark in (ours if any_row else marks))
        count["found"] += sum(map(bool, ours.values()))
        count["right"] += sum(
            row.kind == "A" and touches(words[own.index], *row.other)
            for row, own in ours.items()
            if own
        )
    return measures(count["right"], count["found"], count["right"], count["wanted"])


def listed(found: Found, kind: str, whole: bool = True) -> list[str]:
    """A hit is right if it shares a word with a mark of this kind.

    It does not count where an excerpt ends too soon, nor on unmarked words unless they are `whole`.
    """
    right = made = met = wanted = 0
    for item, marks, links in found:
        words, own = words_of(item), [mark for mark in marks if mark.kind == kind]
        alike = [mark for mark in marks if (mark.kind in OF_FOLLOW_UPS) == (kind == "F")]
        spans = []
        for at in links.follow_ups if kind == "F" else links.unanswered:
            kinds = {mark.kind for mark in alike if touches(words[at], *mark)}
            spans += [words[at]] * (NO_RESPONSE not in kinds and (whole or bool(kinds)))
        right += sum(any(touches(span, *mark) for mark in own) for span in spans)
        met += sum(any(touches(span, *mark) for span in spans) for mark in own)
        made, wanted = made + len(spans), wanted + len(own)
    return measures(right, made, met, wanted)


def right_when(found: Found) -> Iterator[bool]:
    """For each follow-up that was found: whether the words for when are the marked ones."""
    for item, marks, links in found:
        words = words_of(item)
        for mark in (mark for mark in marks if mark.kind == "F"):
            ours = [own.when for at, own in links.follow_ups.items() if touches(words[at], *mark)]
            marked = text_of(item.conversation.words[slice(*(mark.other or (0, 0)))])
            if ours:
                yield bare(next(filter(None, ours), "")) == bare(marked)


def right_stance(found: Found) -> Iterator[bool]:
    for item, marks, links in found:
        words = words_of(item)
        for mark in (mark for mark in marks if mark.kind in STANCE_MARKS):
            for own in [s for at, s in links.stances.items() if touches(words[at], *mark)][:1]:
                yield own == STANCES[STANCE_MARKS.index(mark.kind)]


def measures(right: int, found: int, met: int, wanted: int) -> list[str]:
    precision, recall = right / (found or 1), met / (wanted or 1)
    both = 2 * precision * recall / (precision + recall or 1)
    return [f"{wanted:,}", f"{found:,}", *(f"{100 * x:.1f}" for x in (precision, recall, both))]


def share(judged: Iterable[bool]) -> str:
    judged = list(judged)
    return f"{100 * sum(judged) / len(judged):.1f}" if judged else ""


def run(options: argparse.Namespace) -> None:
    tagger, scorer = dialact.load(options.model), Scorer(options.scorer)
    least = {key: float(value) for key, value in (own.split("=") for own in options.set)}
    scorer.about = replace(scorer.about, **least)
    tagged = Tagged(options.work, options.archives, tagger.pipe)

    def source(*names: str) -> list[Linked]:
        return [own for n in names for own in tagged(n, options.split)]

    def link(talks: Iterable[Linked], reads: bool = True) -> Found:
        def one(own: Linked, map: Callable) -> tuple[Analysed, list[Mark], Exchanges]:
            item = analyse(own.conversation)
            return item, own.marks, find_links(item.acts, reads, map, scorer)

        return list(ahead(one, talks, default_threads()))

    header, rows = ("Marked", "Found", "Precision", "Recall", "F1"), []
    meetings = source("mrda-people")
    sets = {
        "MRDA": meetings,
        "MRDA, without times": [Linked(untimed(talk), marks) for talk, marks in meetings],
        "Minecraft": source("minecraft"),
        "IRC": source("irc-people"),
    }
    for name, talks in sets.items():
        found, any_row = link(talks), name == "IRC"
        others = link(talks, False), [(i, m, next_of_another(i)) for i, m, _ in found]
        baselines = (first_answers(own, any_row)[-1] for own in others)
        rows.append((name, *first_answers(found, any_row), *baselines))
    show(("First answers", *header, "F1, words hidden", "F1, next speaker"), rows)

    sets = {"Real": source(*REAL), "Real group chat": source("irc"), "Written": source("written")}
    if options.split == "val":
        sets[DOUBTED] = source(*(name for name in SOURCES if name.endswith(SPOTTED)))
    for path in options.also:
        talks, marks = zip(*read_written(path), strict=True)
        sets[path.name] = list(map(Linked, tagger.pipe(talks), marks))
    linked = {name: link(talks) for name, talks in sets.items()}
    rows = [(name, *listed(own, "U", name != DOUBTED)) for name, own in linked.items()]
    show(("Unanswered", *header), rows)
    rows = [
        (name, *listed(own, "F", name != DOUBTED), share(right_when(own)))
        for name, own in linked.items()
    ]
    show(("Follow-ups", *header, "Right `when`"), rows)
    stances = {name: list(right_stance(linked[name])) for name in ("Real", "Written")}
    show(("Stances", "Responses", "Right"), [(n, len(s), share(s)) for n, s in stances.items()])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("work", type=Path, metavar="WORK")
    add("archives", type=Path, metavar="ARCHIVES")
    add("--split", choices=("val", "test"), default="val")
    add("--also", type=Path, action="append", default=[], metavar="FILE")
    add("--model", default="general")
    add("--scorer", type=Path, default=bundled_folder("links"))
    add("--set", action="append", default=[], metavar="FINDING=LEAST", help="as in unanswered=0.4")
    run(parser.parse_args())
