"""The model card, written from the manifest."""

import re
from collections.abc import Iterable, Sequence

from dialact.bundle.manifest import Manifest

_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&]")


def card(manifest: Manifest) -> str:
    training = manifest.training
    settings = training["settings"]
    data = _table(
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
    scores = _table(
        ("Tag set", "Split", "Text", "DSER", "DER", "Predicted / reference segments"),
        (
            (
                *(row[key] for key in ("tagset", "split", "text")),
                *(f"{row[key]:.2f}" for key in ("dser", "der")),
                f"{row['segment_ratio']:.3f}",
            )
            for row in manifest.scores
        ),
    )
    restricted = any("-NC" in source["terms"] for source in training["data"])
    return f"""\
# A dialact model

It cuts a conversation into functional segments and labels each with a dialogue act:
`dialact tag INPUT --model FOLDER --tagset NAME`. The first tag set below is the default.

## Data and terms

{"**For non-commercial use only.** " * restricted}The weights inherit the terms of all the \
training data, whichever tag set is used,
and those of the base model.

{data}

## Training

The base is {_text(settings["base"])}, fine-tuned with seed {settings["seed"]} on windows of \
{manifest.window} tokens.
Epoch {training["best_epoch"]} of {settings["epochs"]} had the lowest validation DER and was kept. \
The weights are {training["weights"]} ONNX.
`manifest.json` lists every setting.

## Scores

Error rates in percent, measured by `dialact train` on the exported model, which found the segments
itself. They use dialact's decoder, so on data with interrupted segments DER is not comparable with
Żelasko et al.'s. `lower` is the same text in lower case, without punctuation.
Test data played no part in training or in choosing the epoch.

{scores}

## Limits

Expect more errors on other languages, genres and transcription styles than those of the data above.
Rare acts are often missed. `confidence` is the model's probability for the act, given the segment;
it is not calibrated.
"""


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = (header, ["---"] * len(header), *([_text(cell) for cell in row] for row in rows))
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _text(value: object) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(str(value).split()))
