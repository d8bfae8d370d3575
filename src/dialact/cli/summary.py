"""Count and measure each speaker's acts, or compare groups, as a tidy table for R or pandas."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from dialact.cli import inputs, questions
from dialact.core.errors import DialactError
from dialact.core.extras import require

_PICTURES = (".png", ".svg", ".pdf")


def configure(parser: ArgumentParser) -> None:
    questions.add_inputs(parser)
    add = parser.add_argument
    add("-o", "--output", type=Path, metavar="PATH", help="a .csv or .tsv file")
    add(
        "--format",
        choices=(*questions.SEPARATORS, "table"),
        help="default: by the ending of PATH, or else csv; table is for reading",
    )
    kinds = parser.add_mutually_exclusive_group()
    for kind, text in (
        ("measures", "a row a speaker: share of talk, questions, response time and more"),
        ("transitions", "which act follows which, with adjusted residuals"),
    ):
        kinds.add_argument(f"--{kind}", dest="kind", action="store_const", const=kind, help=text)
    add("--plot", type=Path, metavar="PATH", help="with --by: draw it, as .png, .svg or .pdf")
    questions.add_column_flags(parser, compares=True)
    inputs.add_model_flags(parser)
    inputs.add_people_flags(parser)
    inputs.add_flags(parser)


def run(options: Namespace) -> None:
    from dialact.analysis.tables import Table, speaker_table
    from dialact.formats.delimited import write_rows
    from dialact.formats.replacing import text_to
    from dialact.report import answers

    format = questions.format_of(options, list(questions.SEPARATORS), "csv")
    _check(options)
    rows = None
    if comparison := questions.comparison(options):
        from dialact.analysis.comparison import Row

        table = Table(Row._fields, rows := comparison.of(questions.read(options)))
        if options.plot:
            from dialact.report.figure import draw_comparison

            draw_comparison(rows, comparison.by, options.plot)
    else:
        kind = options.kind or "counts"
        table = speaker_table(questions.read(options), kind, questions.columns(options))
    with text_to(options.output, options.overwrite) as stream:
        if format != "table":
            write_rows(*table, stream, questions.SEPARATORS[format])
        elif rows is None:
            answers.write_aligned(table, stream)
        else:
            answers.write_comparison(rows, stream)


def _check(options: Namespace) -> None:
    if options.by and options.kind:
        raise DialactError(f"--by and --{options.kind} make different tables. Give one of them.")
    if options.plot and not options.by:
        raise DialactError("--plot draws a comparison of groups. Give --by COLUMN too.")
    if options.plot and options.plot.suffix.lower() not in _PICTURES:
        raise DialactError(f"{options.plot}: end the name in {' or '.join(_PICTURES)}")
    if options.plot:
        require("stats", "--plot")
