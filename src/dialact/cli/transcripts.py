"""List the transcripts that are kept of recordings, to correct or delete them."""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from dialact.core.errors import DialactError


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("inputs", nargs="*", metavar="RECORDING", help="or folders of them; default: all")
    add("--delete", action="store_true", help="delete them, with any corrections")
    add("--all", action="store_true", help="with --delete: those of every recording")


def run(options: Namespace) -> None:
    from dialact.formats.catalogue import is_recording
    from dialact.formats.kept import all_kept
    from dialact.report.terminal import write_table

    if options.delete and bool(options.inputs) == options.all:
        raise DialactError("name the recordings whose transcripts to delete, or give --all")
    found = [] if options.inputs else all_kept()
    for path in map(Path, options.inputs):
        files = filter(is_recording, path.rglob("*")) if path.is_dir() else [path]
        own = [kept for file in files if file.is_file() for kept in all_kept(file)]
        known = ((kept, Path(kept.about.get("recording", os.devnull))) for kept in all_kept())
        own += (k for k, was in known if was.is_relative_to(path.resolve()) and not was.exists())
        if not own:
            raise DialactError(f"{path}: no transcript of it is kept")
        found += own
    found = list(dict.fromkeys(found))
    if options.delete:
        for kept in found:
            kept.delete()
        print(f"Deleted {len(found):,} transcript{'s' * (len(found) != 1)}.", file=sys.stderr)
        return
    rows = (
        (str(k.path), "yes" if k.corrections else "no", k.about.get("recording", ""))
        for k in found
        if k.path.is_file()
    )
    write_table(("Transcript", "Corrected", "Recording"), rows, sys.stdout)
