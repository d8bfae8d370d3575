"""Make a page of transcripts with the acts that they hold, and an overview of them all."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from dialact.cli import inputs, questions
from dialact.core.errors import DialactError


def configure(parser: ArgumentParser) -> None:
    questions.add_inputs(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, metavar="PAGE.html")
    questions.add_column_flags(parser, compares=True)
    inputs.add_model_flags(parser)
    inputs.add_people_flags(parser)
    inputs.add_flags(parser)


def run(options: Namespace) -> None:
    from dialact.analysis.countable import countable
    from dialact.formats.replacing import text_to
    from dialact.report.contents import report_page

    if options.output.suffix.lower() not in (".html", ".htm") or options.output.is_dir():
        raise DialactError(f"{options.output}: name a file that ends in .html")
    if (options.metadata or options.where) and not options.by:
        raise DialactError("--metadata and --where serve a comparison here. Give --by COLUMN too.")
    comparison = questions.comparison(options)
    page = report_page(countable(questions.read(options)), options.output.parent, comparison)
    with text_to(options.output, options.overwrite) as stream:
        stream.write(page)
