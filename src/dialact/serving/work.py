"""From a request's content to its answer. This runs on worker threads."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from prometheus_client import Counter

from dialact.analysis.analysed import Analysed, analyse, with_links
from dialact.analysis.columns import Columns
from dialact.analysis.comparison import Comparison
from dialact.analysis.loading import Tagging
from dialact.analysis.search import Query, as_table, search
from dialact.bundle.bundled import Choice
from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError
from dialact.formats import jsonl
from dialact.formats.checks.units import with_unix_seconds
from dialact.formats.rows import conversation_of, name_unknown, other_keys, spelled_alike
from dialact.formats.source import Options, Source, Upload
from dialact.formats.structured.records import is_ours, record_row
from dialact.formats.transcript import parse_transcript
from dialact.runtime.tagger import Tagger
from dialact.serving.schemas import (
    CompareRequest,
    FileSettings,
    FindRequest,
    Question,
    Settings,
    TagRequest,
    Turn,
)


@dataclass(frozen=True)
class Work:
    tagger: Tagger
    words: Counter
    model: Choice = None
    recogniser: str | None = None

    def turns(self, request: TagRequest) -> dict[str, object]:
        talk = replace(_read(request.conversation, request.turns), language=request.language)
        return {"segments": self._tag([talk], request)}

    def find(self, request: FindRequest) -> dict[str, object]:
        kinds, items = (request.act, request.group, request.speaker), list(self._analysed(request))
        query = Query(*kinds, request.text, request.unanswered, request.follow_ups)
        found = search(items, query, Columns(None, request.where), request.context)
        warnings = dict.fromkeys(item.unread for item in items if item.unread)
        return {"rows": as_table(found, query).records(), "warnings": list(warnings)}

    def compare(self, request: CompareRequest) -> dict[str, object]:
        columns = Columns(None, request.where)
        comparison = Comparison(request.by, columns, None, request.outcome, request.per)
        return {"rows": [row._asdict() for row in comparison.of(self._analysed(request))]}

    def _analysed(self, request: Question) -> Iterator[Analysed]:
        given = [
            _read(
                talk.conversation, talk.turns, f"conversations[{number}].", talk.model_extra, True
            )
            for number, talk in enumerate(request.conversations)
        ]
        wanted = Tagging(self.model if request.tagset else None, request.tagset)
        kept = [wanted.keeps(conversation) for conversation in given]
        both = zip(given, kept, strict=True)
        rest = (replace(talk, language=request.language) for talk, own in both if not own)
        tagged = self.tagger.pipe(
            rest, tagset=request.tagset, keep_segments=request.keep_segments, ignore_checked=True
        )
        for conversation, own in zip(given, kept, strict=True):
            self.words.inc(0 if own else len(conversation.words))
            talk = replace(conversation, language=request.language) if own else next(tagged)
            yield analyse(talk, has_own_acts=own)

    def file(self, upload: Upload, settings: FileSettings) -> dict[str, object]:
        pairs = (column.partition("=") for column in settings.column)
        columns = {field.strip().lower(): name for field, _, name in pairs}
        given = settings.input_format, columns, settings.tier, None
        options = Options(
            *given, {}, settings.encoding, self.recogniser, settings.voices, settings.language
        )
        transcript = parse_transcript(Source(None, options, upload=upload), upload.name)
        return {"segments": self._tag(transcript, settings), "warnings": transcript.warnings}

    def _tag(self, conversations: Iterable[Conversation], settings: Settings) -> list[object]:
        records: list[object] = []
        found = self.tagger.pipe(
            conversations,
            tagset=settings.tagset,
            keep_segments=settings.keep_segments,
            ignore_checked=getattr(settings, "ignore_checked", False),
        )
        for tagged in with_links(found) if settings.links else found:
            records += tagged.records(words=settings.words)
            self.words.inc(len(tagged.words))
        return records


def _read(
    id: str,
    turns: list[Turn],
    place: str = "",
    shared: dict[str, Any] | None = None,
    with_acts: bool = False,
) -> Conversation:
    """Turns are checked as a file's rows are, so the answer is the command's."""
    rows = []
    for number, turn in enumerate(turns):
        try:
            # The round trip spells NaN as null, which is what a file's reader does.
            other = jsonl.parse(json.dumps((shared or {}) | (turn.model_extra or {})))
            if not (is_ours(other | vars(turn)) or (with_acts and other.get("act"))):
                other = dict(other_keys(other, ()))
            rows.append(record_row(0, other | vars(turn) | {"conversation": id}))
        except DialactError as error:
            raise DialactError(f"{place}turns[{number}]: {error}") from None
    if not (rows := name_unknown([row for row in rows if row.text])):
        raise DialactError(f"{place}turns: there are no words. Give at least one turn with text.")
    return conversation_of(id, spelled_alike(list(map(with_unix_seconds, rows))))
