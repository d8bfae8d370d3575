"""Segment records, one JSON object a line."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import TextIO

from dialact.core.conversation import Conversation
from dialact.formats.rows import Row, RowError, parse_row

# JSON allows these raw, but terminals act on them, tools split lines at them or UTF-8 lacks them.
_UNSAFE = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def read(lines: Iterable[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        if not (line := line.strip().removeprefix("\ufeff")):
            continue
        try:
            fields = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise RowError(
                number,
                f"not valid JSON ({getattr(error, 'msg', error)}). "
                "Save it as JSON Lines, with one whole object on each line.",
            ) from None
        if not isinstance(fields, dict):
            raise RowError(number, 'each line must hold one object with "speaker" and "text"')
        for key in ("speaker", "text"):
            if key not in fields:
                raise RowError(number, f'no "{key}" field; each record needs "speaker" and "text"')
        yield parse_row(number, fields)


def write(conversations: Iterable[Conversation], stream: TextIO) -> None:
    for conversation in conversations:
        for record in conversation.records():
            line = json.dumps(record, ensure_ascii=False)
            stream.write(_UNSAFE.sub(lambda match: f"\\u{ord(match[0]):04x}", line) + "\n")
