"""The flags that say how to read and tag a transcript, which several commands share."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dialact.formats.source import Options


def add_model_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--tagset", metavar="NAME", help="default: the model's first, swda for the bundled one")
    add("--model", type=Path, metavar="DIR", help="a model folder; default: the bundled model")
    add("--keep-segments", action="store_true", help="label each row as one segment")


def add_decoder_flag(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--decoder",
        choices=("resumption", "paper"),
        default="resumption",
        help="paper: as Żelasko et al., give an interrupted piece the next act in time",
    )


def add_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("reading, where dialact's own choice is wrong").add_argument
    add(
        "--input-format",
        metavar="NAME",
        help="csv, xlsx, json, captions, elan, textgrid, chat, stm, ctm, docx, text or plain",
    )
    add(
        "--column",
        type=_column,
        action="append",
        default=[],
        metavar="FIELD=NAME",
        help="a table's column for speaker, text, conversation, start, end or act; repeatable",
    )
    add(
        "--tier",
        action="append",
        default=[],
        metavar="NAME",
        help="an ELAN or Praat tier that holds speech; repeatable",
    )
    add("--rttm", type=Path, metavar="FILE", help="a CTM's speakers; default: the .rttm beside it")


def reading(options: Namespace) -> "Options":
    from dialact.formats.source import Options

    return Options(options.input_format, dict(options.column), options.tier, options.rttm)


def _column(text: str) -> tuple[str, str]:
    field, equals, name = text.partition("=")
    if not equals:
        raise ArgumentTypeError("write it as FIELD=NAME, such as text=Said")
    return field.strip().lower(), name
