"""What `summary`, `find` and `report` share: their inputs, and the flags that group them."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from dialact.cli import inputs
from dialact.core.errors import DialactError
from dialact.formats.writers import OUTPUTS, output_of_suffix

if TYPE_CHECKING:
    from dialact.analysis.analysed import Analysed
    from dialact.analysis.columns import Columns
    from dialact.analysis.comparison import Comparison

SEPARATORS = {"csv": ",", "tsv": "\t"}


def add_inputs(parser: ArgumentParser) -> None:
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="INPUT",
        help="transcripts or folders of them, or - for standard input. Those without acts are "
        "tagged first",
    )
    inputs.add_overwrite_flag(parser)


def add_column_flags(parser: ArgumentParser, compares: bool) -> None:
    add = parser.add_argument_group("groups").add_argument
    if compares:
        add("--by", metavar="COLUMN", help="compare the groups in a column, or: speaker, folder")
    add(
        "--metadata",
        type=Path,
        metavar="TABLE",
        help="a CSV, TSV or Excel table of further columns, with a conversation column",
    )
    add(
        "--where",
        type=_condition,
        action="append",
        default=[],
        metavar="COLUMN=VALUE",
        help="take only the segments with this value, as in speaker=Doctor; repeatable",
    )
    if compares:
        add(
            "--outcome",
            action="append",
            default=[],
            metavar="NAME",
            help="test only this, such as open_questions, any_question or an act; repeatable",
        )
        add(
            "--per",
            choices=("turn", "segment", "words", "minute"),
            help="what counts of acts are divided by; default: segment",
        )
        add(
            "--checked",
            action="append",
            default=[],
            metavar="PATH",
            help="a file or folder with people's acts for a random sample, by which --by "
            "corrects the shares for the model's errors; repeatable",
        )


def _condition(text: str) -> tuple[str, str]:
    column, equals, value = (part.strip() for part in text.partition("="))
    if not (column and equals):
        raise ArgumentTypeError("write it as COLUMN=VALUE, such as speaker=Doctor")
    return column, value


def read(options: Namespace) -> Iterator["Analysed"]:
    from dialact.analysis.loading import Loader, Tagging
    from dialact.formats.replacing import Outputs

    aside = [Path(name) for name in (options.metadata, *getattr(options, "checked", ())) if name]
    outputs = _outputs(options)
    for output in outputs:
        Outputs(None, options.overwrite, filter(Path.is_file, aside)).check(output)
    labelled = Loader(
        inputs.reading(options),
        Tagging(options.model, options.tagset, options.keep_segments),
        pairing=inputs.pairing(options),
        merge=options.merge,
        apart=options.apart,
        corrected=not getattr(options, "checked", ()),  # those are set against the model's acts
        outputs=outputs,
        left_out=aside,
    )
    return labelled.read(options.inputs)


def _outputs(options: Namespace) -> list[Path]:
    return [path for path in (options.output, getattr(options, "plot", None)) if path]


def columns(options: Namespace) -> "Columns":
    from dialact.analysis.columns import Columns
    from dialact.analysis.metadata import read_metadata

    where: dict[str, list[str]] = {}
    for column, value in options.where:
        where.setdefault(column, []).append(value)
    return Columns(read_metadata(options.metadata) if options.metadata else None, where)


def comparison(options: Namespace) -> "Comparison | None":
    if options.by is None:
        for flag in (flag for flag in ("checked", "outcome", "per") if getattr(options, flag)):
            raise DialactError(f"--{flag} serves a comparison of groups. Give --by COLUMN too.")
        return None
    from dialact.analysis.checked import Checked
    from dialact.analysis.comparison import Comparison
    from dialact.analysis.loading import Loader

    sample = Loader(
        inputs.reading(options),
        pairing=inputs.pairing(options),
        apart=options.apart,
        outputs=_outputs(options),
    )
    checked = Checked(sample.read(options.checked)) if options.checked else None
    return Comparison(
        options.by, columns(options), checked, options.outcome, options.per or "segment"
    )


def format_of(options: Namespace, formats: Sequence[str], default: str) -> str:
    """That of --format, or else the one among `formats` that has the output's ending."""
    if options.format or not options.output:
        return str(options.format or default)
    if (found := output_of_suffix(options.output.suffix)) not in formats:
        endings = " or ".join(OUTPUTS[name].suffix for name in formats)
        raise DialactError(f"{options.output}: end the name in {endings}, or give --format")
    return str(found)
