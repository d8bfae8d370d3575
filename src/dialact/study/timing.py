"""Inference time by window size, for a window and for a whole conversation."""

import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError
from dialact.core.files import atomic_text
from dialact.report import plots
from dialact.report.document import Document, Heading, Picture, table
from dialact.runtime.models import load_model
from dialact.runtime.predict import Predictor
from dialact.text.windows import Windows

_REPEATS, _SMALLEST = 3, 16


def write_timing(conversation: Conversation, models: Sequence[Path], folder: Path) -> Document:
    """Windows lie end to end, and double up to each model's own. One thread runs them."""
    predictors = {str(model): _predictor(model) for model in models}
    rows = []
    series: dict[str, dict[str, dict[str, list[float]]]] = {"window": {}, "conversation": {}}
    for name, predictor in predictors.items():
        tokens, longest = predictor.featuriser(conversation.words), predictor.windows.size
        sizes = [2**n for n in range(longest.bit_length()) if _SMALLEST <= 2**n < longest]
        for size in (*sizes, longest):
            windows = Windows(size, 0, end_to_end=True)
            timed = replace(predictor, windows=windows, batch=1)
            count = len(windows.spans(tokens, predictor.featuriser.vocabulary))
            seconds = []
            for _ in range(1 + _REPEATS):
                started = time.perf_counter()
                timed.scores(tokens)
                seconds.append(time.perf_counter() - started)
            del seconds[0]  # it warms up
            series["conversation"].setdefault(name, {})[str(size)] = seconds
            series["window"].setdefault(name, {})[str(size)] = [s / count for s in seconds]
            rows.append((name, size, count, min(seconds) / count, min(seconds)))
    page = Document([Heading("Inference time", 1)])
    page.add(
        f"{conversation.id} has {len(conversation.words):,} words. The table has the best of "
        f"{_REPEATS} runs on one thread, and the plots their mean.",
        table(("Model", "Window", "Windows", "Seconds a window", "Seconds in all"), rows, places=4),
    )
    positions = {str(row[1]): float(row[1]) for row in rows}
    for unit, own in series.items():
        title = f"Time for a {unit}"
        plots.means(
            folder / f"{unit}.png", title, ("Window in tokens", "Seconds", ""), own, positions
        )
        page.add(Picture(f"{unit}.png", title))
    with atomic_text(folder / "timing.md") as stream:
        stream.write(page.markdown())
    return page


def _predictor(model: Path) -> Predictor:
    predictor = next(iter(load_model(model).values()))
    if not isinstance(predictor, Predictor):
        raise DialactError(f"{model} labels single sentences, so it has no windows to time")
    return predictor
