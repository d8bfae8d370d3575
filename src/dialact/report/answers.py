"""Found segments, measures and comparisons, for reading in a terminal."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, TextIO

from dialact.analysis.search import Match
from dialact.analysis.tables import Table
from dialact.formats.markup import printable
from dialact.report.document import cell
from dialact.report.terminal import link_text, write_table

if TYPE_CHECKING:
    from dialact.analysis.comparison import Row

_UNITS: dict[str | None, str] = {
    "turn": " per turn",
    "words": " per 100 words",
    "minute": " per minute",
}


def write_aligned(table: Table, stream: TextIO) -> None:
    write_table(table.header, ([cell(value) for value in row] for row in table.rows), stream)


def write_found(found: Iterable[Match], stream: TextIO, follow_ups: bool) -> None:
    """A table for each conversation, with > before the matches among their context."""
    by_conversation = groupby(found, lambda match: (match.file, match.conversation.id))
    for number, ((file, conversation), own) in enumerate(by_conversation):
        matches = {match.index: match for match in own}
        shown = {at: s for match in matches.values() for at, s in match.passage.items()}
        rows = [
            (
                f"{'>' if at in matches else ' '} {at}",
                segment.speaker,
                segment.act_name or "",
                link_text(matches[at].links) if at in matches else "",
                *[_when(matches.get(at))] * follow_ups,
                segment.text,
            )
            for at, segment in sorted(shown.items())
        ]
        stream.write("\n" * bool(number) + printable(f"# {conversation} ({file})") + "\n")
        header = "  Index", "Speaker", "Act", "Link", *["When"] * follow_ups, "Text"
        write_table(header, rows, stream)


def _when(match: Match | None) -> str:
    return (match.follow_up.when or "not said") if match and match.follow_up else ""


def write_comparison(rows: Sequence["Row"], stream: TextIO) -> None:
    """Shares are in percent, and each number has its interval."""
    header = "Measure", "Mean", "Against", "Difference", "Adjusted p", "Not so per"
    shown = len(header) - (not any(row.differs_per for row in rows))
    cells = (
        (
            row.name + (" (%)" if row.is_share else _UNITS.get(row.per, "")),
            f"{row.group} {_estimate(row, row.mean, row.low, row.high)}",
            f"{row.other_group} {_estimate(row, row.other_mean, row.other_low, row.other_high)}",
            _estimate(row, row.difference, row.difference_low, row.difference_high),
            _p(row.p_adjusted),
            (row.differs_per or "").replace(" ", ", "),
        )
        for row in rows
    )
    write_table(header[:shown], (own[:shown] for own in cells), stream)
    stream.writelines(f"\n{line}\n" for line in remarks(rows))


def remarks(rows: Sequence["Row"]) -> list[str]:
    """What a reader of a comparison must know."""
    depends = "The groups differ in how much they talk, and the marked conclusions depend on --per."
    notes = dict.fromkeys(row.note for row in rows if row.note)
    corrected = "Counts of acts are corrected for the model's errors by a checked sample."
    return [
        *[depends] * any(row.differs_per for row in rows),
        *[corrected] * any(row.corrected for row in rows),
        *notes,
    ]


def _estimate(row: "Row", *numbers: float | None) -> str:
    scale, places = (100, 1) if row.is_share else (1, 3 if row.per else 2)
    value, *ends = (cell(number and scale * number, places) for number in numbers)
    return value if None in numbers else f"{value} ({' to '.join(ends)})"


def _p(p: float | None) -> str:
    return "< 0.001" if p is not None and p < 0.001 else cell(p, 3)
