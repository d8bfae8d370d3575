"""Compares a real recogniser's errors with the form `heard`, and scores a model on its output.

    python -m benchmarks.accuracy.recogniser FOLDER --split val

FOLDER holds swda-said.SPLIT.jsonl and swda-heard.SPLIT.jsonl: see docs/results.md.
If the model's first tag set is not swda, only its DSER means anything.
"""

import argparse
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from pathlib import Path

import dialact
from benchmarks.accuracy.swda import with_interval
from benchmarks.shared.cards import publish
from dialact import Conversation
from dialact.bundle.bundled import find_model
from dialact.bundle.manifest import Benchmark
from dialact.metrics.evaluation import Protocol, evaluate
from dialact.runtime.models import load_model
from dialact.text.altered import ALTERED
from dialact.text.conditions import lower, rewritten, untimed, whole_turns


def spelled_as_swda(texts: list[str]) -> list[str]:
    text = " ".join(texts).replace(" n't", "n't").replace("uh huh", "uh-huh")
    return [text, *[""] * (len(texts) - 1)]


def errors(said: Sequence[Conversation], heard: Sequence[Conversation]) -> list[str]:
    """Each speaker's words are aligned by their longest common runs."""
    n: Counter[str] = Counter()
    for truth, guess in zip(said, heard, strict=True):
        n.update(segments=len(truth), lost=len(truth) - len(guess), words=len(truth.words))
        for speaker in {segment.speaker for segment in truth}:
            own = [s.words for s in truth if s.speaker == speaker]
            texts = [word.text for words in own for word in words]
            edges = [i in (0, len(words) - 1) for words in own for i in range(len(words))]
            found = [word.text for word in guess.words if word.speaker == speaker]
            n["edges"] += sum(edges)
            for kind, a, b, c, d in SequenceMatcher(None, texts, found, False).get_opcodes():
                if kind != "equal":
                    both = min(b - a, d - c)
                    n.update(swapped=both, deleted=b - a - both, inserted=d - c - both, runs=1)
                    n["wrong edges"] += sum(edges[a:b])
    shares = [n[key] / n["words"] for key in ("swapped", "deleted", "inserted", "runs")]
    shares += n["wrong edges"] / n["edges"], n["lost"] / n["segments"]
    return [f"{100 * share:.1f}" for share in shares]


def error_table(said: list[Conversation], heard: list[Conversation]) -> Benchmark:
    said = [rewritten(conversation, spelled_as_swda) for conversation in said]
    header = "Text, Replaced, Deleted, Inserted, Runs of errors, Wrong at an edge, Segments lost"
    rows = [header.split(", "), ["The recogniser's", *errors(said, heard)]]
    for form in ("heard", "recognised"):
        rows.append([form, *errors(said, [lower(ALTERED[form](c, 0)) for c in said])])
    return Benchmark("Errors, in percent", "", rows)


def scored(
    options: argparse.Namespace, name: str, references: list[Conversation]
) -> Iterator[list[str]]:
    [predictor, *_] = load_model(find_model(options.model)).values()
    tried = {f"weight {w}": replace(predictor, pause_weight=w) for w in options.pause_weight}
    inputs = {"no": list(map(untimed, references))}
    for times, predict in ({"no": predictor} | (tried or {"yes": predictor})).items():
        turns = map(whole_turns, inputs.get(times, references))
        result = evaluate(references, map(predict, turns), Protocol())
        cuts = f"{result['predicted_segments'] / result['reference_segments']:.3f}"
        yield [name, times, with_interval(result, "dser"), with_interval(result, "der"), cuts]


def run(options: argparse.Namespace) -> None:
    texts = {
        name: list(dialact.read_all(options.folder / f"swda-{name}.{options.split}.jsonl"))
        for name in ("said", "heard")
    }
    if options.errors:
        return publish([error_table(*texts.values())], None)
    rows = [["Text", "Times", "DSER", "DER", "Segments"]]
    rows += (row for name, own in texts.items() for row in scored(options, name, own))
    return publish([Benchmark(f"Scores on {options.split}, in percent", "", rows)], None)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER")
    add("--split", choices=("val", "test"), default="val", help="choose settings on val only")
    add("--errors", action="store_true", help="only compare the errors with the imitations'")
    add("--model", default="swda", help="a name or a folder")
    add("--pause-weight", type=float, nargs="*", default=[], help="try these, not the model's")
    run(parser.parse_args())
