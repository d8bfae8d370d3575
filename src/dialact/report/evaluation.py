"""An evaluation as terminal tables."""

from collections.abc import Mapping
from typing import Any, TextIO

from dialact.core.tagsets import get_tagset
from dialact.metrics.scores import FRACTIONS, METRICS
from dialact.report.terminal import write_table


def write_evaluation(result: Mapping[str, Any], tagset: str | None, stream: TextIO) -> None:
    spans = {name: f"{low:.2f} to {high:.2f}" for name, (low, high) in result["intervals"].items()}
    write_table(
        ("Metric", "     %", "95% interval" if spans else ""),
        (
            (label, f"{result[name]:6.2f}", spans.get(name, ""))
            for name, label in METRICS.items()
            if name in result
        ),
        stream,
    )
    for name, label in FRACTIONS.items():
        if name in result:
            span = " ({:.3f} to {:.3f})".format(*result["intervals"][name]) if spans else ""
            stream.write(f"{label}: {result[name]:.3f}{span}\n")
    ratio = result["predicted_segments"] / result["reference_segments"]
    stream.write(
        f"\nSegments: {result['predicted_segments']:,} predicted for "
        f"{result['reference_segments']:,} in the reference ({ratio:.3f} times)\n"
        f"Conversations: {result['conversations']:,}; words: {result['words']:,}\n\n"
    )
    names = get_tagset(tagset).names if tagset else {}
    write_table(
        ("Act", "Reference", "Predicted", "Precision", "   Recall", "       F1", ""),
        (
            (
                act,
                *(f"{row[key]:9}" for key in ("reference", "predicted")),
                *(f"{row[key]:9.1f}" for key in ("precision", "recall", "f1")),
                names.get(act, ""),
            )
            for act, row in result["per_act"].items()
        ),
        stream,
    )
    stream.write(f"\nSignature: {result['signature']}\n")
