"""Prints the tables of docs/results-zelasko.md. The intervals need the runs' predictions."""

import argparse
from functools import cache
from pathlib import Path

import dialact
from benchmarks.shared.timing import show
from dialact.core.markdown import table
from dialact.metrics.counts import Counts, count
from dialact.metrics.scores import paired_bootstrap
from dialact.study.store import PREDICTIONS, Row, Store
from dialact.text.conditions import FORMS, single_tag

Key = tuple[str, str, str]  # a study, a form of the text, and a model or corpus

STUDIES = ("bigru", "mrda", "swda", "longer")
TEXTS = ("original", "lower")
DIALOGUE = {"mrda": "dialogue-5", "swda": "dialogue"}
TURN = {"mrda": "turn-5", "swda": "turn"}
# The data that each model of the MRDA study is scored on, where it is not `mrda`.
FOLDERS = {"dialogue-12": "mrda-general", "dialogue-51": "mrda-full"}
SCORES = {
    "paper_dser": "DSER",
    "paper_segwer": "SegWER",
    "paper_der": "DER",
    "paper_jointwer": "JointWER",
    "der": "DER, own decoder",
    "micro_f1": "Micro F1",
    "macro_f1": "Macro F1",
    "segment_ratio": "Segments",
}
CONTRASTS: dict[str, list[tuple[Key, Key]]] = {
    "Context": [
        *(((c, t, TURN[c]), (c, t, DIALOGUE[c])) for c in TURN for t in TEXTS),
        (("longer", "original", "turn"), ("longer", "original", "dialogue")),
    ],
    "Punctuation": [((c, "lower", m), (c, "original", m)) for c, m in DIALOGUE.items()],
    "Tag set": [
        (("mrda", text, "dialogue-5"), ("mrda", text, f"dialogue-{size}"))
        for text in TEXTS
        for size in (1, 12, 51)
    ],
    "Dashes": [(("swda", "original", "dialogue"), ("swda", "no-dashes", "dialogue"))],
}


def runs(results: Path) -> dict[Key, Row]:
    found = {}
    for study in STUDIES:
        for row in Store.open(results / study).current:
            varied = row.varied or {}
            model = varied.get("model") or varied.get("data") or row.settings["context"]
            found[study, row.settings["text"], model] = row
    return found


def main(results: Path, data: Path) -> None:
    rows = runs(results)

    @cache
    def counts(key: Key) -> list[Counts]:
        (study, text, model), row = key, rows[key]
        references = dialact.read_all(
            data / FOLDERS.get(model, "mrda" if study == "mrda" else "swda") / "test.jsonl"
        )
        if row.settings["single_tag"]:
            references = map(single_tag, references)
        predictions = dialact.read_all(results / study / PREDICTIONS / f"{row.run}.jsonl")
        pairs = zip(map(FORMS[text], references), predictions, strict=True)
        return [count(*pair) for pair in pairs]

    def change(first: Key, second: Key, metric: str) -> str:
        before, after = (rows[key].scores[f"test_{metric}"] for key in (first, second))
        if not (results / first[0] / PREDICTIONS).is_dir():
            return f"{after - before:+.2f}"
        low, high, _ = paired_bootstrap(counts(first), counts(second), 10_000, 0)[metric]
        return f"{after - before:+.2f} ({low:+.1f} to {high:+.1f})"

    header = "Study", "Text", "Model", *SCORES.values()
    cells = ([*key, *(f"{r.scores[f'test_{s}']:.2f}" for s in SCORES)] for key, r in rows.items())
    show(header, cells)
    for title, pairs in CONTRASTS.items():
        changes = (
            [" ".join(a), " ".join(b), *(change(a, b, m) for m in ("dser", "der", "macro_f1"))]
            for a, b in pairs
        )
        print(f"\n## {title}\n\n{table(('From', 'To', 'DSER', 'DER', 'Macro F1'), changes)}")
    print(f"\n{sum(row.cpu_seconds for row in rows.values()) / 3600:.1f} core-hours in all")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--results", type=Path, default=Path(__file__).with_name("results"))
    parser.add_argument("--data", type=Path, default=Path("data"), help="the prepared corpora")
    options = parser.parse_args()
    main(options.results, options.data)
