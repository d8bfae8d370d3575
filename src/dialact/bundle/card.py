"""The model card, written from the manifest."""

from collections.abc import Mapping, Sequence
from typing import Any

from dialact.bundle.manifest import Joint, Manifest
from dialact.core.markdown import escaped, table

Table = tuple[Sequence[str], list[list[str]]]

_PURPOSE = {
    True: "It cuts a conversation into functional segments and labels each with a dialogue act",
    False: "It labels each segment with a dialogue act, from that segment's words. Without\n"
    "`--keep-segments`, the bundled model finds the segments, and its terms apply too",
}
_FOUND = """
DSER and DER are error rates in percent where the model finds the segments itself. In their rows,
ECE is also for those segments. The rates use dialact's decoder, so on data with
interrupted segments DER is not comparable with Żelasko et al.'s.
`lower` is the same text in lower case, without punctuation."""
_TESTED = {
    True: "Test data played no part in training or in choosing the epoch.",
    False: "Scores flatter where validation data also chose the epoch or calibrated the model.",
}
_BORROWED = """
Where there is no DSER, the data had few boundaries inside turns, so the base's were kept."""
_COLUMNS = {
    "dser": ("DSER", 2),
    "der": ("DER", 2),
    "accuracy": ("Accuracy", 2),
    "majority": ("Majority baseline", 2),
    "kappa": ("Kappa", 3),
    "ece": ("ECE", 3),
}


def score_table(manifest: Manifest, intervals: bool) -> Table:
    keys = [key for key in _COLUMNS if any(key in row for row in manifest.scores)]

    def cell(row: Mapping[str, Any], key: str) -> str:
        if key not in row:
            return ""
        ends = row["intervals"].get(key, ()) if intervals else ()
        value, *span = (f"{number:.{_COLUMNS[key][1]}f}" for number in (row[key], *ends))
        return f"{value} ({' to '.join(span)})" if span else value

    rows = [
        [row["tagset"], row["split"], row["text"], *(cell(row, key) for key in keys)]
        for row in manifest.scores
    ]
    return ["Tag set", "Split", "Text", *(_COLUMNS[key][0] for key in keys)], rows


def tag_table(manifest: Manifest, tagset: str) -> Table:
    """Each tag's scores on given segments. Also those of tags that only one side has."""
    scores = next(row["per_act"] for row in manifest.scores if row["tagset"] == tagset)
    known = manifest.heads[tagset].names
    rows = [
        [
            act + " (not trained)" * (act not in known),
            str(own["reference"]),
            *(f"{own[key]:.1f}" for key in ("precision", "recall", "f1")),
        ]
        for act, own in scores.items()
    ]
    rows += ([act, "0", "-", "-", "-"] for act in known if act not in scores)
    return ("Tag", "Segments", "Precision", "Recall", "F1"), rows


def restricted(manifest: Manifest) -> bool:
    sources = *manifest.training["data"], *manifest.training.get("inherited", ())
    return any("-NC" in source["terms"] for source in sources)


def card(manifest: Manifest) -> str:
    training = manifest.training
    settings = training["settings"]
    data = _data_table(training["data"])
    base = settings.get("base") or settings.get("vectors", "random")
    if inherited := training.get("inherited"):
        if all(source in training["data"] for source in inherited):
            data += "\n\nThe base model was trained on no other dialogue acts."
        else:
            data += f"\n\nThe base model was trained on:\n\n{_data_table(inherited)}"
        base = settings["base"] or "the bundled model"
    origin = "" if base == "random" else f", on {escaped(base)}"
    tags = (
        f"### {escaped(name)}\n\n{table(*tag_table(manifest, name))}\n" for name in manifest.heads
    )
    calibrated = (
        "calibrated on validation data" if training.get("temperatures") else "not calibrated"
    )
    newline = "\n"
    return f"""\
# A dialact model

{_PURPOSE[isinstance(manifest.task, Joint)]}:
`dialact tag INPUT --model FOLDER --tagset NAME`. The first tag set below is the default.

## Data and terms

{"**For non-commercial use only.** " * restricted(manifest)}The weights inherit the terms of all \
the training data, whichever tag set is used,
and those of the base model.

{data}

## Training

The architecture is {escaped(settings.get("architecture", "transformer"))}{origin}, trained with \
seed {settings["seed"]}.
Epoch {training["best_epoch"]} of {settings["epochs"]} \
{"" if settings.get("select") == "last" else "validated best, and "}was kept. \
The weights are {training["weights"]} ONNX.
`manifest.json` lists every setting.

## Scores

`dialact train` measured these on the exported model. Accuracy, in percent, and Cohen's kappa are
for given segments. The baseline always gives the commonest training tag, and has a kappa of 0.
ECE is the expected calibration error of `confidence`. Where there are several conversations,
brackets hold 95% bootstrap intervals over them.\
{_FOUND * any("der" in row for row in manifest.scores)}\
{_BORROWED * any(bool(inherited) and "der" not in row for row in manifest.scores)}
{_TESTED[all(row["split"] == "test" for row in manifest.scores)]}

{table(*score_table(manifest, intervals=True))}

{newline.join(tags)}
## Limits

Expect more errors on other languages, genres and transcription styles than those of the data above.
Rare acts are often missed. `confidence` is the model's probability for the act, given the segment;
it is {calibrated}.
"""


def _data_table(sources: Sequence[Mapping[str, Any]]) -> str:
    rows = (
        (s["tagset"], f"{s['conversations']:,}", f"{s['segments']:,}", s["credit"], s["terms"])
        for s in sources
    )
    return table(("Tag set", "Conversations", "Segments", "Source", "Terms"), rows)
