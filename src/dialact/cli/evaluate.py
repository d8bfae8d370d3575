"""Score any system's predictions against a reference."""

import json
import sys
from argparse import ArgumentParser, Namespace

from dialact.cli import inputs
from dialact.core.errors import DialactError

_MOST_RESAMPLES = 100_000


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("reference", metavar="REFERENCE", help="a labelled transcript")
    add("prediction", metavar="PREDICTION", help="the same words with a system's segments and acts")
    add("--json", action="store_true", help="print one JSON object")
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
    from dialact.formats.transcript import open_transcript
    from dialact.metrics.evaluation import Protocol, evaluate, warn_of_other_tags
    from dialact.report.evaluation import write_evaluation

    if not 0 <= options.bootstrap <= _MOST_RESAMPLES or options.seed < 0:
        raise DialactError(f"--bootstrap must be from 0 to {_MOST_RESAMPLES}, and --seed 0 or more")
    reference = open_transcript(options.reference, inputs.reading(options), labelled=True)
    prediction = open_transcript(options.prediction, inputs.reading(options), labelled=True)
    protocol = Protocol(
        options.decoder == "paper", options.count_turns, options.bootstrap, options.seed
    )
    references, predictions = list(reference), list(prediction)
    try:
        result = evaluate(references, predictions, protocol)
    except DialactError as error:
        raise DialactError(f"{prediction.name} does not match {reference.name}: {error}") from None
    warn_of_other_tags(references, predictions)
    if options.json:
        print(json.dumps(result))
    else:
        write_evaluation(result, sys.stdout)
