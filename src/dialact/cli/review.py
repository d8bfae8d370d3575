"""Correct a folder's transcripts in a local page, alone or with colleagues."""

import os
import sys
import threading
import webbrowser
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from pathlib import Path

from dialact.cli import inputs
from dialact.core.errors import DialactError
from dialact.core.extras import require
from dialact.formats.writers import RECORDS


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER", help="transcripts; the edits are kept beside them")
    inputs.add_model_flags(parser)
    add("--codebook", type=Path, metavar="TABLE", help="your tags: tag, name, definition, group")
    add("--coder", metavar="NAME", help="open the page under this name, or export their version")
    add("--blind", action="store_true", help="hide the model's and the others' acts from everyone")
    add("--port", type=int, default=8765, metavar="N", help="default: 8765; 0 for any free one")
    add("--no-browser", action="store_true", help="only print the page's address")
    add("--threads", type=int, metavar="N", help="default: the number of cores, up to 8")
    add("--export", type=Path, metavar="DIR", help="write the transcripts with their acts, and end")
    add(
        "--format",
        choices=RECORDS,
        help="export segment records; default: each transcript in its own format",
    )
    inputs.add_overwrite_flag(parser)
    inputs.add_apart_flag(parser.add_argument)
    inputs.add_flags(parser)


def run(options: Namespace) -> None:
    from dialact.core.errors import warn
    from dialact.core.machine import default_threads
    from dialact.formats.source import Options
    from dialact.formats.tree import WORKSPACE
    from dialact.review.intake import Choices, update
    from dialact.review.results import Results
    from dialact.review.schema import create, is_unmade
    from dialact.review.store import Store

    _check(options)
    path = options.folder / WORKSPACE
    names, reading = _transcripts(options, new := is_unmade(path)), inputs.reading(options)
    choices = Choices(
        options.model,
        options.tagset,
        options.codebook,
        options.keep_segments,
        None if reading == Options(tiers=[]) else reading,
        options.threads or default_threads(),
        options.apart,
    )
    made = new and create(path)
    left_out: list[str] = []

    def tell(message: str) -> None:
        warn(message)
        left_out.append(message.replace(f"{options.folder}{os.sep}", "", 1))

    with Store(path) as store:
        if made:
            _keep_as_private(path, [options.folder / name for name in names])
        elif not store.one("SELECT count(*) FROM files"):
            store.remember("joined", True)  # so that the start which made it does not remove it
        try:
            update(store, names, choices, tell)
        except DialactError:
            if made and not (store.one("SELECT count(*) FROM files") or store.setting("joined")):
                store.close()
                with suppress(OSError):
                    path.unlink()
            raise
        if options.export:
            with store.snapshot() as snapshot:
                results = Results(snapshot, options.coder)
                notes = results.export(options.export, options.format, options.overwrite)
            for note in notes:
                warn(note)
        else:
            from dialact.serving.local import OnlyLocal
            from dialact.serving.server import serve
            from dialact.serving.workspace import create_app

            print(f"Each edit is saved in {path}. Stop with Ctrl+C.", file=sys.stderr)
            left_out += _of_other_kinds(options.folder, names)
            app = OnlyLocal(create_app(store, options.coder, options.blind, left_out))
            browse = None if options.no_browser else lambda url: _browse(url + app.ticketed())
            serve(app, None, options.port, page=app.page, ready=browse)


def _check(options: Namespace) -> None:
    if not options.export:
        require("serve", "the review page")
    if not options.folder.is_dir():
        raise DialactError(f"{options.folder} is not a folder. Give the one with the transcripts.")
    if options.format and not options.export:
        raise DialactError("--format goes with --export DIR")
    if options.codebook and options.tagset:
        raise DialactError("give --codebook or --tagset, not both")
    if options.threads is not None and options.threads < 1:
        raise DialactError("--threads must be at least 1")


def _transcripts(options: Namespace, new: bool) -> list[str]:
    from dialact.formats.tree import Tree

    every_file = bool(options.input_format)
    if new:
        Tree(options.folder, None, every_file).survey()
    return _files(options.folder, every_file)


def _files(folder: Path, every_file: bool, with_answers: bool = False) -> list[str]:
    """A model that was trained into the folder is no transcript."""
    from dialact.bundle.manifest import GRAPH
    from dialact.formats.tree import Tree

    tree = Tree(folder, None, every_file, with_answers=with_answers)
    paths = [Path(item.name) for item in tree if not item.name.endswith((".sqlite", "-journal"))]
    models = {at for at in {path.parent for path in paths} if (tree.root / at / GRAPH).exists()}
    return [path.as_posix() for path in paths if path.parent not in models]


def _of_other_kinds(folder: Path, transcripts: list[str]) -> list[str]:
    """An RTTM file is read with its CTM file."""
    others = {
        name for name in _files(folder, True, with_answers=True) if not name.endswith(".rttm")
    }
    names = sorted(others.difference(transcripts))
    return [
        f"left out {name}, which is not a transcript by its ending or its header." for name in names
    ]


def _keep_as_private(workspace: Path, transcripts: list[Path]) -> None:
    """It holds their words, so whoever may not read one of them may not read it."""
    mode = workspace.stat().st_mode
    for own in (path.stat().st_mode for path in transcripts if path.exists()):
        mode &= ~(0o070 * (not own & 0o040) | 0o007 * (not own & 0o004))
    if mode != workspace.stat().st_mode:
        workspace.chmod(mode)


def _browse(url: str) -> None:
    """Without a desktop, `webbrowser` would start a text browser in this terminal."""
    desktop = sys.platform != "linux" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}
    if desktop and sys.stderr.isatty():
        threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()
