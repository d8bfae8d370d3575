"""Żelasko et al.'s analyses of one or two systems' predictions, as tables and plots."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path

from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError
from dialact.core.files import atomic_text
from dialact.metrics.analysis import (
    MARKS,
    Outcome,
    error_rates,
    inner_marks,
    on_reference_words,
    outcomes,
)
from dialact.metrics.counts import INSIDE, count
from dialact.metrics.evaluation import check_tags, check_words, paired
from dialact.metrics.scores import METRICS, paired_bootstrap, scores
from dialact.report import plots
from dialact.report.document import Document, Heading, Picture, Table, table

_LEAST_SEGMENTS, _TOP, _PLOTTED_ACTS = 10, 10, 20
_RESAMPLES, _ALPHA = 10_000, 0.05
_MISCUT, _NO_ACT = "(cut otherwise)", "(none)"


def write_analysis(
    references: Sequence[Conversation],
    systems: Mapping[str, Sequence[Conversation]],
    paper: bool,
    folder: Path,
) -> Document:
    """Write `analysis.md`, `aligned.md` and the plots. A first system is the baseline."""
    found = {name: _matched(references, own, name) for name, own in systems.items()}
    results = {
        name: [o for pair in zip(references, own, strict=True) for o in outcomes(*pair, paper)]
        for name, own in found.items()
    }
    page = Document([Heading("Analysis", 1)])
    page.add(
        f"{sum(map(len, references)):,} reference segments in {len(references):,} conversations, "
        f"under {'the paper' if paper else 'dialact'}'s decoder. Rates are in percent."
    )
    _scores(references, found, paper, page)
    if len(results) == 2:
        _gains(results, folder, page)
    page.add(Heading("Over- and under-segmentation"), *_boundaries(results))
    page.add(Heading("Marks inside segments"), _inside({"Reference": references, **found}))
    for number, (name, own) in enumerate(results.items(), 1):
        page.add(Heading(name))
        _system(name, own, folder, f"confusion-{number}.png", page)
    with atomic_text(folder / "analysis.md") as stream:
        stream.write(page.markdown())
    with atomic_text(folder / "aligned.md") as stream:
        stream.write(_aligned(references, found).markdown())
    return page


def _matched(
    references: Sequence[Conversation], predictions: Sequence[Conversation], name: str
) -> list[Conversation]:
    matched = {}
    try:
        for reference, prediction in paired(list(references), list(predictions)):
            matched[reference.id] = on_reference_words(reference, prediction)
            check_words(reference, matched[reference.id])
    except DialactError as error:
        raise DialactError(f"{name} does not match the reference: {error}") from None
    check_tags(references, predictions)
    return [matched[reference.id] for reference in references]


def _scores(
    references: Sequence[Conversation],
    found: Mapping[str, list[Conversation]],
    paper: bool,
    page: Document,
) -> None:
    counts = [
        [count(*pair, paper_decoder=paper) for pair in zip(references, own, strict=True)]
        for own in found.values()
    ]
    totals = [scores(own) for own in counts]
    keys = [key for key in METRICS if all(key in total for total in totals)]
    header, rows = ["Metric", *found], [[METRICS[k], *(t[k] for t in totals)] for k in keys]
    if len(counts) < 2 or len(references) < 2:
        page.add(table(header, rows))
        if len(counts) == 2:
            page.add("The difference is not tested: that needs several conversations.")
        return
    tests = paired_bootstrap(counts[0], counts[1], _RESAMPLES, seed=0)
    for row, key in zip(rows, keys, strict=True):
        low, high, p = tests[key]
        row += [totals[1][key] - totals[0][key], f"{low:.2f} to {high:.2f}", f"{p:.4f}"]
    first, second = found
    lower = second if totals[1]["der"] < totals[0]["der"] else first
    page.add(
        table([*header, "Difference", "95% interval", "p"], rows),
        f"The paired bootstrap draws whole conversations, {_RESAMPLES:,} times. "
        + (
            f"The difference in DER holds: {lower} is better."
            if tests["der"][2] < _ALPHA
            else "The difference in DER does not hold."
        ),
    )


def _gains(results: Mapping[str, list[Outcome]], folder: Path, page: Document) -> None:
    first, second = results
    before, after = (error_rates(own) for own in results.values())
    for column, metric in ((1, "DSER"), (2, "DER")):
        rows = [
            (act, rates[0], rates[column], after[act][column], after[act][column] - rates[column])
            for act, rates in before.items()
            if rates[0] >= _LEAST_SEGMENTS and after[act][column] < rates[column]
        ]
        if rows := sorted(rows, key=lambda row: row[-1])[:_TOP]:
            title, file = f"The acts whose {metric} falls most", f"gains-{metric.lower()}.png"
            series = {first: {r[0]: [r[2]] for r in rows}, second: {r[0]: [r[3]] for r in rows}}
            plots.means(folder / file, title, ("Act", metric, ""), series, None)
            page.add(
                Heading(title),
                f"Of the acts with at least {_LEAST_SEGMENTS} segments.",
                table(("Act", "Count", first, second, "Change"), rows, places=1),
                Picture(file, title),
            )


def _boundaries(results: Mapping[str, list[Outcome]]) -> tuple[str, Table]:
    kinds = {"Right": (0, 0), "Split": (1, 0), "Merged": (0, 1), "Both": (1, 1)}
    rows = (
        [
            name,
            *(100 * sum((o.split, o.merged) == k for o in own) / len(own) for k in kinds.values()),
        ]
        for name, own in results.items()
    )
    text = "Of the reference's segments: a split one is cut inside, and a merged one lacks an end."
    return text, table(("System", *kinds), rows)


def _inside(segmentations: Mapping[str, Sequence[Conversation]]) -> Table:
    counted = ((name, inner_marks(own), sum(map(len, own))) for name, own in segmentations.items())
    rows = ([name, *(marks[mark] for mark in MARKS), size] for name, marks, size in counted)
    return table(("Segmentation", *MARKS.values(), "Segments"), rows)


def _system(name: str, results: list[Outcome], folder: Path, file: str, page: Document) -> None:
    rates = error_rates(results)
    never = [f"{act} ({size})" for act, (size, _, der) in rates.items() if der == 100]
    page.add(f"Acts never recognised, with their counts: {', '.join(never) or 'none'}.")

    total = Counter((o.act, o.mark) for o in results)
    wrong = Counter((o.act, o.mark) for o in results if o.found != o.act)

    def by_mark(act: str) -> Iterator[str]:
        for key in ((act, mark) for mark in (*MARKS, "")):
            yield f"{total[key]:,} ({100 * wrong[key] / total[key]:.1f})" if total[key] else "0"

    page.add(
        "Each act's errors, and its segments by their final mark, with their DER in brackets:",
        table(
            ("Act", "Count", "DSER", "DER", *MARKS.values(), "No mark"),
            ([act, *own, *by_mark(act)] for act, own in rates.items()),
            places=1,
        ),
    )
    names = {None: _MISCUT, INSIDE: _NO_ACT}
    pairs = Counter((o.act, names.get(o.found) or str(o.found)) for o in results)
    acts = list(rates)[:_PLOTTED_ACTS]
    shares = [[100 * pairs[a, b] / rates[a][0] for b in (*acts, _MISCUT)] for a in acts]
    title = f"{name}: percent of each act's segments"
    plots.matrix(folder / file, title, acts, [*acts, _MISCUT], shares)
    confused = [(*pair, n) for pair, n in pairs.most_common() if pair[1] not in (pair[0], _MISCUT)]
    page.add(
        Picture(file, title), table(("Reference", "Mistaken for", "Segments"), confused[:_TOP])
    )


def _aligned(
    references: Sequence[Conversation], found: Mapping[str, list[Conversation]]
) -> Document:
    def turns(conversation: Conversation) -> Iterator[str]:
        for _, turn in groupby(conversation, lambda segment: segment.speaker):
            yield " ".join(f"{segment.text} ⟨{segment.act}⟩" for segment in turn)

    page = Document([Heading("Turn by turn", 1), "A prediction that equals the reference is =."])
    for reference, *predictions in zip(references, *found.values(), strict=True):
        speakers = (speaker for speaker, _ in groupby(segment.speaker for segment in reference))
        rows = (
            [speaker, wanted, *("=" if turn == wanted else turn for turn in others)]
            for speaker, wanted, *others in zip(
                speakers, turns(reference), *map(turns, predictions), strict=False
            )
        )
        page.add(Heading(reference.id), table(("Speaker", "Reference", *found), rows))
    return page
