"""Scores a model with the `general` tag set by source and by act, beside the `swda` model.

dialact corpus prepare general -o data/general
python -m benchmarks.accuracy.general data/general --split val
"""

import argparse
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

import dialact
from benchmarks.shared.cards import add_card_flag, publish
from dialact import Conversation, Tagger
from dialact.bundle.bundled import find_model
from dialact.bundle.manifest import Benchmark
from dialact.core.tagsets import GROUPS, get_tagset
from dialact.corpora.general.prepare import PARTS
from dialact.metrics.counts import count, is_right
from dialact.metrics.scores import draws, intervals, scores
from dialact.text.altered import ALTERED
from dialact.text.conditions import lower, whole_turns

GROUP_OF = get_tagset("general").groups
RESAMPLES = 1000
SEVEN = ("ami", "casino", "irc", "persuasion", "primock57", "self-dialogue", "star")
SPEECH = ("aci", "cabnc")  # scored apart, so that "All" always means the same conversations


class Scored:
    """Conversations and their predictions. A figure is a value and the ends of its interval."""

    def __init__(self, pairs: Sequence[tuple[Conversation, Conversation]]) -> None:
        self.pairs = pairs
        counts = [count(*pair) for pair in pairs]
        ends = intervals(counts, RESAMPLES, seed=0)
        self.rates = {key: (value, *ends[key]) for key, value in scores(counts).items()}
        size = len(pairs)
        self._weights = np.vstack([np.ones(size), draws(size, RESAMPLES, seed=0)])
        self._labels = {
            key: [majorities(*pair, key) for pair in pairs] for key in ("act", "act_group")
        }

    def right(self, key: str = "act") -> tuple[float, ...]:
        return self._ratio(key, lambda wanted, found: (wanted == found, 1))

    def f1(self, label: str, key: str = "act") -> tuple[float, ...]:
        return self._ratio(key, lambda a, b: (2 * (a == b == label), (a == label) + (b == label)))

    def right_group_of(self, act: str) -> tuple[float, ...]:
        sums = [
            [sum(a == b for (a, b) in own), len(own)]
            for acts, groups in zip(*self._labels.values(), strict=True)
            for own in [[pair for (a, _), pair in zip(acts, groups, strict=True) if a == act]]
        ]
        return self._interval(sums)

    def _ratio(self, key: str, parts: Callable[[str, str | None], tuple]) -> tuple[float, ...]:
        return self._interval(
            [np.sum([parts(*p) for p in own], axis=0) for own in self._labels[key]]
        )

    def _interval(self, sums: list) -> tuple[float, ...]:
        part, whole = (self._weights @ np.array(sums, float)).T
        values = 100 * part / np.maximum(whole, 1)
        return values[0], *np.percentile(values[1:][whole[1:] > 0], [2.5, 97.5])


def majorities(reference: Conversation, prediction: Conversation, key: str) -> list[tuple]:
    """Each reference segment's label, and the one that most of its words got, if there is one."""
    given = (getattr(segment, key) for segment in prediction for _ in segment.words)
    pairs = []
    for segment in reference:
        own = list(islice(given, len(segment.words)))
        pairs.append((getattr(segment, key), next((a for a in own if is_right(a, own)), None)))
    return pairs


def shown(figure: Sequence[float], places: int = 1) -> str:
    return "{} ({} to {})".format(*(f"{value:.{places}f}" for value in figure))


def read_split(
    data: Path, split: str, names: Sequence[str] = SEVEN
) -> dict[str, list[Conversation]]:
    return {name: list(dialact.read_all(data / PARTS / name / f"{split}.jsonl")) for name in names}


def tagged(tagger: Tagger, references: Sequence[Conversation]) -> list[tuple]:
    return list(zip(references, tagger.pipe(map(whole_turns, references)), strict=True))


def by_source(
    taggers: Tagger | dict[str, Tagger], sources: dict, form: Callable = lambda c: c
) -> dict[str, Scored]:
    """All sources together, then each alone. There may be a tagger for each source."""
    if isinstance(taggers, Tagger):
        taggers = dict.fromkeys(sources, taggers)
    pairs = {name: tagged(taggers[name], list(map(form, own))) for name, own in sources.items()}
    pairs = {"All": [pair for own in pairs.values() for pair in own], **pairs}
    return {name: Scored(own) for name, own in pairs.items()}


def live(tagger: Tagger, reference: Conversation) -> tuple[Conversation, Conversation]:
    stream = tagger.stream()
    final = [s for turn in whole_turns(reference) for s in stream.add(turn.speaker, turn.text)]
    return reference, Conversation(reference.id, (*final, *stream.close()))


