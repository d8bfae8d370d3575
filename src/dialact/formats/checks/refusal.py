"""Refuses a file that was plainly misread, and says how to have it read so all the same."""

from collections.abc import Sequence

from dialact.core.errors import DialactError
from dialact.formats.checks.structure import all_numbers, misreadings
from dialact.formats.rows import Row
from dialact.formats.source import Source

_TEXTS = ("text", "docx")
_TABLES = ("csv", "xlsx", "json")
# The other formats say outright what is a speaker, a time and a word.
_GUESSED = (*_TEXTS, *_TABLES, "captions")


def check_reading(rows: Sequence[Row], source: Source, format: str, is_chat: bool) -> None:
    """Acts show that someone has read the rows as they are, and dialact's results always open."""
    if format not in _GUESSED or source.is_ours or any(row.act_name for row in rows):
        return
    if format in _TABLES and all_numbers(rows) and "text" not in source.options.columns:
        raise DialactError("every text is a number. Name the words with --column text=NAME.")
    if any(row.act or row.parts for row in rows):
        return
    if format not in _TABLES and all_numbers(rows):
        object_to("every text is a number. Give each turn its words.", source, format)
    elif problem := next(misreadings(rows, format in _TEXTS, is_chat), None):
        object_to(problem, source, format)


def object_to(problem: str, source: Source, format: str) -> None:
    """Refuse the file, unless the user has named its format."""
    if source.options.format:
        source.doubts.append(problem)
        return
    advice = f"To read it as it is, give --input-format {format}"
    if format == "text":
        advice += ", or --input-format plain for lines without speakers"
    elif format in _TABLES:
        advice += ", or name other columns with --column FIELD=NAME"
    raise DialactError(f"{problem} {advice}.")
