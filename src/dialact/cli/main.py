"""The `dialact` command: parses the arguments, and turns a user's mistake into one message."""

import argparse
import glob
import io
import logging
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from dialact.cli import (
    agreement,
    corpus,
    evaluate,
    find,
    inspect,
    report,
    review,
    serve,
    study,
    summary,
    tag,
    tagsets,
    train,
    transcripts,
)
from dialact.core.errors import DialactError
from dialact.core.version import __version__
from dialact.formats.markup import printable

_COMMANDS = {
    "tag": tag,
    "inspect": inspect,
    "summary": summary,
    "find": find,
    "report": report,
    "review": review,
    "agreement": agreement,
    "serve": serve,
    "transcripts": transcripts,
    "tagsets": tagsets,
    "corpus": corpus,
    "evaluate": evaluate,
    "train": train,
    "study": study,
}


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(f"Warning: {printable(record.getMessage())}", file=sys.stderr)


def _expanded(name: str) -> list[str]:
    """The shells of Windows leave `*.vtt` to the program."""
    if os.path.lexists(name) or not {"*", "?"} & set(name):
        return [name]
    return sorted(glob.glob(name.replace("[", "[[]"))) or [name]  # noqa: PTH207 (it may be absolute)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        prog="dialact",
        description="Cut conversations into functional segments and label their dialogue acts.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"dialact {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, module in _COMMANDS.items():
        command = commands.add_parser(
            name, help=module.__doc__, description=module.__doc__, allow_abbrev=False
        )
        module.configure(command)
        command.set_defaults(run=module.run)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    arguments = sys.argv[1:] if arguments is None else arguments
    options, unparsed = parser.parse_known_args(arguments)
    if unparsed:  # flags between the names of files, or a mistake
        own = commands.choices.get(arguments[0])
        plain = own and not hasattr(options, "action")  # argparse cannot mix those with actions
        options = (
            own.parse_intermixed_args(arguments[1:])
            if own and plain
            else parser.parse_args(arguments)
        )
    if hasattr(options, "inputs"):
        options.inputs = [name for given in options.inputs for name in _expanded(given)]
    if isinstance(getattr(options, "data", None), list):
        options.data = [Path(name) for given in options.data for name in _expanded(str(given))]
    logging.getLogger("dialact").handlers = [_Warnings()]
    try:
        options.run(options)
        sys.stdout.flush()
    except BrokenPipeError:  # `dialact tag ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except (DialactError, OSError) as error:
        message = str(error)
        if isinstance(error, OSError) and error.filename:
            message = f"{error.filename}: {error.strerror}"
        print(f"dialact: {printable(message)}", file=sys.stderr)
        return 1
    return 0
