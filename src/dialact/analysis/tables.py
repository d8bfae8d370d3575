"""Tidy tables by conversation and speaker: counts of acts, measures and transitions."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from dialact.analysis.analysed import Analysed
from dialact.analysis.columns import Columns
from dialact.analysis.countable import countable
from dialact.analysis.measures import Labels, Tally, ratio, tallies, tally_of
from dialact.analysis.transitions import Pairs, residuals, transitions
from dialact.core.errors import DialactError

Cells = tuple[object, ...]
# A speaker's rows. They are made once every conversation's acts are known, so keep no words.
Rows = Callable[[Labels], Iterator[Cells]]

_KEYS = ("file", "conversation", "speaker")
_PLACES = 4


class Table(NamedTuple):
    header: Sequence[str]
    rows: Iterable[Sequence[object]]

    def records(self) -> list[dict[str, object]]:
        return [dict(zip(self.header, row, strict=True)) for row in self.rows]


def speaker_table(items: Iterable[Analysed], kind: str, columns: Columns) -> Table:
    """After its own columns come those kept columns and metadata that no speaker varies in."""
    if kind not in KINDS:
        raise DialactError(f"unknown table {kind!r}. Choose from {', '.join(KINDS)}.")
    header, of_speakers = KINDS[kind]
    labels = Labels()
    speakers: list[tuple[Cells, Rows, dict[str, str | None]]] = []
    for item in countable(items, linked=kind == "measures"):
        labels.add(item)
        known = columns.of_speakers(item)
        for who, rows in of_speakers(item, columns.chosen(item)):
            speakers.append(((item.file, item.conversation.id, who), rows, known[who]))
    columns.finish()
    varying = {name for *_, own in speakers for name, value in own.items() if value is None}
    kept = list(dict.fromkeys(name for *_, own in speakers for name in own if name not in varying))
    names = [*_KEYS, *header]
    return Table(
        [*names, *(f"input_{name}" if name in names else name for name in kept)],
        (
            (*key, *map(_rounded, cells), *map(own.get, kept))
            for key, rows, own in speakers
            for cells in rows(labels)
        ),
    )


def _rounded(value: object) -> object:
    return round(value, _PLACES) if isinstance(value, float) else value


def _counts(item: Analysed, chosen: list[bool]) -> Iterator[tuple[str, Rows]]:
    """A row for every act that anyone used, so that means count zeros."""
    minutes = item.minutes

    def rows(tally: Tally) -> Rows:
        acts, words = tally.acts.total(), tally.words.total()
        return lambda labels: (
            (
                *(act, name, tally.acts[act], tally.words[act], acts, words, minutes),
                *(ratio(tally.acts[act], whole) for whole in (acts, words / 100, minutes)),
                group,
            )
            for act, (name, group) in labels.acts.items()
        )

    own = [act for act in item.acts if chosen[act.index]]
    for who in dict.fromkeys(act.speaker for act in own):
        yield who, rows(tally_of(act for act in own if act.speaker == who))


def _measures(item: Analysed, chosen: list[bool]) -> Iterator[tuple[str, Rows]]:
    def rows(values: dict[str, float | None]) -> Rows:
        return lambda labels: iter(
            [tuple(v if labels.tell(k) else None for k, v in values.items())]
        )

    keys = [s.speaker if so else None for s, so in zip(item.conversation, chosen, strict=True)]
    return ((who, rows(tally.measures())) for who, tally in tallies(item, keys).items())


def _transitions(item: Analysed, chosen: list[bool]) -> Iterator[tuple[str, Rows]]:
    def rows(by: str, pairs: Pairs) -> Rows:
        return lambda labels: ((by, *cell) for cell in residuals(pairs))

    return ((who, rows(by, pairs)) for (who, by), pairs in transitions(item, chosen).items())


_COUNTS = "act act_name count words speaker_acts speaker_words minutes share per_100_words"
KINDS = {
    "counts": ((*_COUNTS.split(), "per_minute", "act_group"), _counts),
    "measures": (tuple(Tally().measures()), _measures),
    "transitions": (("next_by", "act", "next_act", "count", "expected", "residual"), _transitions),
}
