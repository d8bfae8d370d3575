"""`dialact tag --stream`: prints segments after each turn, marked as provisional or final."""

import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path

from dialact.cli import inputs
from dialact.core.conversation import Segment
from dialact.core.errors import DialactError, warn
from dialact.core.record import KNOWN
from dialact.formats import jsonl
from dialact.formats.catalogue import check_options
from dialact.formats.checks.units import with_unix_seconds
from dialact.formats.live import read_live
from dialact.formats.rows import Row, renamed, tidy_names
from dialact.formats.source import Options
from dialact.formats.speakers import new_names, refuse_unheard
from dialact.formats.transcript import STDIN, in_file, open_transcript
from dialact.report.terminal import write_live_row
from dialact.runtime.stream import Stream
from dialact.text.language import ANY, language_of


def run(options: Namespace) -> None:
    if options.output not in (None, STDIN):
        raise DialactError("--stream writes to standard output. To save that, use > FILE.")
    if options.format not in (None, "table", "jsonl"):
        raise DialactError("--stream writes --format table or jsonl")
    [name, *more] = options.inputs or [STDIN]
    if more or options.merge or inputs.pairing(options) or options.ray or Path(name).is_dir():
        raise DialactError(
            "--stream tags standard input or one file, without --merge, --pair or --ray"
        )
    tagger = inputs.tagger(options)
    printer = None
    try:
        for row, binds, language in _rows(name, inputs.reading(options)):
            if printer is None or row.conversation not in ("", printer.conversation):
                if printer:
                    printer.close()
                stream = tagger.stream(
                    tagset=options.tagset,
                    keep_segments=options.keep_segments,
                    rows_bind=binds,
                    language=language,
                )
                id = row.conversation or ("stdin" if name == STDIN else Path(name).stem)
                printer = _Printer(stream, id, options.format == "jsonl", options.words)
            printer.add(with_unix_seconds(row))
    finally:  # whatever ends the input, the words that came before it get their labels
        if printer:
            printer.close()


def _rows(name: str, reading: Options) -> Iterator[tuple[Row, bool, str | None]]:
    """A pipe's rows as they come, or those of a finished file in any format."""
    if name != STDIN and not Path(name).is_fifo():
        transcript = open_transcript(name, reading)
        refuse_unheard(reading.speakers, transcript.heard)
        for conversation, rows in transcript.groups.items():
            binds = transcript.rows_bind or any(row.ends_message is not None for row in rows)
            language = transcript.language or language_of(transcript.conversation(conversation))
            for row in rows:
                yield row._replace(conversation=conversation), binds, language or ANY
        return
    check_options(reading)
    shown = "standard input" if name == STDIN else name
    with (
        nullcontext(sys.stdin.buffer) if name == STDIN else Path(name).open("rb") as pipe,
        in_file(shown),
    ):
        for row, binds in read_live(pipe, reading):
            if row.doubt:
                warn(f"{shown}: {row.doubt}")
            if row.text:
                [row] = tidy_names([row])
                [row] = renamed([row], new_names([row.speaker], reading.speakers))
                yield row, binds, reading.language


class _Printer:
    """Prints one conversation."""

    def __init__(self, stream: Stream, conversation: str, as_json: bool, words: bool) -> None:
        self.stream, self.conversation, self.as_json = stream, conversation, as_json
        self.words = words
        self.final_words = self.shown_words = 0

    def add(self, row: Row) -> None:
        self._print(self.stream.add_words(row.words(), extra=row.extra), self.stream.provisional)

    def close(self) -> None:
        self._print(self.stream.close(), ())

    def _print(self, final: Sequence[Segment], provisional: Sequence[Segment]) -> None:
        position = self.final_words
        for number, segment in enumerate((*final, *provisional)):
            is_final, stop = number < len(final), position + len(segment.words)
            if self.as_json:
                [record] = self.stream.conversation([segment], self.conversation).records(
                    words=self.words
                )
                known = {key: record.pop(key) for key in KNOWN if key in record}
                live = {"first_word": position, "final": is_final}
                sys.stdout.write(jsonl.line_of(record | live | known))
            elif is_final or stop > self.shown_words:  # people need no guess repeated
                heading = None if self.shown_words else self.conversation
                write_live_row(segment, is_final, heading, sys.stdout)
            position, self.shown_words = stop, max(stop, self.shown_words)
        self.final_words += sum(len(segment.words) for segment in final)
        sys.stdout.flush()
