"""Tags one file of a tree, unless its receipt shows that this was done."""

import errno
import hashlib
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from dialact.analysis.analysed import with_links
from dialact.batch import receipts
from dialact.bundle.bundled import fingerprint_of
from dialact.core.errors import DialactError
from dialact.core.words import count_words
from dialact.formats.destinations import Destination
from dialact.formats.merging import Group, Pairing, read_group
from dialact.formats.recordings import corrections
from dialact.formats.replacing import Outputs
from dialact.formats.source import Options, Source
from dialact.formats.transcript import Transcript, parse_transcript
from dialact.formats.tree import Item, is_tree
from dialact.formats.voices import is_one_side, refuse_sides
from dialact.report.views import VIEWS
from dialact.runtime.tagger import Tagger, load

_DISK_IS_FULL = (errno.ENOSPC, errno.EDQUOT)


@dataclass(frozen=True)
class ArchiveSettings:
    source: Path
    output: Path
    model: str  # a bundled model's name, or an absolute path
    fingerprint: str  # of the model
    tagset: str
    keep_segments: bool
    format: str | None
    reading: Options
    words: bool = False
    pairing: Pairing | None = None
    links: bool = False
    overwrite: bool = False
    ignore_checked: bool = False
    apart: bool = False


class Outcome(NamedTuple):
    name: str
    status: str  # "tagged", "skipped" or "failed"
    words: int = 0
    messages: tuple[str, ...] = ()  # the warnings, or the reason for failing


class Worker:
    """Holds one model. Workers share nothing but the file system, so any number may run."""

    def __init__(self, job: ArchiveSettings) -> None:
        self.job = job

    @cached_property
    def _tagger(self) -> Tagger:
        tagger = load(self.job.model, threads=1)
        if fingerprint_of(self.job.model) != self.job.fingerprint:
            raise DialactError("a worker found another model than the one this run began with")
        return tagger

    def __call__(self, item: Item) -> Outcome:
        try:
            return self._tag(item)
        except DialactError as error:
            reason = str(error).removeprefix(item.name).lstrip(":, ")
        except OSError as error:
            if error.errno in _DISK_IS_FULL:  # every other file would fail too
                raise DialactError(
                    f"{self.job.output}: {error.strerror}. Finished work is kept, so make room "
                    "and run this again."
                ) from None
            reason = f"{error.strerror}: {error.filename}" if error.filename else str(error)
        except Exception as error:  # one odd file must not end a night's run
            reason = f"a fault in dialact ({type(error).__name__}: {error!s:.200})"
        return Outcome(item.name, "failed", messages=(reason,))

    def _tag(self, item: Item) -> Outcome:
        job = self.job
        path = job.source / item.name
        if is_tree(path):
            raise DialactError("cannot list this folder. Check its permissions.")
        stamp, receipt = self._stamp(item), receipts.Receipt(job.output, item)
        outputs = Outputs(job.output, job.overwrite, earlier=receipt.outlived, maker="tag")
        changed = job.overwrite and not all(
            path.exists() and outputs.is_unchanged(path) for path in receipt.results
        )
        if receipt.vouches(stamp) and not changed:
            return Outcome(item.name, "skipped")

        if (other := receipt.other_source(job.source)) and not job.overwrite:
            raise DialactError(
                f"its result would replace that of a file in {other}. Name another output, or "
                "give --overwrite."
            )
        transcript = self.read(item)
        tagged = self._tagger.pipe(
            transcript,
            tagset=job.tagset,
            keep_segments=job.keep_segments,
            ignore_checked=job.ignore_checked,
        )
        if job.links:
            tagged = with_links(tagged, threads=1)
        to = Destination.of(transcript, item.names, item.stem, job.format, copies=not job.links)
        with outputs:
            to.write(tagged, [outputs.add(job.output / n) for n in to.names], job.words, VIEWS)
            receipt.renew(None, to.names, job.source)  # in case of a kill while they are replaced
        receipt.renew(stamp, to.names, job.source)
        words = sum(count_words(row.text) for row in transcript.rows)
        return Outcome(item.name, "tagged", words, transcript.warnings)

    def read(self, item: Item) -> Transcript:
        job = self.job

        def read(name: str, reading: Options) -> Transcript:
            return parse_transcript(Source(job.source / name, reading, threads=1), name)

        if item.pair:
            group = Group(Path(item.stem).name, {own[0]: own[1] for own in item.pair})
            return read_group(group, job.reading, read, job.apart)
        transcript = read(item.name, job.reading)
        for name in item.siblings if is_one_side(transcript) else ():
            other = None
            with suppress(DialactError):  # it fails in its own turn
                other = read(name, job.reading)
            refuse_sides([transcript, other] if other else [])
        return transcript

    def _stamp(self, item: Item) -> str:
        """A digest of everything that the result depends on. Moving the folders leaves it be."""
        job = self.job
        files = []
        for path in (job.source / name for name in item.names):
            files += sorted(path.rglob("*")) if path.is_dir() else [path]
            if path.suffix.lower() == ".ctm" or job.reading.format == "ctm":
                files.append(job.reading.rttm or path.with_suffix(".rttm"))
        contents = []
        for file in filter(Path.is_file, files):
            with file.open("rb") as stream:
                contents.append(hashlib.file_digest(stream, "sha256").hexdigest())
        contents += filter(None, map(corrections, files))
        reading = vars(replace(job.reading, rttm=None))
        # These count only if given, so that receipts from before they existed still hold.
        later = {"speakers": reading.pop("speakers"), "words": job.words, "pair": item.pair}
        later |= {"links": job.links, "ignore_checked": job.ignore_checked}
        later |= {key: reading.pop(key) for key in ("encoding", "recogniser", "voices", "language")}
        reading |= {key: value for key, value in later.items() if value}
        settings = job.fingerprint, job.tagset, job.keep_segments, job.format, reading
        return receipts.digest([item.name, contents, settings])
