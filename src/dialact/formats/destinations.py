"""What a transcript's result in a folder is: a copy of its files with acts, or else records."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType

from dialact.core.conversation import Conversation
from dialact.formats import writers
from dialact.formats.transcript import Transcript


@dataclass(frozen=True)
class Destination:
    transcript: Transcript | None
    format: str | None  # None for copies
    names: Sequence[str]

    @classmethod
    def of(
        cls,
        transcript: Transcript | None,
        names: Sequence[str],
        stem: str,
        format: str | None,
        copies: bool = True,
    ) -> "Destination":
        """Copies get `names`. Records get `stem`, and are a table if the input was one."""
        originals = transcript.originals if transcript else ()
        if copies and not format and originals and all(own.annotate for own in originals):
            return cls(transcript, None, names)
        format = format or ("csv" if originals and originals[0].format == "csv" else "jsonl")
        return cls(transcript, format, [stem + writers.OUTPUTS[format].suffix])

    def write(
        self,
        tagged: Iterator[Conversation],
        targets: Sequence[Path],
        words: bool = False,
        views: Mapping[str, writers.Writer] = MappingProxyType({}),
    ) -> None:
        if self.format:
            writers.write(tagged, self.format, targets[0], words, views)
        elif self.transcript:
            self.transcript.give_back(tagged, targets)
