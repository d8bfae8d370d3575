"""Additive counts for one conversation. Every score is a ratio of their sums."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, fields
from itertools import compress, islice, pairwise

from dialact.core.conversation import Conversation, Segment
from dialact.core.tagsets import UNCHECKED
from dialact.text.coding import decode_as_paper, encode

# Tags that are not acts. Acts are trimmed on reading, so that none can be spelled like these.
INSIDE, TURN = " I", " TURN"
# Confidence is counted in ten bins of equal width, and in whole parts of certainty.
BINS, CERTAIN = tuple("0123456789"), 10_000


@dataclass
class Counts:
    """`totals` are for the error rates, `*_tags` for F1 over words, `*_acts` for whole segments."""

    totals: Counter[str] = field(default_factory=Counter)
    reference_tags: Counter[str] = field(default_factory=Counter)
    predicted_tags: Counter[str] = field(default_factory=Counter)
    right_tags: Counter[str] = field(default_factory=Counter)
    reference_acts: Counter[str] = field(default_factory=Counter)
    predicted_acts: Counter[str] = field(default_factory=Counter)
    right_acts: Counter[str] = field(default_factory=Counter)
    given_acts: Counter[str] = field(default_factory=Counter)  # predicted, before any decoder
    excess: Counter[str] = field(default_factory=Counter)  # of confidence over rightness, by bin

    @classmethod
    def sum(cls, parts: Iterable["Counts"]) -> "Counts":
        total = cls()
        for part in parts:
            for name in (f.name for f in fields(cls)):
                getattr(total, name).update(getattr(part, name))
        return total


def count(
    reference: Conversation,
    prediction: Conversation,
    *,
    paper_decoder: bool = False,
    count_turns: bool = False,
) -> Counts:
    """Compare two labellings of the same words. A predicted segment counts where it ends."""
    counts = Counts()
    scored = [segment.act != UNCHECKED for segment in reference for _ in segment.words]

    def scored_spans(segments: Iterable[Segment]) -> dict[tuple[int, int], str]:
        return {span: act for span, act in spans(segments).items() if scored[span[1] - 1]}

    coded = encode(prediction)
    true_tags, tags = (list(compress(side, scored)) for side in (encode(reference), coded))
    counts.reference_tags.update(tag or INSIDE for tag in true_tags)
    counts.predicted_tags.update(tag or INSIDE for tag in tags)
    counts.right_tags.update(a or INSIDE for a, b in zip(true_tags, tags, strict=True) if a == b)
    if count_turns:
        turns = sum(a.speaker != b.speaker and b.act != UNCHECKED for a, b in pairwise(reference))
        for counter in (counts.reference_tags, counts.predicted_tags, counts.right_tags):
            counter[TURN] += turns

    wanted, given = scored_spans(reference), scored_spans(prediction)
    found = scored_spans(decode_as_paper(prediction.words, coded)) if paper_decoder else given
    counts.reference_acts.update(wanted.values())
    counts.predicted_acts.update(act for act in found.values() if act != INSIDE)
    counts.given_acts.update(given.values())
    _count_confidence(counts, reference, prediction)
    totals = counts.totals
    totals.update(words=len(tags), segments=len(wanted), predicted_segments=len(found))
    totals["cut_otherwise"] = int(wanted.keys() != given.keys())
    totals["same_act"] = len(wanted.items() & given.items())
    for (start, stop), act in wanted.items():
        if (start, stop) not in found:
            totals["dser"] += 1
            totals["segwer"] += stop - start
        if found.get((start, stop)) == act:
            counts.right_acts[act] += 1
        else:
            totals["der"] += 1
            totals["jointwer"] += stop - start
    return counts


def _count_confidence(counts: Counts, reference: Conversation, prediction: Conversation) -> None:
    acts = (segment.act for segment in reference for _ in segment.words)
    for segment in prediction:
        own = list(islice(acts, len(segment.words)))
        if own[-1] == UNCHECKED:
            continue
        if segment.confidence is not None and 0 <= segment.confidence <= 1:
            right = is_right(segment.act, own)
            bin = BINS[min(int(segment.confidence * len(BINS)), len(BINS) - 1)]
            counts.excess[bin] += round((segment.confidence - right) * CERTAIN)
        else:
            counts.totals["without_confidence"] += 1


def is_right(act: str | None, wanted: Sequence[str | None]) -> bool:
    """An act is right for some words if the other side gives it to most of the scored ones."""
    return 2 * wanted.count(act) > len(wanted) - wanted.count(UNCHECKED)


def spans(segments: Iterable[Segment]) -> dict[tuple[int, int], str]:
    found = {}
    start = 0
    for segment in segments:
        found[start, start + len(segment.words)] = segment.act or INSIDE
        start += len(segment.words)
    return found
