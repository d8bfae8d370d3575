"""Segment records as one header and rows of cells, for CSV and Excel."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile

from dialact.core.conversation import Conversation
from dialact.core.extra import as_text
from dialact.core.record import FIELDS, KNOWN

_IN_MEMORY = 2**25  # bytes


@contextmanager
def as_grid(
    conversations: Iterable[Conversation],
) -> Iterator[tuple[list[str], Iterator[list[object]]]]:
    """The last record may bring a new column, so the rows wait until the header is known."""
    names = dict.fromkeys(FIELDS)
    with SpooledTemporaryFile(_IN_MEMORY) as waiting:
        for conversation in conversations:
            records = list(conversation.records())
            names |= dict.fromkeys(key for record in records for key in record)
            waiting.write(json.dumps(records, default=str).encode() + b"\n")
        waiting.seek(0)
        header = [*(n for n in names if n not in KNOWN), *(n for n in KNOWN if n in names)]
        rows = (
            [_cell(record.get(name)) for name in header]
            for line in waiting
            for record in json.loads(line)
        )
        yield header, rows


def _cell(value: object) -> object:
    return as_text(value) if isinstance(value, list | dict) else value
