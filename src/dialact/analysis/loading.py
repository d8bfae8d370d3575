"""The conversations in files and folders, with the acts that they hold, or else a model's."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import filterfalse
from pathlib import Path

from tqdm import tqdm

from dialact.analysis.analysed import Analysed, analyse
from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError, warn
from dialact.core.tagsets import TAGSETS, get_tagset
from dialact.formats.merging import Pairing, each_transcript
from dialact.formats.replacing import Outputs
from dialact.formats.results import is_result
from dialact.formats.source import Options
from dialact.formats.transcript import STDIN, Transcript, check_labelled, has_acts, open_transcript
from dialact.formats.tree import Tree, is_tree
from dialact.review.corrections import Corrections


@dataclass(frozen=True)
class Loader:
    """Reads one file at a time. Without `tag`, every file must have acts."""

    reading: Options = field(default_factory=Options)
    tag: Callable[[Transcript], Iterable[Conversation]] | None = None
    model_chosen: bool = False
    tagset: str | None = None  # the one that was asked for
    pairing: Pairing | None = None
    merge: bool = False
    apart: bool = False
    corrected: bool = True  # take a reviewed folder's files as its workspace has them
    outputs: Sequence[Path] = ()
    left_out: Sequence[Path] = ()  # files and folders that may lie among the transcripts

    def read(self, inputs: Sequence[str]) -> Iterator[Analysed]:
        labelled = tagged = 0
        quiet = not sys.stderr.isatty()
        with closing(corrections := Corrections()):
            names = list(dict.fromkeys(self._names(inputs, corrections)))
            read = corrections.read if self.corrected else open_transcript
            how = self.reading, read, self.merge, self.pairing, self.apart
            with tqdm(total=len(names), unit=" files", delay=2, leave=False, disable=quiet) as bar:
                for transcript in each_transcript(names, *how):
                    if own := has_acts(transcript.rows) or not self.tag:
                        self._check(transcript)
                    conversations = self.tag(transcript) if self.tag and not own else transcript
                    labelled, tagged = labelled + own, tagged + (not own)
                    first, *others = transcript.originals
                    file = str(first.path) if others else transcript.name
                    yield from (analyse(talk, file, own) for talk in conversations)
                    bar.update(len(transcript.originals))
        if labelled and (tagged or self.model_chosen):
            warn(
                f"{labelled:,} of {labelled + tagged:,} files have acts of their own, which "
                "were counted in place of the model's."
            )

    def _check(self, transcript: Transcript) -> None:
        check_labelled(transcript)
        if self.tagset in TAGSETS and (
            others := transcript.acts - get_tagset(self.tagset).names.keys()
        ):
            raise DialactError(
                f"{transcript.name} has acts of its own, such as {min(others)!r:.40}, which are "
                f"not in {self.tagset}. Leave out --tagset, or tag it again with dialact tag."
            )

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
