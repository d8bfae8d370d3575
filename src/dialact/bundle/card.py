"""The model card, written from the manifest."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple
from typing import Any

from dialact.bundle.credits import UNSTATED, non_commercial
from dialact.bundle.manifest import Joint, Manifest
from dialact.core.markdown import escaped, table
from dialact.text.language import names_of

Table = tuple[Sequence[str], list[list[str]]]

_PURPOSE = {
    True: "It cuts a conversation into functional segments and labels each with a dialogue act",
    False: "It labels each segment with a dialogue act, from that segment's words. Without\n"
    "`--keep-segments`, a bundled model finds the segments, and its terms apply too",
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
_ROLES = {"teacher": "the teacher's encoder", "vectors": "word vectors"}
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


def terms(manifest: Manifest) -> str:
    """The terms of all the sources, in a few words."""
    if non_commercial(manifest.sources):
        return "non-commercial use only"
    if any(source.licence == UNSTATED for source in manifest.sources):
        return "not cleared for commercial use, since some sources state no terms"
    return "free for any use, with credit"


def card(manifest: Manifest) -> str:
    sections = _terms, _training, _benchmarks, _scores, _limits
    return f"""\
# A dialact model

{_PURPOSE[isinstance(manifest.task, Joint)]}:
`dialact tag INPUT --model FOLDER --tagset NAME`. The first tag set below is the default.

{"".join(section(manifest) for section in sections).rstrip()}
"""


def _terms(manifest: Manifest) -> str:
    summary = "For " * non_commercial(manifest.sources) + terms(manifest)
    rows = (
        (
            s.line,
            _ROLES.get(s.role, s.role),
            s.licence,
            UNSTATED if s.licence == UNSTATED else allowed,
        )
        for s in manifest.sources
        for allowed in ["yes" if s.commercial_use else "no"]
    )
    return f"""\
## Data and terms

**{summary.capitalize()}.** The weights inherit the terms of all these sources,
whichever tag set is used.

{table(("Source", "Used as", "Licence", "Commercial use"), rows)}

"""


def _training(manifest: Manifest) -> str:
    training = manifest.training
    settings, data = training["settings"], training["data"]
    base = settings.get("base") or training.get("origin") or settings.get("vectors", "random")
    origin = "" if base == "random" else f", on {escaped(base)}"
    taught = sum(head.get("taught_words", 0) for head in data)
    teacher = f"It also learned from a teacher's labels for {taught:,} more words.\n" * bool(taught)
    if share := settings.get("teacher_weight"):
        teacher += (
            f"Where its teacher has the tag set, {share:.0%} of each label was the teacher's.\n"
        )
    rows = (
        (head["tagset"], f"{head['conversations']:,}", f"{head['segments']:,}") for head in data
    )
    return f"""\
## Training

The architecture is {escaped(settings.get("architecture", "transformer"))}{origin}, trained with \
seed {settings["seed"]}.
{teacher}Epoch {training["best_epoch"]} of {settings["epochs"]} \
{"" if settings.get("select") == "last" else "validated best, and "}was kept. \
The weights are {training["weights"]} ONNX.
`manifest.json` lists every setting.

{table(("Tag set", "Labelled conversations", "Segments"), rows)}

"""


def _benchmarks(manifest: Manifest) -> str:
    parts = ["## Benchmarks"] * bool(manifest.benchmarks)
    for title, text, rows in map(astuple, manifest.benchmarks):
        parts += (
            f"### {escaped(title)}" * bool(title),
            text,
            table(rows[0], rows[1:]) if rows else "",
        )
    return "".join(f"{part}\n\n" for part in parts if part)


def _scores(manifest: Manifest) -> str:
    if not manifest.scores:
        return ""
    adapted = manifest.training["settings"].get("architecture") == "adapted"
    tags = (
        f"### {escaped(name)}\n\n{table(*tag_table(manifest, name))}\n\n" for name in manifest.heads
    )
    return f"""\
## Scores

`dialact train` measured these on the exported model. Accuracy, in percent, and Cohen's kappa are
for given segments. The baseline always gives the commonest training tag, and has a kappa of 0.
ECE is the expected calibration error of `confidence`. Where there are several conversations,
brackets hold 95% bootstrap intervals over them.\
{_FOUND * any("der" in row for row in manifest.scores)}\
{_BORROWED * any(adapted and "der" not in row for row in manifest.scores)}
{_TESTED[all(row["split"] == "test" for row in manifest.scores)]}

{table(*score_table(manifest, intervals=True))}

{"".join(tags)}"""


def _limits(manifest: Manifest) -> str:
    fitted = manifest.training.get("temperatures")
    known = f"It knows {names_of(manifest.languages)}, and refuses other languages by default.\n"
    return f"""\
## Limits

{known * bool(manifest.languages)}\
Expect more errors on other languages, genres and transcription styles than those of the data above.
Rare acts are often missed. `confidence` is the model's probability for the act, given the segment;
it is {"calibrated on validation data" if fitted else "not calibrated"}.
"""
