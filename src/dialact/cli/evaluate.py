"""Score any system's predictions against a reference."""

import json
import sys
from argparse import ArgumentParser, Namespace

from dialact.cli import inputs
from dialact.core.errors import DialactError

_MOST_RESAMPLES = 100_000


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("reference", metavar="REFERENCE", help="a labelled transcript, or a review workspace")
    add("prediction", metavar="PREDICTION", help="the same words with a system's segments and acts")
    add("--json", action="store_true", help="print one JSON object")
    add("--checked", action="store_true", help='insist that records say "checked": true')
    add("--sample", action="store_true", help="score only the random sample among those")
    inputs.add_decoder_flag(parser)
    add("--count-turns", action="store_true", help="as Żelasko et al., count TURN as a tag in F1")
    add(
        "--bootstrap",
        type=int,
        default=1000,
        metavar="N",
        help="resamples for the intervals; 0 for none (default: 1000)",
    )
    add("--seed", type=int, default=0, metavar="N", help="for the resamples (default: 0)")
    inputs.add_flags(parser)


def run(options: Namespace) -> None:
    from dialact.formats.transcript import in_file, open_transcript
    from dialact.metrics.evaluation import Protocol, built_in_of, check_tags, evaluate
    from dialact.report.evaluation import write_evaluation
    from dialact.review.labels import for_scoring, read_reference
    from dialact.review.predictions import reading_for, refuse_kept, spelled_as

    if not 0 <= options.bootstrap <= _MOST_RESAMPLES or options.seed < 0:
        raise DialactError(f"--bootstrap must be from 0 to {_MOST_RESAMPLES}, and --seed 0 or more")
    field = "checked_sample" if options.sample else "checked" * options.checked
    references = read_reference(options.reference, inputs.reading(options), field)
    reading = reading_for(options.prediction, options.reference, inputs.reading(options))
    prediction = open_transcript(options.prediction, reading, labelled=True, lean=True)
    predictions, name = spelled_as(references, for_scoring(prediction.drain())), prediction.name
    protocol = Protocol(
        options.decoder == "paper", options.count_turns, options.bootstrap, options.seed
    )
    if options.prediction != options.reference:
        with in_file(name):
            refuse_kept(references, predictions)
    try:
        result = evaluate(references, predictions, protocol)
    except DialactError as error:
        theirs = "standard input" if options.reference == "-" else options.reference
        raise DialactError(f"{name} does not match {theirs}: {error}") from None
    check_tags(references, predictions)
    if options.json:
        print(json.dumps(result))
    else:
        write_evaluation(result, built_in_of(references), sys.stdout)
