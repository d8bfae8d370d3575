"""Scores a model on every corpus, through the same commands that a user would run."""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import dialact
from benchmarks.shared.cards import add_card_flag, publish
from benchmarks.shared.timing import scratch
from dialact.bundle.bundled import find_model
from dialact.bundle.manifest import MANIFEST, Benchmark, read_manifest
from dialact.formats import jsonl
from dialact.text.conditions import whole_turns
from dialact.text.windows import FRAME

ARCHIVES = {
    "swda": "swda.zip",
    "swda-duran": "Switchboard-Corpus.zip",
    "mrda": "MRDA-Corpus.zip",
    "maptask": "Maptask-Corpus.zip",
    "ami": "ami.zip",
}
# Each row is a corpus, a tag set and a form of the text.
MAIN = [(name, name, text) for name in ("swda", "mrda") for text in ("original", "lower")]
OTHERS = [
    ("swda", "swda", "no-dashes"),
    ("mrda", "mrda-general", "original"),
    ("mrda", "mrda-full", "original"),
    ("maptask", "maptask", "original"),
    ("ami", "ami", "original"),
]
ALTERED_ROWS = [
    (name, name, text)
    for name in ("swda", "mrda")
    for text in ("recognised", "no-speakers", "typed")
]
GIVEN = [("swda-duran", "swda", "original"), MAIN[2], *OTHERS[1:]]

HEADER = ["Tag set", "Text", "DSER", "SegWER", "DER", "JointWER", "Macro F1", "Segments"]
HEADER += "DER, own decoder", "ECE"
WHOLE = (
    "These figures are from `benchmarks/accuracy/swda.py`, "
    "on the `{}` splits, in percent but for ECE. "
    "They follow Żelasko et al.'s protocol and decoder. Brackets hold 95% bootstrap intervals over "
    "conversations, and \"Segments\" is the number predicted over the reference's. The manual's "
    "results page has the paper's figures, and says how far the test sets were seen before."
)
IMITATED = (
    "Imitations of recogniser output, of text without speakers and of chat. The model was trained "
    "on the same kinds of imitation, so expect more errors on the real thing."
)


def command(*arguments: object) -> str:
    done = subprocess.run(
        [sys.executable, "-m", "dialact", *map(str, arguments)], capture_output=True, text=True
    )
    if done.returncode:
        sys.exit(done.stderr)
    return done.stdout


def prepared(row: tuple[str, str, str], options: argparse.Namespace, work: Path) -> Path:
    corpus, tagset, text = row
    folder = (options.corpora or work) / "-".join(row)
    if not folder.exists():
        source = ["--from", options.archives / ARCHIVES[corpus]] if options.archives else []
        command(
            "corpus", "prepare", corpus, "--tagset", tagset, "--text", text, *source, "-o", folder
        )
    return folder / f"{options.split}.jsonl"


def evaluate(reference: Path, prediction: Path, *flags: str) -> Any:
    return json.loads(command("evaluate", reference, prediction, "--json", *flags))


def with_interval(result: Any, key: str) -> str:
    form = "{:.3f} ({:.3f} to {:.3f})" if key == "ece" else "{:.2f} ({:.1f} to {:.1f})"
    return form.format(result[key], *result["intervals"][key])


def run(options: argparse.Namespace, work: Path) -> None:
    model = shutil.copytree(find_model(options.model), work / "model")
    manifest = json.loads((model / MANIFEST).read_text("utf-8"))
    if options.threshold:
        manifest["threshold"] = options.threshold
    if options.overlap:
        windows = manifest["windows"]
        windows["overlap"] = int((windows["size"] - FRAME) * options.overlap)
    (model / MANIFEST).write_text(json.dumps(manifest))
    turns, prediction = work / "turns.jsonl", work / "prediction.jsonl"

    def found(row: tuple[str, str, str]) -> list[str]:
        reference = prepared(row, options, work)
        with turns.open("w", encoding="utf-8") as stream:
            jsonl.write(map(whole_turns, dialact.read_all(reference)), stream)
        command("tag", turns, "--model", model, "--tagset", row[1], "-o", prediction)
        paper = evaluate(reference, prediction, "--decoder", "paper", "--count-turns")
        return [
            *row[1:],
            with_interval(paper, "dser"),
            f"{paper['segwer']:.2f}",
            with_interval(paper, "der"),
            f"{paper['jointwer']:.2f}",
            f"{paper['macro_f1']:.2f}",
            f"{paper['predicted_segments'] / paper['reference_segments']:.3f}",
            f"{evaluate(reference, prediction)['der']:.2f}",
            with_interval(paper, "ece"),
        ]

    def given(row: tuple[str, str, str]) -> list[str]:
        reference = prepared(row, options, work)
        flags = "--model", model, "--tagset", row[1], "--keep-segments"
        command("tag", reference, *flags, "-o", prediction)
        result = evaluate(reference, prediction)
        return [*row[:2], with_interval(result, "accuracy"), with_interval(result, "ece")]

    known = read_manifest(model).heads  # a teacher may have the tag set swda alone
    rows = [row for row in MAIN if row[1] in known] if options.main else MAIN + OTHERS
    tables = [Benchmark("Whole turns", WHOLE.format(options.split), [HEADER, *map(found, rows)])]
    if not options.main:
        tables.append(Benchmark("Altered input", IMITATED, [HEADER, *map(found, ALTERED_ROWS)]))
        labelled = [["Corpus", "Tag set", "Accuracy", "ECE"], *map(given, GIVEN)]
        tables.append(Benchmark("Given segments", "With `--keep-segments`:", labelled))
    publish(tables, find_model(options.model) if options.card else None)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--archives", type=Path, help=f"a folder with {', '.join(ARCHIVES.values())}; or download")
    add("--corpora", type=Path, help="keep the prepared corpora here, for the next run")
    add("--model", default="swda", help="a name or a folder")
    add("--split", choices=("val", "test"), default="test", help="choose settings on val only")
    add("--threshold", type=float, help="try this in place of the model's boundary threshold")
    add("--overlap", type=float, help="try this share in place of its windows' overlap")
    add("--main", action="store_true", help="only the four conditions of the paper's Table 2")
    add_card_flag(parser)
    with tempfile.TemporaryDirectory() as scratch:
        run(parser.parse_args(), Path(scratch))
