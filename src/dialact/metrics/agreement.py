"""How far two coders agree on acts and on boundaries, with bootstrap intervals."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError
from dialact.core.tagsets import TAGSETS, UNCHECKED
from dialact.metrics.counts import spans
from dialact.metrics.evaluation import check_words
from dialact.metrics.scores import Array, draws, kappa

FIGURES = {
    "kappa": "Cohen's kappa",
    "alpha": "Krippendorff's alpha",
    "observed": "Share with the same act",
    "word_kappa": "Kappa over words",
    "boundary_kappa": "Kappa on boundaries",
    "boundary_f1": "F1 on boundaries",
}

# How often the first coder said one thing and the second another, of a segment, word or gap.
Tally = Counter[tuple[str, str, str]]

_ENOUGH_CONVERSATIONS = 10  # to resample them whole
_MOST_BLOCKS = 500
_MOST_CONFUSIONS = 10
_CUT, _UNCUT = "cut", "uncut"


def agreement(
    pairs: Sequence[tuple[Conversation, Conversation]], resamples: int = 1000, seed: int = 0
) -> dict[str, Any]:
    """The object that `dialact agreement --json` prints. An undefined figure is None."""
    for first, second in pairs:
        if len(stated := {*TAGSETS} & {first.stated_tagset, second.stated_tagset}) > 1:
            raise DialactError(f"their acts are from two tag sets, {' and '.join(sorted(stated))}")
    alike: dict[frozenset[object], Tally] = {}  # few differ, so each kind is held once
    each = ([alike.setdefault(frozenset(t.items()), t) for t in _stretches(*p)] for p in pairs)
    found = list(filter(None, each))
    if not any(kind == "word" for tallies in found for tally in tallies for kind, *_ in tally):
        raise DialactError(
            "no word has an act from both coders. Have both check the same segments."
        )
    whole = len(found) >= _ENOUGH_CONVERSATIONS
    units = list(map(_summed, found)) if whole else [t for tallies in found for t in tallies]
    edges = np.linspace(0, len(units), min(len(units), _MOST_BLOCKS) + 1).round().astype(int)
    blocks = [_summed(units[start:stop]) for start, stop in pairwise(edges)]
    total = _summed(blocks)
    keys = sorted(total)
    counts = np.array([[block[key] for key in keys] for block in blocks], np.float64)
    drawn = draws(len(blocks), resamples if len(blocks) > 1 else 0, seed)
    sums = np.vstack([np.ones(len(blocks)), drawn]) @ counts  # the data itself comes first

    def table(kind: str) -> "_Table":
        own = [at for at, key in enumerate(keys) if key[0] == kind]
        return _Table([keys[at][1:] for at in own], sums[:, own])

    acts, words, gaps = map(table, ("segment", "word", "gap"))
    with np.errstate(divide="ignore", invalid="ignore"):
        both = 2 * gaps.of((_CUT, _CUT))
        figures = {
            "kappa": acts.kappa(),
            "alpha": acts.alpha(),
            "observed": acts.observed(),
            "word_kappa": words.kappa(),
            "boundary_kappa": gaps.kappa(),
            "boundary_f1": both / (both + gaps.of((_CUT, _UNCUT), (_UNCUT, _CUT))),
        }
        confusions = _confusions(acts)
    return {
        **{name: None if np.isnan(v[0]) else float(v[0]) for name, v in figures.items()},
        "intervals": {name: ends for name, v in figures.items() if (ends := _interval(v))},
        "confusions": confusions,
        "conversations": len(found),
        "segments": int(acts.size[0]),
        "words": int(words.size[0]),
        "words_cut_differently": total["differently", "", ""],
        "resampled": "conversations" if whole else "segments",
    }


def _stretches(first: Conversation, second: Conversation) -> Iterator[Tally]:
    """A tally for each stretch between boundaries that both have, if both judged some of it."""
    first, second = replace(first), replace(second)  # copies, whose lists of words do not pile up
    check_words(first, second, ("the first", "the second"), "Both must code the same text.")
    acts = [[s.act or UNCHECKED for s in c for _ in s.words] for c in (first, second)]
    cuts = [{stop for _, stop in spans(c)} for c in (first, second)]
    for start, stop in pairwise([0, *sorted(cuts[0] & cuts[1])]):
        tally = Tally()
        pairs = zip(acts[0][start:stop], acts[1][start:stop], strict=True)
        tally.update(("word", a, b) for a, b in pairs if UNCHECKED not in (a, b))
        if coded := tally.total():
            if any(at in own for own in cuts for at in range(start + 1, stop)):
                tally["differently", "", ""] = coded
            else:
                tally["segment", acts[0][start], acts[1][start]] = 1
        for at in range(start + 1, min(stop + 1, len(acts[0]))):
            # A change of speaker is no one's decision. Checking a segment decides both its ends.
            inside = all(c.words[at - 1].speaker == c.words[at].speaker for c in (first, second))
            if inside and all(own[at - 1] != UNCHECKED or own[at] != UNCHECKED for own in acts):
                one, other = (_CUT if at in own else _UNCUT for own in cuts)
                tally["gap", one, other] += 1
        if tally:
            yield tally


def _summed(tallies: Sequence[Tally]) -> Tally:
    total = Tally()
    for tally in tallies:
        total.update(tally)
    return total


class _Table:
    """The filled cells of a table of one coder's choices by the other's, once for each resample."""

    def __init__(self, cells: Sequence[tuple[str, str]], counts: Array) -> None:
        self.cells, self.counts, self.size = cells, counts, counts.sum(axis=1)
        labels = sorted({label for cell in cells for label in cell})
        self.first, self.second = (
            counts
            @ np.reshape(
                [cell[side] == label for cell in cells for label in labels],
                (len(cells), len(labels)),
            )
            for side in (0, 1)
        )

    def of(self, *cells: tuple[str, str]) -> Array:
        wanted = set(cells)
        return self.counts @ np.array([cell in wanted for cell in self.cells], np.float64)

    def observed(self) -> Array:
        same = self.of(*((a, b) for a, b in self.cells if a == b))
        return np.asarray(same / self.size)

    def kappa(self) -> Array:
        return kappa(self.observed(), self.first, self.second)

    def alpha(self) -> Array:
        """For nominal values."""
        values, uses = 2 * self.size, self.first + self.second
        differing = (values**2 - (uses**2).sum(axis=1)) / (values * (values - 1))
        return np.asarray(1 - (1 - self.observed()) / differing)


def _confusions(acts: _Table) -> list[dict[str, Any]]:
    """The commonest pairs of acts, whichever coder chose which."""
    pairs: Counter[tuple[str, str]] = Counter()
    for (a, b), count in zip(acts.cells, acts.counts[0], strict=True):
        if a != b:
            pairs[min(a, b), max(a, b)] += int(count)
    return [
        {"acts": [a, b], "count": count, "share": float(shares[0]), "interval": _interval(shares)}
        for (a, b), count in pairs.most_common(_MOST_CONFUSIONS)
        for shares in [acts.of((a, b), (b, a)) / acts.size]
    ]


def _interval(values: Array) -> list[float] | None:
    """From the resamples in which the figure is defined."""
    defined = values[1:][~np.isnan(values[1:])]
    return np.percentile(defined, [2.5, 97.5]).tolist() if len(defined) else None
