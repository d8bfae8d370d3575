"""From a request's content to its answer. This runs on worker threads."""

from collections.abc import Iterable
from dataclasses import dataclass

from prometheus_client import Counter

from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError
from dialact.formats.checks.units import with_unix_seconds
from dialact.formats.rows import conversation_of, name_unknown, parse_row, spelled_alike
from dialact.formats.source import Options, Source, Upload
from dialact.formats.transcript import parse_transcript
from dialact.runtime.tagger import Tagger
from dialact.serving.schemas import FileSettings, Settings, TagRequest


@dataclass(frozen=True)
class Work:
    tagger: Tagger
    words: Counter

    def turns(self, request: TagRequest) -> dict[str, object]:
        """Turns are checked as a file's rows are, so the answer is the command's."""
        rows = []
        for number, turn in enumerate(request.turns):
            try:
                rows.append(parse_row(0, vars(turn)))
            except DialactError as error:
                raise DialactError(f"turns[{number}]: {error}") from None
        if not (rows := name_unknown([row for row in rows if row.text])):
            raise DialactError("turns: there are no words. Give at least one turn with text.")
        rows = spelled_alike(list(map(with_unix_seconds, rows)))
        return {"segments": self._tag([conversation_of(request.conversation, rows)], request)}

    def file(self, upload: Upload, settings: FileSettings) -> dict[str, object]:
        pairs = (column.partition("=") for column in settings.column)
        columns = {field.strip().lower(): name for field, _, name in pairs}
        options = Options(settings.input_format, columns, settings.tier, encoding=settings.encoding)
        transcript = parse_transcript(Source(None, options, upload=upload), upload.name)
        return {"segments": self._tag(transcript, settings), "warnings": transcript.warnings}

    def _tag(self, conversations: Iterable[Conversation], settings: Settings) -> list[object]:
        records: list[object] = []
        for tagged in self.tagger.pipe(
            conversations,
            tagset=settings.tagset,
            keep_segments=settings.keep_segments,
            ignore_checked=getattr(settings, "ignore_checked", False),
        ):
            records += tagged.records(words=settings.words)
            self.words.inc(len(tagged.words))
        return records
