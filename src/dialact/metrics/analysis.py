"""Where a system goes wrong: by act, by punctuation, and by the kind of boundary error."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, groupby
from typing import NamedTuple

from dialact.core.conversation import Conversation, Segment
from dialact.core.words import split_text
from dialact.metrics.counts import spans
from dialact.text.coding import decode_as_paper, encode
from dialact.text.conditions import FORMS

MARKS = {".": "Full stop", "!": "Excl. mark", "?": "Q. mark", ",": "Comma", "-": "Dash"}

_CLOSERS = "\"')]»\u201d\u2019"


class Outcome(NamedTuple):
    """What became of one reference segment."""

    act: str
    found: str | None  # the predicted act, if the boundaries are right
    split: bool  # the prediction cuts inside it
    merged: bool  # the prediction runs over one of its ends
    mark: str  # that ends it, or ""


def outcomes(reference: Conversation, prediction: Conversation, paper: bool) -> Iterator[Outcome]:
    """With `paper`, interrupted pieces take their acts from Żelasko et al.'s decoder."""
    decoded = decode_as_paper(prediction.words, encode(prediction)) if paper else prediction
    found = spans(decoded)
    cuts = {0, *(stop for _, stop in found)}
    for (start, stop), act in spans(reference).items():
        yield Outcome(
            act,
            found.get((start, stop)),
            not cuts.isdisjoint(range(start + 1, stop)),
            not {start, stop} <= cuts,
            final_mark(reference.words[stop - 1].text),
        )


def final_mark(word: str) -> str:
    last = word.rstrip(_CLOSERS)[-1:]
    return last if last in MARKS else ""


def inner_marks(conversations: Iterable[Conversation]) -> Counter[str]:
    """The marks that stand inside segments, not at their ends or before a closing lone dash."""
    texts = (segment.text.rstrip(" -") for c in conversations for segment in c)
    return Counter(final_mark(word) for text in texts for word in split_text(text)[:-1])


def error_rates(results: Sequence[Outcome]) -> dict[str, tuple[int, float, float]]:
    """Each act's count, DSER and DER, commonest first."""
    total = Counter(result.act for result in results)
    miscut = Counter(result.act for result in results if result.found is None)
    wrong = Counter(result.act for result in results if result.found != result.act)
    return {a: (n, 100 * miscut[a] / n, 100 * wrong[a] / n) for a, n in total.most_common()}


def on_reference_words(reference: Conversation, prediction: Conversation) -> Conversation:
    """A prediction for another form of the reference's text, moved onto the reference's words.

    A word that the form drops joins the segment before it or, opening a turn, the one after it.
    Any other prediction comes back as it is.
    """
    words, texts = reference.words, [word.text for word in prediction.words]
    numbers = iter(range(len(words)))  # the forms keep a word's time, so that can carry its place
    numbered = Conversation(
        reference.id,
        tuple(Segment(tuple(replace(w, start=next(numbers)) for w in s.words)) for s in reference),
    )
    forms = (form(numbered).words for form in FORMS.values())
    kept = next((kept for kept in forms if [word.text for word in kept] == texts), ())
    if not kept or texts == [word.text for word in words]:
        return prediction
    firsts = [0, *accumulate(len(segment.words) for segment in prediction)]
    owners = {kept[first].start: s for first, s in zip(firsts, prediction, strict=False)}
    segments = []
    for _, turn in groupby(range(len(words)), lambda place: words[place].speaker):
        places = list(turn)
        starts = [place for place in places if place in owners] or places[:1]
        edges = [places[0], *starts[1:], places[-1] + 1]
        for number, start in enumerate(starts):
            own = words[edges[number] : edges[number + 1]]
            segments.append(replace(owners.get(start, Segment((), "(none)")), words=own))
    return replace(prediction, segments=tuple(segments))
