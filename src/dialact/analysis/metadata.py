"""A table with a row for each conversation, or for each speaker of each."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePath

from dialact.core.errors import DialactError
from dialact.core.words import squeezed
from dialact.formats.rows import RowError
from dialact.formats.tables.listing import from_header, read_listing
from dialact.formats.tables.table import Record
from dialact.formats.transcript import in_file

_CONVERSATION = ("conversation", "conversation_id", "conversation id")
_MISSING = ("na", "n/a", "nan", "null", "<na>")  # as R, pandas and databases write an empty cell
_ENDING = re.compile(r"\.[A-Za-z]{2,8}$")
_WHOLE = re.compile(r"^(-?\d+)\.0$")  # as pandas writes a column of integers that has gaps


def tidy(value: object) -> str:
    """A value as it is compared."""
    text = "" if value is None else squeezed(str(value))
    return "" if text.lower() in _MISSING else _WHOLE.sub(r"\1", text)


class Metadata:
    def __init__(self, name: str, records: Iterable[Record]) -> None:
        self.name = name
        self._rows: dict[tuple[str, str], dict[str, str]] = {}
        self._read(iter(records))
        # People often list their files' names, where the ids have no folder and no ending.
        stems = {(_ENDING.sub("", PurePath(id).name), who): (id, who) for id, who in self._rows}
        if len(stems) == len(self._rows):
            self._rows = {stem: self._rows[key] for stem, key in stems.items()} | self._rows

    def _read(self, records: Iterator[Record]) -> None:
        line, titles = next(records, (0, []))
        if not titles:
            raise DialactError(
                'no "conversation" column. Give a table with a header, a column of that name '
                "for the conversations' ids, and a column for each thing known of them."
            )
        names = [title.lower() for title in titles]
        id_at = next(names.index(name) for name in _CONVERSATION if name in names)
        who_at = names.index("speaker") if "speaker" in names else None
        kept = {title: at for at, title in enumerate(titles) if title and at not in (id_at, who_at)}
        self.columns = list(kept)
        for line, cells in records:
            if not cells[id_at]:
                raise RowError(line, "no conversation. Give each row its conversation's id.")
            key = cells[id_at], "" if who_at is None else cells[who_at]
            row = {title: tidy(cells[at]) for title, at in kept.items()}
            if self._rows.setdefault(key, row) != row:
                raise RowError(
                    line,
                    f"{key[0]!r:.60} has another row above, with other values. Keep one, "
                    'or add a "speaker" column if the rows are about its speakers.',
                )

    def of(self, conversation: str, speaker: str) -> dict[str, str]:
        own = self._rows.get((conversation, speaker), {})
        return self._rows.get((conversation, ""), {}) | {k: v for k, v in own.items() if v}


def read_metadata(table: str | os.PathLike[str] | Iterable[Mapping[str, object]]) -> Metadata:
    """From a CSV, TSV or Excel file, or from its rows."""
    if isinstance(table, str | os.PathLike):
        with in_file(name := os.fspath(table)):
            return Metadata(name, read_listing(Path(table), _fit))
    rows = list(table)
    names = list(dict.fromkeys(name for row in rows for name in row))
    cells = ([tidy(row.get(name)) for name in names] for row in rows)
    with in_file(name := "the metadata"):
        return Metadata(name, from_header(enumerate([list(map(str, names)), *cells]), _fit))


def _fit(cells: list[str]) -> int:
    return sum(map(bool, cells)) > 1 and any(cell.lower() in _CONVERSATION for cell in cells)
