"""The conversations in files and folders, with the acts that they hold, or else a model's."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import filterfalse
from pathlib import Path
from typing import TYPE_CHECKING

from tqdm import tqdm

from dialact.analysis.analysed import Analysed, analyse
from dialact.bundle.bundled import Choice, reachable
from dialact.bundle.manifest import Head
from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError, warn
from dialact.core.tagsets import CUSTOM, TAGSETS, acts_in
from dialact.formats.merging import Pairing, each_transcript
from dialact.formats.replacing import Outputs
from dialact.formats.results import is_result
from dialact.formats.source import Options
from dialact.formats.transcript import STDIN, Transcript, check_labelled, open_transcript
from dialact.formats.tree import Tree, is_tree
from dialact.review.corrections import Corrections

if TYPE_CHECKING:
    from dialact.runtime.tagger import Tagger


@dataclass(frozen=True)
class Tagging:
    """How to give acts to what has none, or has those of another tag set than was asked for."""

    model: Choice = None
    tagset: str | None = None
    keep_segments: bool = False
    language: str | None = None

    @cached_property
    def _tagger(self) -> "Tagger":
        from dialact.runtime.tagger import load

        return load(self.model)

    @cached_property
    def _asked_for(self) -> dict[str, Head]:
        heads = reachable(self.model)
        if self.tagset and self.tagset not in (*heads, *TAGSETS):
            self._tagger.pipe([], tagset=self.tagset)  # which says what there is
        return {k: head for k, head in heads.items() if self.tagset in (None, k)}

    @property
    def is_named(self) -> bool:
        return bool(self.model or self.tagset)

    def keeps(self, conversation: Conversation) -> bool:
        """Whether its own acts are those that the user wants."""
        if not (acts := acts_in(conversation)) or not self.is_named:
            return bool(acts)
        name, stated = conversation.tagset, conversation.stated_tagset not in (None, CUSTOM)
        if name != CUSTOM and name in (self._asked_for.keys() | {self.tagset}) - {None}:
            return True
        return not stated and any(acts <= head.names.keys() for head in self._asked_for.values())

    def spoken(self, conversations: Iterable[Conversation]) -> Iterator[Conversation]:
        """In the language that the user named."""
        return (replace(c, language=self.language) if self.language else c for c in conversations)

    def __call__(self, conversations: Iterable[Conversation]) -> Iterator[Conversation]:
        how = {"keep_segments": self.keep_segments, "ignore_checked": True}
        return self._tagger.pipe(self.spoken(conversations), tagset=self.tagset, **how)


@dataclass(frozen=True)
class Loader:
    """Reads one file at a time. Without `tagging`, every file must have acts."""

    reading: Options = field(default_factory=Options)
    tagging: Tagging | None = None
    pairing: Pairing | None = None
    merge: bool = False
    apart: bool = False
    corrected: bool = True  # take a reviewed folder's files as its workspace has them
    outputs: Sequence[Path] = ()
    left_out: Sequence[Path] = ()  # files and folders that may lie among the transcripts

    def read(self, inputs: Sequence[str]) -> Iterator[Analysed]:
        labelled, tagged, replaced, tagging = 0, 0, list[str](), self.tagging
        quiet = not sys.stderr.isatty()
        with closing(corrections := Corrections()):
            names = list(dict.fromkeys(self._names(inputs, corrections)))
            read = corrections.read if self.corrected else open_transcript
            how = self.reading, read, self.merge, self.pairing, self.apart
            with tqdm(total=len(names), unit=" files", delay=2, leave=False, disable=quiet) as bar:
                for transcript in each_transcript(names, *how):
                    if own := self._keeps(transcript):
                        check_labelled(transcript)
                    elif transcript.acts:
                        replaced.append(transcript.name)
                    conversations: Iterable[Conversation] = transcript
                    if tagging:
                        conversations = tagging.spoken(transcript) if own else tagging(transcript)
                    labelled, tagged = labelled + own, tagged + (not own)
                    first, *others = transcript.originals
                    file = str(first.path) if others else transcript.name
                    yield from (analyse(talk, file, own) for talk in conversations)
                    bar.update(len(transcript.originals))
        if replaced:
            warn(
                f"{len(replaced):,} of the files have acts of another tag set than was asked for, "
                f"and were tagged again. See {replaced[0]}."
            )
        if labelled and (tagged or (tagging and tagging.is_named)):
            warn(
                f"{labelled:,} of {labelled + tagged:,} files have acts of their own, which "
                "were counted in place of the model's."
            )

    def _keeps(self, transcript: Transcript) -> bool:
        if not self.tagging:
            return True
        if not (transcript.acts and self.tagging.is_named):
            return bool(transcript.acts)
        return all(map(self.tagging.keeps, filter(acts_in, transcript)))

    def _names(self, inputs: Sequence[str], corrections: Corrections) -> Iterator[str]:
        for name in inputs:
            names = [name]
            if name != STDIN and is_tree(Path(name)):
                names = list(filterfalse(corrections.is_codebook, self._under(Path(name))))
            for output in filter(Path.is_file, self.outputs):
                Outputs(overwrite=True, inputs=filter(Path.is_file, map(Path, names))).check(output)
            yield from names

    def _under(self, root: Path) -> list[str]:
        """A folder's transcripts, without the results of this run or of earlier ones."""
        spare = [p for p in self.outputs if p.is_file() and (is_result(p) or not p.stat().st_size)]
        tree = Tree(root, next(iter(spare), None), every_file=bool(self.reading.format))
        tree.survey()
        inside = root.resolve()
        others = [path.resolve() for path in (*spare, *self.left_out)]
        others = [path for path in others if not inside.is_relative_to(path)]
        kept = (item for item in tree if not any(map((inside / item.name).is_relative_to, others)))
        if not (names := [str(root / item.name) for item in kept]):
            raise DialactError(
                f"{root} holds no transcripts, only metadata or the checked sample. Name the "
                "transcripts' own folder."
            )
        return names
