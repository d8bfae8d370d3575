"""Measure how far two coders agree, in a review workspace or in labelled files."""

import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from itertools import chain, permutations
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dialact.cli import inputs
from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError

if TYPE_CHECKING:
    from dialact.formats.source import Options

_MOST_RESAMPLES = 10_000

Pairs = list[tuple[Conversation, Conversation]]


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("first", metavar="A", help="a workspace, or one coder's file or folder of files")
    add("second", nargs="?", metavar="B", help="the other coder's, with the same words")
    add("--coders", nargs=2, metavar="NAME", help="which two, in a workspace that has more")
    add("--json", action="store_true", help="print one JSON object")
    add("--bootstrap", type=int, default=1000, metavar="N", help="resamples (default: 1000)")
    add("--seed", type=int, default=0, metavar="N", help="for the resamples (default: 0)")
    inputs.add_flags(parser)


def run(options: Namespace) -> None:
    from dialact.metrics.agreement import agreement

    if not 0 <= options.bootstrap <= _MOST_RESAMPLES or options.seed < 0:
        raise DialactError(f"--bootstrap must be from 0 to {_MOST_RESAMPLES}, and --seed 0 or more")
    pairs, about = _of_files(options) if options.second else _of_workspace(options)
    try:
        result = agreement(pairs, options.bootstrap, options.seed) | about
    except DialactError as error:
        raise DialactError(f"{' and '.join(about['coders'])}: {error}") from None
    if options.json:
        print(json.dumps(result))
    else:
        _write(result)


def _of_workspace(options: Namespace) -> tuple[Pairs, dict[str, Any]]:
    from dialact.review.labels import for_scoring, only_checked
    from dialact.review.results import Results, coders
    from dialact.review.schema import workspace_at
    from dialact.review.store import Store

    if not (path := workspace_at(Path(options.first))):
        raise DialactError(
            f"{options.first} is not a review workspace. Give one, or two coders' files."
        )
    with Store(path) as file, file.snapshot() as store:
        if len(names := options.coders or coders(store)) != 2:
            remedy = "Choose two with --coders." if names[2:] else "Agreement needs two coders."
            raise DialactError(f"{path} has edits by {', '.join(names) or 'nobody'}. {remedy}")
        first, second = sides = [Results(store, name) for name in names]
        if first.coder == second.coder:
            raise DialactError("--coders needs two different names")
        both = [id for id in first.names if {first.coder, second.coder} <= {*store.layers(id)}]
        one, other = (for_scoring(map(only_checked, map(side.own, both))) for side in sides)
        pairs = list(zip(one, other, strict=True))
        query = "SELECT coalesce(min(blind), 0) FROM edits WHERE layer = ? AND undone_by IS NULL"
        blind = [bool(store.one(query, side.coder)) for side in sides]
    return pairs, {"coders": [side.coder for side in sides], "blind": blind}


def _of_files(options: Namespace) -> tuple[Pairs, dict[str, Any]]:
    from dialact.core.errors import warn
    from dialact.review.predictions import reading_for, spelled_as

    if options.coders:
        raise DialactError("--coders chooses among one workspace's coders, so give only that")
    names = [options.first, options.second]
    reading = inputs.reading(options)
    first, second = (
        _conversations(name, reading_for(name, other, reading))
        for name, other in permutations(names)
    )
    second = dict(zip(second, spelled_as([*first.values()], [*second.values()]), strict=True))
    if len(first) == len(second) == 1:  # their ids may be just their files' names
        return list(zip(first.values(), second.values(), strict=True)), {"coders": names}
    if not first.keys() & second.keys():
        raise DialactError(f"{' and '.join(names)} share no conversation. Give each the same id.")
    if alone := sorted(first.keys() ^ second.keys()):
        warn(f"left out {len(alone):,} conversations that only one has, such as {alone[0]!r:.60}.")
    return [(first[id], second[id]) for id in first if id in second], {"coders": names}


def _conversations(name: str, reading: "Options") -> dict[str, Conversation]:
    from dialact.formats.tree import Tree, is_tree
    from dialact.review.labels import each_labelled, for_scoring
    from dialact.review.schema import workspace_at

    paths = [name]
    if is_tree(folder := Path(name)) and not workspace_at(folder):
        (tree := Tree(folder, None, every_file=bool(reading.format))).survey()
        paths = [str(folder / item.name) for item in tree]
    ids: set[str] = set()

    def each(path: str) -> Iterator[Conversation]:
        for conversation in each_labelled(path, reading, partly=True, lean=True):
            if conversation.id in ids:
                raise DialactError(
                    f"{path}: another file in {name} also has a conversation "
                    f"{conversation.id!r:.60}. Give each its own id."
                )
            ids.add(conversation.id)
            yield conversation

    return {c.id: c for c in for_scoring(chain.from_iterable(map(each, paths)))}


def _write(result: dict[str, Any]) -> None:
    from dialact.metrics.agreement import FIGURES
    from dialact.report.document import Document, table

    def interval(ends: list[float] | None) -> str:
        return "{:.3f} to {:.3f}".format(*ends) if ends else ""

    blind = result.get("blind", (False, False))
    who = (name + " (blind)" * own for name, own in zip(result["coders"], blind, strict=True))
    figures = (
        (label, result[key], interval(result["intervals"].get(key)))
        for key, label in FIGURES.items()
    )
    document = Document(
        [
            f"{' and '.join(who)} both coded {result['words']:,} words. They cut "
            f"{result['segments']:,} segments alike, and {result['words_cut_differently']:,} "
            "words differently.",
            table(("Measure", "Value", f"95% interval, over {result['resampled']}"), figures, 3),
        ]
    )
    if confusions := result["confusions"]:
        rows = (
            (" / ".join(c["acts"]), c["count"], c["share"], interval(c["interval"]))
            for c in confusions
        )
        document.add(table(("Confused acts", "Segments", "Share", "95% interval"), rows, 3))
    document.write(sys.stdout)
