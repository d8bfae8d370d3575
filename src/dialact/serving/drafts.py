"""The front page's work. The browser keeps a draft, and sends what each step needs of it."""

from dataclasses import asdict, dataclass

from prometheus_client import Counter

from dialact.bundle.bundled import Choice, reachable
from dialact.core.errors import DialactError
from dialact.core.tagsets import TagSet
from dialact.formats.jsonl import line_of
from dialact.formats.source import Options, Source, Upload
from dialact.formats.transcript import parse_transcript
from dialact.review import codebook
from dialact.review.edits import Edit, apply
from dialact.review.proposals import Proposer
from dialact.review.spans import FILE, Span, covers, difference
from dialact.review.texts import Text, labelled, words_shown
from dialact.serving.pages import without_flags
from dialact.text.notes import is_note

_DAMAGED = "this draft is damaged. Open its file again."


@dataclass(frozen=True)
class Opener:
    model: Choice
    threads: int
    words: Counter
    recogniser: str | None = None

    def __call__(self, upload: Upload, chosen: str, keep_segments: bool) -> dict[str, object]:
        """A new draft. A file's own acts are kept, and decide the tag set."""
        try:
            transcript = parse_transcript(
                Source(None, Options(recogniser=self.recogniser), upload=upload), upload.name
            )
        except DialactError as error:
            raise DialactError(without_flags(str(error))) from None
        heads = reachable(self.model)
        if chosen not in heads:
            raise DialactError(f"the model has no tag set {chosen!r:.40}. Reload the page.")
        offered = [codebook.of_head(name, heads[name]) for name in (chosen, *heads)]
        tagset = codebook.of_conversations(transcript, offered)
        proposer = Proposer(self.model, tagset, keep_segments, self.threads)
        conversations = []
        for conversation in transcript:
            try:
                text, spans = vars(Text.of(conversation)), proposer.start(conversation)
            except DialactError as error:
                raise DialactError(without_flags(str(error))) from None
            about = {"name": conversation.id, "model": proposer.folder(conversation).resolve().name}
            conversations.append(about | {"text": text, "proposed": spans})
            self.words.inc(len(conversation.words))
        notes = list(map(without_flags, transcript.warnings))
        if transcript.acts:
            notes.append(f"The acts in {upload.name} were kept.")
        return {"tagset": asdict(tagset), "conversations": conversations, "notes": notes}


@dataclass(frozen=True)
class Editing:
    spans: list[Span]
    edit: Edit
    tags: list[str]

    def change(self) -> dict[str, list[Span]]:
        if not (self.spans and covers(self.spans, self.spans[-1].stop, self.spans[0].start)):
            raise DialactError(_DAMAGED)
        return difference(self.spans, apply(self.spans, self.edit, FILE, self.tags))._asdict()


@dataclass(frozen=True)
class Draft:
    """One of its conversations."""

    name: str
    text: Text
    proposed: list[Span]
    spans: list[Span]
    tagset: TagSet
    model: str | None = None

    def records(self) -> dict[str, object]:
        text = self.text
        words = len(words_shown(text.words))
        whole = all(covers(s, words) for s in (self.spans, self.proposed, text.row_spans()))
        if (
            not whole
            or not set(text.mid_message) <= set(range(len(text.rows)))
            or len(text.times) not in (0, words)
        ):
            raise DialactError(_DAMAGED)
        conversation = labelled(
            self.name, text, self.spans, self.proposed, self.tagset, None, self.model
        )
        notes = [is_note(segment.words) for segment in conversation]
        return {"lines": "".join(map(line_of, conversation.records())), "notes": notes}
