"""List segments by act, group, speaker or text, or what is unanswered, or follow-ups."""

import re
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from dialact.cli import inputs, questions
from dialact.core.tagsets import GROUPS

_FORMATS = (*questions.SEPARATORS, "jsonl", "table")


def configure(parser: ArgumentParser) -> None:
    questions.add_inputs(parser)
    add = parser.add_argument
    add("-o", "--output", type=Path, metavar="PATH", help="a .csv, .tsv, .jsonl or .txt file")
    add(
        "--format",
        choices=_FORMATS,
        help="default: by the ending of PATH, or else table; jsonl has the matching records alone",
    )
    add("--context", type=_count, default=1, metavar="N", help="segments on each side; default: 1")
    wanted = parser.add_argument_group("what to find; a repeated flag means either value")
    add = wanted.add_argument
    add("--act", action="append", default=[], metavar="ACT", help="a tag, or its name")
    add("--group", action="append", default=[], choices=GROUPS)
    add("--speaker", action="append", default=[], metavar="NAME")
    add("--unanswered", action="store_true", help="what wanted an answer and got none")
    add("--follow-ups", action="store_true", help="what someone will do after the conversation")
    add = wanted.add_mutually_exclusive_group().add_argument
    add("--text", metavar="TEXT", help="that it holds, in any case")
    add("--regex", dest="text", type=_pattern, metavar="REGEX", help="that it matches, in any case")
    questions.add_column_flags(parser, compares=False)
    inputs.add_model_flags(parser)
    inputs.add_people_flags(parser, renames=False)
    inputs.add_flags(parser)


def run(options: Namespace) -> None:
    from dialact.analysis.search import Query, as_table, search
    from dialact.formats import jsonl
    from dialact.formats.delimited import write_rows
    from dialact.formats.replacing import text_to
    from dialact.formats.results import FOUND
    from dialact.report.answers import write_found

    format = questions.format_of(options, _FORMATS, "table")
    kinds = options.act, options.group, options.speaker
    query = Query(*kinds, options.text, options.unanswered, options.follow_ups)
    # Nothing is written until every file has been read, so that no list is short.
    found = list(
        search(questions.read(options), query, questions.columns(options), options.context)
    )
    with text_to(options.output, options.overwrite) as stream:
        if format == "table":
            write_found(found, stream, query.follow_ups)
        elif format == "jsonl":
            records = (own.record_with(own.findings(query)) | {FOUND: own.index} for own in found)
            stream.writelines(map(jsonl.line_of, records))
        else:
            write_rows(*as_table(found, query), stream, questions.SEPARATORS[format])
    if format == "table" and not found:
        print("No segment matches.", file=sys.stderr)


def _count(text: str) -> int:
    if not text.isdecimal():
        raise ArgumentTypeError("give a whole number, 0 or more")
    return int(text)


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text, re.IGNORECASE)
    except re.error as error:
        raise ArgumentTypeError(f"not a regular expression ({error}). Try --text") from None