def main_table(plain: dict[str, Scored], lowered: dict[str, Scored]) -> list[list[str]]:
    header = ["Source", "Segments", "DSER", "DER", "DER, lower", "Right act", "F1, action", "ECE"]
    return [header] + [
        [
            name,
            f"{sum(len(reference) for reference, _ in own.pairs):,}",
            *map(shown, (own.rates["dser"], own.rates["der"], lowered[name].rates["der"])),
            shown(own.right()),
            shown(own.f1("action", "act_group")),
            shown(own.rates["ece"], 3),
        ]
        for name, own in plain.items()
    ]


def beside_swda(ours: dict[str, Scored], theirs: dict[str, Scored]) -> list[Benchmark]:
    def figures(own: Scored) -> list[str]:
        return [*map(shown, (own.right("act_group"), own.f1("action", "act_group")))]

    header = ["Source", "Right group", "F1, action", "swda: right group", "swda: F1, action"]
    sources = [[*header, "swda: DSER"]] + [
        [name, *figures(own), *figures(theirs[name]), shown(theirs[name].rates["dser"])]
        for name, own in ours.items()
    ]
    both = ours["All"], theirs["All"]
    groups = [["Group", "F1", "swda: F1"]]
    groups += ([group, *(shown(own.f1(group, "act_group")) for own in both)] for group in GROUPS)
    uses = Counter(segment.act for reference, _ in both[0].pairs for segment in reference)
    acts = [["Act", "Segments", "F1", "Right group", "swda: right group"]] + [
        [
            act,
            f"{uses[act]:,}",
            shown(both[0].f1(act)),
            *(shown(s.right_group_of(act)) for s in both),
        ]
        for act in GROUP_OF
    ]
    text = "The `swda` model's acts are mapped to the six groups, as `act_group` gives them."
    return [
        Benchmark("Beside the swda model", text, sources),
        Benchmark("By group", "", groups),
        Benchmark("By act", "", acts),
    ]


def other_input(tagger: Tagger, offline: Scored) -> Benchmark:
    references = [reference for reference, _ in offline.pairs]
    rows = {"As written": offline, "Live, final": Scored([live(tagger, c) for c in references])}
    for name, alter in ALTERED.items():
        rows[name] = Scored(tagged(tagger, list(map(partial(alter, seed=0), references))))
    given = tagger.pipe(references, keep_segments=True)
    rows["Given segments"] = Scored(list(zip(references, given, strict=True)))
    text = (
        "Live tagging adds the turns one by one. The named forms are `corpus prepare --text`'s "
        "imitations of what users bring; `captioned` imitates Whisper, without speakers. The model "
        "was trained on the same imitations, so expect more errors on the real thing."
    )
    table = [["Input", "DSER", "DER", "Right act", "ECE"]] + [
        [name, *map(shown, (s.rates["dser"], s.rates["der"], s.right())), shown(s.rates["ece"], 3)]
        for name, s in rows.items()
    ]
    return Benchmark("Other kinds of input", text, table)


def run(options: argparse.Namespace) -> None:
    tagger, sources = dialact.load(options.model), read_split(options.data, options.split)
    plain = by_source(tagger, sources)
    text = (
        f"These figures are from `benchmarks/accuracy/general.py`, "
        f"on the `{options.split}` split of the "
        "`general` corpus, in percent but for ECE. The references are model-labelled: no person "
        "has checked them. Each speaker's consecutive records are joined into one turn. The model "
        "finds the segments. `lower` is the same text in lower case, without punctuation. A "
        "reference segment has the right act, or group, where most of its words get it, and F1 "
        "counts segments in the same way. Brackets hold 95% bootstrap intervals over "
        "conversations; some sources have only a few, so theirs are rough."
    )
    found = [Benchmark("By source", text, main_table(plain, by_source(tagger, sources, lower)))]
    speech = read_split(options.data, options.split, SPEECH)
    both = by_source(tagger, speech), by_source(tagger, speech, lower)
    found.append(Benchmark("Clinic visits and everyday talk", "", main_table(*both)))
    if not options.main:
        found += beside_swda(plain, by_source(dialact.load("swda"), sources))
        found.append(other_input(tagger, plain["All"]))
    publish(found, find_model(options.model) if options.card else None)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("data", type=Path, help="the prepared corpus")
    add("--model", default="general", help="a name or a folder")
    add("--split", choices=("val", "test"), default="test", help="choose settings on val only")
    add("--main", action="store_true", help="only the tables by source")
    add_card_flag(parser)
    run(parser.parse_args())
