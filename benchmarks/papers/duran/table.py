"""Puts our studies' test accuracies beside those of Duran et al.'s runs with the same settings."""

import argparse
import csv
from pathlib import Path
from statistics import mean, stdev

from dialact.core.markdown import table
from dialact.study.store import Row, Store

# Each study, in the page's order, with the authors' file of comparable runs.
STUDIES = {
    "maptask-encoders": "maptask-input_seq_final",
    "swda-text": "swda-use_punct",
    "maptask-vocabulary": "maptask-vocab_size",
    "maptask-length": None,
    "maptask-variants": "maptask-model_variants",
    "maptask-language-models": "maptask-language_models",
    "swda-encoders": "swda-input_seq_final",
}


def their_name(settings: dict[str, object]) -> str:
    name = str(settings["architecture"]).replace("-", " ").replace("textcnn", "text cnn")
    return (f"deep {name}lyr" if name[-2:] in (" 2", " 3") else name) + " crf" * bool(
        settings["crf"]
    )


def their_runs(folder: Path, file: str | None, row: Row) -> list[float]:
    settings = row.settings
    wanted = {"model_name": their_name(settings), "use_punct": str(settings["punctuation"])}
    if settings["cased"]:
        file, wanted["to_lower"] = "swda-to_lower", "False"
    if file == "maptask-vocab_size":
        wanted["vocab_size"] = str(settings["vocabulary"])
    if file is None:
        return []
    with (folder / f"{file}.csv").open(encoding="utf-8") as stream:
        runs = csv.DictReader(stream)
        return [float(run["test_acc"]) for run in runs if wanted.items() <= run.items()]


def spread(values: list[float]) -> str:
    if not values:
        return "-"
    return f"{mean(values):.2f}" + (f" ± {stdev(values):.2f}" if values[1:] else "")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("authors", type=Path, help="a folder with the authors' CSV files")
    parser.add_argument("--results", type=Path, default=Path(__file__).with_name("results"))
    options = parser.parse_args()
    hours = 0.0
    for study, file in STUDIES.items():
        store = Store.open(options.results / study)
        cases: dict[str, list[Row]] = {}
        for row in (row for row in store.current if not row.error):
            [(column, value)] = (row.varied or {}).items()
            cases.setdefault(str(value), []).append(row)
            hours += row.cpu_seconds / 3600
        lines = []
        for name, rows in cases.items():
            ours = [row.scores["test_accuracy"] for row in rows]
            theirs = their_runs(options.authors, file, rows[0])
            gap = f"{mean(ours) - mean(theirs):+.2f}" if theirs else "-"
            epochs = rows[0].settings["epochs"]
            lines.append((name, epochs, len(rows), spread(ours), spread(theirs), gap))
        header = column.title(), "Epochs", "Seeds", "dialact", "Authors", "Difference"
        print(f"## {store.title}\n\n{table(header, lines)}\n")
    print(f"{hours:.1f} core-hours in all")
