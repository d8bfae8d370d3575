"""The formats in which any tagged conversation can be written, and the choice among them."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from importlib import import_module
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from dialact.core.conversation import Conversation
from dialact.core.files import staged, text_output

Writer = Callable[..., None]  # takes conversations, and a stream or a path


class Output(NamedTuple):
    suffix: str
    # "module.function", imported only when it is needed. A view for people to read has none: it
    # is drawn in `report`, and given to `write`.
    writer: str | None
    needs_a_file: bool = False  # its writer takes a path, and not a stream of text
    has_extra: bool = True  # it has a place for a segment's other fields, such as its links


OUTPUTS = {
    "table": Output(".txt", None),
    "html": Output(".html", None),
    "jsonl": Output(".jsonl", "jsonl.write"),
    "csv": Output(".csv", "delimited.write"),
    "tsv": Output(".tsv", "delimited.write_tsv"),
    "xlsx": Output(".xlsx", "tables.workbook.write", needs_a_file=True),
    "elan": Output(".eaf", "annotation.elan.write", needs_a_file=True, has_extra=False),
    "textgrid": Output(
        ".TextGrid", "annotation.textgrid.write", needs_a_file=True, has_extra=False
    ),
}
# Those that hold whole segment records.
RECORDS = tuple(name for name, output in OUTPUTS.items() if output.writer and output.has_extra)


def write(
    conversations: Iterable[Conversation],
    format: str,
    path: Path | None,
    words: bool = False,
    views: Mapping[str, Writer] = MappingProxyType({}),
) -> None:
    """Write a file atomically, or to standard output. With `words`, JSONL has word times."""
    output = OUTPUTS[format]
    writer = _imported(output.writer) if output.writer else views[format]
    if words:
        writer = partial(writer, words=True)
    with staged(path) if path and output.needs_a_file else text_output(path) as target:
        writer(conversations, target)


def _imported(name: str) -> Writer:
    module, function = name.rsplit(".", 1)
    writer: Writer = getattr(import_module(f"dialact.formats.{module}"), function)
    return writer


def output_of_suffix(suffix: str) -> str | None:
    return next(
        (n for n, output in OUTPUTS.items() if output.suffix.lower() == suffix.lower()), None
    )
