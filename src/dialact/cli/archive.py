"""`dialact tag FOLDER -o OUT`: checks the flags, and reports how the run went."""

import sys
import time
from argparse import Namespace
from functools import partial
from pathlib import Path

from dialact.batch import local
from dialact.batch.run import FAILED, Runner, tag_tree
from dialact.batch.worker import ArchiveSettings
from dialact.bundle.bundled import fingerprint_of, portable
from dialact.cli import inputs
from dialact.core.errors import DialactError
from dialact.core.extras import require
from dialact.core.machine import cores
from dialact.formats.catalogue import check_options
from dialact.formats.writers import output_of_suffix


def run(options: Namespace) -> None:
    job = _job(options)
    runner: Runner = partial(local.run, processes=options.threads or cores())
    if options.ray:
        require("ray", "--ray")
        from dialact.batch import cluster

        runner = partial(cluster.run, address=options.ray, workers=options.threads)
    started = time.monotonic()
    totals = tag_tree(job, runner)
    print(
        f"{totals['tagged']:,} tagged ({totals['words']:,} words), {totals['skipped']:,} already "
        f"done, {totals['failed']:,} failed, in {time.monotonic() - started:.1f} s.",
        file=sys.stderr,
    )
    if totals["failed"]:
        raise DialactError(
            f"{totals['failed']:,} failed, for the reasons in {Path(options.output) / FAILED}. "
            "Mend them and run this again."
        )


def _job(options: Namespace) -> ArchiveSettings:
    if len(options.inputs) > 1 or (options.merge and not inputs.pairing(options)):
        raise DialactError(
            "give a folder as the only input, and without --merge. To merge each conversation's "
            "files in it, give --pair."
        )
    source = Path(options.inputs[0])
    named = Path(options.output or "-")
    like_a_file = named.name == "-" or output_of_suffix(named.suffix)
    if not named.is_dir() and (named.exists() or like_a_file):
        raise DialactError(
            f"{source} is a folder, so its results need a folder: give -o FOLDER. "
            f"For one result, name the files, as in {source / '*.vtt'}."
        )
    if source.resolve().is_relative_to(named.resolve()):
        raise DialactError(f"{named} holds the inputs, which could be overwritten. Name another.")
    tagger, reading = inputs.tagger(options), inputs.reading(options)
    check_options(reading)
    return ArchiveSettings(
        source.absolute(),
        named.absolute(),
        portable(options.model, options.tagset),
        fingerprint_of(options.model, options.tagset),
        options.tagset or tagger.tagsets[0],
        options.keep_segments,
        options.format,
        reading,
        options.words,
        inputs.pairing(options),
        options.links,
        options.overwrite,
        options.ignore_checked,
        options.apart,
    )
