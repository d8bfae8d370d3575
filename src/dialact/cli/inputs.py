"""The flags that say how to read and tag a transcript, which several commands share."""

import re
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from dialact.core.words import squeezed

if TYPE_CHECKING:
    from dialact.formats.merging import Pairing
    from dialact.formats.source import Options
    from dialact.runtime.tagger import Tagger


def add_model_flag(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--model",
        metavar="NAME_OR_DIR",
        help="general, multilingual, swda (non-commercial) or a model folder; "
        "default: $DIALACT_MODEL, or else auto, which is one of the first two by the language",
    )


def add_model_flags(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--tagset", metavar="NAME", help="default: the model's first; see `dialact tagsets`")
    add_model_flag(parser)
    add("--keep-segments", action="store_true", help="label each row as one segment")


def add_overwrite_flag(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--overwrite",
        action="store_true",
        help="also replace transcripts, checked records and results that someone has changed",
    )


def tagger(options: Namespace) -> "Tagger":
    """The model that --model and --tagset choose, once it is known to have the tag set."""
    from dialact.bundle.bundled import portable
    from dialact.runtime.tagger import load

    loaded = load(
        portable(options.model, options.tagset), threads=getattr(options, "threads", None)
    )
    loaded.pipe([], tagset=options.tagset)
    return loaded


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
        help="csv, xlsx, json, captions, elan, textgrid, chat, stm, ctm, docx, text, plain or "
        "recording",
    )
    add(
        "--column",
        type=_column,
        action="append",
        default=[],
        metavar="FIELD=NAME",
        help="a table's column, or a path into JSON such as Events.Text, for speaker, text, "
        "conversation, start, end, start_ms, end_ms or act; repeatable",
    )
    add(
        "--tier",
        action="append",
        default=[],
        metavar="NAME",
        help="an ELAN or Praat tier that holds speech; repeatable",
    )
    add("--encoding", metavar="NAME", help="of text files, such as windows-1250 or mac-roman")
    add("--language", metavar="CODE", help="such as en; any tags it whatever the model knows")
    add("--rttm", type=Path, metavar="FILE", help="a CTM's speakers; default: the .rttm beside it")
    add = parser.add_argument_group("recordings").add_argument
    add_recogniser_flag(add)
    add("--voices", type=int, metavar="N", help="how many people speak; default: found from it")


def add_recogniser_flag(add: Callable[..., object]) -> None:
    add("--recogniser", metavar="NAME_OR_DIR", help="a faster-whisper model; default: small")


def add_people_flags(parser: ArgumentParser, renames: bool = True) -> None:
    add = parser.add_argument_group("people and their files").add_argument
    if renames:
        add(
            "--speaker",
            dest="renames",
            type=_rename,
            action="append",
            default=[],
            metavar="OLD=NEW",
            help="rename a speaker, or all who fit a pattern such as 'S*'; repeatable",
        )
    add("--merge", action="store_true", help="the inputs are one conversation: merge them by time")
    add(
        "--pair",
        action="store_true",
        help="merge the files whose names differ only in the speaker, as visit1_doctor and "
        "visit1_patient do; also within a folder",
    )
    add(
        "--pair-by",
        type=_pattern,
        metavar="REGEX",
        help="as --pair, for the files in whose names this finds the same text",
    )
    add_apart_flag(add)


def add_apart_flag(add: Callable[..., object]) -> None:
    add("--apart", action="store_true", help="each file is a conversation, even with one speaker")


def pairing(options: Namespace) -> "Pairing | None":
    from dialact.formats.merging import Pairing

    return Pairing(options.pair_by) if options.pair or options.pair_by else None


def reading(options: Namespace) -> "Options":
    from dialact.formats.source import Options

    speakers = dict(getattr(options, "renames", ()))
    given = options.input_format, dict(options.column), options.tier, options.rttm
    hearing = options.recogniser, options.voices, options.language
    return Options(*given, speakers, options.encoding, *hearing)


def _rename(text: str) -> tuple[str, str]:
    old, _, new = (squeezed(part) for part in text.rpartition("="))
    if "=" not in text or not new:
        raise ArgumentTypeError("write it as OLD=NEW, such as SPEAKER_00=Doctor")
    return old, new


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise ArgumentTypeError(f"not a regular expression ({error}). Try call\\d+") from None


def _column(text: str) -> tuple[str, str]:
    field, equals, name = text.partition("=")
    if not equals:
        raise ArgumentTypeError("write it as FIELD=NAME, such as text=Said")
    return field.strip().lower(), name
