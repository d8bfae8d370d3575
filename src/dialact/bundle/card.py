"""The model card, written from the manifest."""

from dialact.bundle.manifest import Joint, Manifest
from dialact.core.markdown import escaped, table

_PURPOSE = {
    True: "It cuts a conversation into functional segments and labels each with a dialogue act",
    False: "It labels each segment with a dialogue act, from that segment's words. Without\n"
    "`--keep-segments`, the bundled model finds the segments, and its terms apply too",
}
_METHOD = {
    True: """\
Error rates in percent, measured by `dialact train` on the exported model, which found the segments
itself. They use dialact's decoder, so on data with interrupted segments DER is not comparable with
Żelasko et al.'s. `lower` is the same text in lower case, without punctuation.""",
    False: "Percent of given segments, measured by `dialact train` on the exported model.",
}
_COLUMNS = {"dser": "DSER", "der": "DER", "accuracy": "Accuracy"}


def score_table(manifest: Manifest) -> tuple[list[str], list[list[str]]]:
    keys = [key for key in _COLUMNS if key in manifest.scores[0]]
    rows = [
        [row["tagset"], row["split"], row["text"], *(f"{row[key]:.2f}" for key in keys)]
        for row in manifest.scores
    ]
    return ["Tag set", "Split", "Text", *(_COLUMNS[key] for key in keys)], rows


def card(manifest: Manifest) -> str:
    training = manifest.training
    settings = training["settings"]
    data = table(
        ("Tag set", "Acts", "Conversations", "Segments", "Source", "Terms"),
        (
            (
                source["tagset"],
                len(manifest.heads[source["tagset"]].names),
                f"{source['conversations']:,}",
                f"{source['segments']:,}",
                source["credit"],
                source["terms"],
            )
            for source in training["data"]
        ),
    )
    joint = isinstance(manifest.task, Joint)
    source = settings.get("base") or settings.get("vectors", "random")
    origin = "" if source == "random" else f", on {escaped(source)}"
    restricted = any("-NC" in source["terms"] for source in training["data"])
    return f"""\
# A dialact model

{_PURPOSE[joint]}:
`dialact tag INPUT --model FOLDER --tagset NAME`. The first tag set below is the default.

## Data and terms

{"**For non-commercial use only.** " * restricted}The weights inherit the terms of all the \
training data, whichever tag set is used,
and those of the base model.

{data}

## Training

The architecture is {escaped(settings.get("architecture", "transformer"))}{origin}, trained with \
seed {settings["seed"]}.
Epoch {training["best_epoch"]} of {settings["epochs"]} validated best, and was kept. \
The weights are {training["weights"]} ONNX.
`manifest.json` lists every setting.

## Scores

{_METHOD[joint]}
Test data played no part in training or in choosing the epoch.

{table(*score_table(manifest))}

## Limits

Expect more errors on other languages, genres and transcription styles than those of the data above.
Rare acts are often missed. `confidence` is the model's probability for the act, given the segment;
it is not calibrated.
"""
