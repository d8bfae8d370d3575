"""Show how transcripts are read, without tagging them."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from dialact.cli import inputs
from dialact.core.errors import DialactError
from dialact.core.words import squeezed
from dialact.formats.markup import printable
from dialact.report.terminal import write_table

_MOST_SPEAKERS, _MOST_NAMES = 30, 5  # that the terminal shows
_LONGEST_ASIDE = 200


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="*", metavar="INPUT", help="transcripts or folders; - for standard input")
    add("--json", action="store_true", help="print one object, with an entry for each file")
    inputs.add_people_flags(parser)
    inputs.add_flags(parser)


def run(options: Namespace) -> None:
    from dialact.formats.catalogue import check_options
    from dialact.formats.checks.inspection import inspection
    from dialact.formats.jsonl import line_of
    from dialact.formats.merging import open_transcripts

    if not options.inputs and sys.stdin.isatty():
        raise DialactError("name a transcript, as in `dialact inspect call.txt`, or pipe one in")
    reading, pairing = inputs.reading(options), inputs.pairing(options)
    check_options(reading)
    names = list(_files(options))
    files: list[dict[str, Any]] = []
    failures = []
    for batch in [names] if options.merge or pairing else [[name] for name in names]:
        try:
            files += map(inspection, open_transcripts(batch, reading, options.merge, pairing, True))
        except DialactError as error:  # the others are still worth seeing
            failures.append({"file": ", ".join(batch), "error": str(error)})
    if options.json and files:
        sys.stdout.write(line_of({"files": files, "failed": failures}))
    elif not options.json:
        for number, file in enumerate(files):
            sys.stdout.write("\n" * bool(number))
            _show(file)
    for failure in failures[:-1]:
        print(f"Failed: {printable(failure['error'])}", file=sys.stderr)
    if failures:
        raise DialactError(failures[-1]["error"])


def _files(options: Namespace) -> Iterator[str]:
    from dialact.formats.tree import Tree, is_tree

    for name in dict.fromkeys(options.inputs or ["-"]):
        if name != "-" and is_tree(Path(name)):
            tree = Tree(Path(name), None, every_file=bool(options.input_format), results=False)
            tree.survey()
            yield from (str(tree.root / item.name) for item in tree)
        else:
            yield name


def _show(file: dict[str, Any]) -> None:
    timed = file["start"] is not None
    ids, speakers = file["conversations"], file["speakers"]
    facts = {
        "Read as": f"{file['layout']} ({file['format']})",
        "Conversations": f"{len(ids):,}: {', '.join(ids[:_MOST_NAMES])}"
        + ", ..." * (len(ids) > _MOST_NAMES),
        "Size": f"{_counted(file['turns'], 'turn')}, {_counted(file['words'], 'word')}",
        "Times": f"{_clock(file['start'])} to {_clock(file['end'])}" if timed else "none",
        "Other columns": ", ".join(file["columns"]) or "none",
    }
    print(f"# {printable(file['file'])}")
    for name, fact in facts.items():
        print(f"{name + ':':<15}{printable(fact)}")
    busiest = sorted(speakers, key=lambda speaker: -speaker["words"])[:_MOST_SPEAKERS]
    _table(
        ("Turns", "Words", "Speaker"),
        [(f"{s['turns']:,}", f"{s['words']:,}", s["name"] or "(none)") for s in busiest],
    )
    if len(speakers) > len(busiest):
        print(f"and {len(speakers) - len(busiest):,} more speakers; --json lists them all")
    _table(
        ("Start", "Speaker", "First turns")[not timed :],
        [(_clock(t["start"]), t["speaker"], t["text"])[not timed :] for t in file["first_turns"]],
    )
    if not file["set_aside"]:
        print("\nNothing was set aside.")
        return
    _table(
        ("Line", "Why", "Set aside as not speech"),
        [
            (str(a["line"] or ""), a["reason"], squeezed(a["text"][:_LONGEST_ASIDE]))
            for a in file["set_aside"]
        ],
    )


def _table(header: tuple[str, ...], rows: list[tuple[str, ...]]) -> None:
    print()
    write_table(header, rows, sys.stdout)


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def _clock(time: float | None) -> str:
    if time is None:
        return ""
    minutes, seconds = divmod(round(abs(time), 1), 60)
    return f"{'-' * (time < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:04.1f}"
