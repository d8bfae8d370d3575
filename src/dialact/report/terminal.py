"""Tables for a terminal. Users' text is shown as text: control characters never get through."""

import shutil
import textwrap
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import TextIO

from dialact.core.conversation import Conversation, Links, Segment
from dialact.formats.markup import printable

_NARROWEST_LAST_COLUMN = 24


def write_table(header: Sequence[str], rows: Iterable[Sequence[str]], stream: TextIO) -> None:
    """Align all columns but the last, which wraps at the edge of a terminal."""
    table = [[printable(cell) for cell in row] for row in (header, *rows)]
    widths = [max(_width(row[i]) for row in table) + 2 for i in range(len(header) - 1)]
    room = shutil.get_terminal_size().columns - sum(widths) - 1 if stream.isatty() else 0
    for number, (*cells, last) in enumerate(table):
        if room >= _NARROWEST_LAST_COLUMN:
            lines = textwrap.wrap(last, room, break_long_words=False, break_on_hyphens=False)
            last = ("\n" + " " * sum(widths)).join(lines)
        padded = (c + " " * (width - _width(c)) for c, width in zip(cells, widths, strict=True))
        line = ("".join(padded) + last).rstrip()
        stream.write(f"\x1b[1m{line}\x1b[0m\n" if not number and stream.isatty() else f"{line}\n")


def write_conversations(conversations: Iterable[Conversation], stream: TextIO) -> None:
    for number, conversation in enumerate(conversations):
        stream.write("\n" * bool(number) + f"# {printable(conversation.id)}\n")
        timed = any(segment.start is not None for segment in conversation)
        linked = any(segment.links for segment in conversation)
        shown = (linked, timed, True, True, True, linked, True)
        rows = (
            (
                str(index),
                "" if segment.start is None else f"{segment.start:.1f}",
                segment.speaker,
                _act(segment),
                "checked" if segment.confidence is None else f"{segment.confidence:.2f}",
                link_text(segment.links or Links()),
                segment.text,
            )
            for index, segment in enumerate(conversation)
        )
        header = ("Index", "Start", "Speaker", "Act", "Conf.", "Link", "Text")
        kept = [list(compress(row, shown)) for row in (header, *rows)]
        write_table(kept[0], kept[1:], stream)


def link_text(links: Links) -> str:
    parts = [f"responds to {links.responds_to}"] * (links.responds_to is not None)
    if links.got_response:
        delay = "" if links.response_delay is None else f" ({links.response_delay:+.1f} s)"
        parts.append(f"response at {links.response_index}{delay}")
        parts += filter(None, [links.response_stance])
    elif links.unanswered_confidence is not None:
        parts.append(f"unanswered ({links.unanswered_confidence:.2f})")
    elif links.got_response is False:
        parts.append("no response")
    return ", ".join(parts)


def write_live_row(segment: Segment, final: bool, heading: str | None, stream: TextIO) -> None:
    """A row of a table whose later rows are not known, so that its columns have fixed widths."""
    if heading is not None:
        stream.write(f"# {printable(heading)}\n")
    cells = {
        12: "final" if final else "provisional",
        10: printable(segment.speaker),
        26: printable(_act(segment)),
    }
    padded = (cell + " " * max(0, width - _width(cell)) for width, cell in cells.items())
    stream.write(f"{' '.join(padded)} {segment.confidence:.2f}  {printable(segment.text)}\n")


def _act(segment: Segment) -> str:
    return f"{segment.act_name}{' (resumed)' * segment.resumed}"


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from wcwidth import wcswidth  # its tables take a while to load

    return wcswidth(text)
