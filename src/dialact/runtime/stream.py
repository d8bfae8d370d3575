"""Live tagging: the newest words are tagged again after each turn, until their labels are final."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

from dialact.core.conversation import Conversation, Segment
from dialact.core.errors import DialactError
from dialact.core.extra import NO_EXTRA
from dialact.core.words import Word, words_in
from dialact.runtime.classify import Classifier
from dialact.runtime.models import Labeller
from dialact.runtime.predict import WordScores
from dialact.text.coding import Piece, cut
from dialact.text.language import language_of, refuse_foreign
from dialact.text.units import in_words, units

# A boundary is settled once this many words, or this many changes of speaker, follow it.
SETTLING_WORDS, SETTLING_TURNS = 16, 2
LONGEST_WAIT = 48  # words, for the rest of an interrupted act
LONGEST_SEGMENT = 200  # words; an act that is still going on is then ended
_OPENING_WORDS = 25  # a first turn with fewer may be just a greeting or some names
_TELLING_WORDS = 100  # after these the language is no longer in question
_CONTEXT = 24  # final words that the model reads again; more cost time and gain nothing


class Stream:
    """One conversation that is being tagged live, made by `Tagger.stream`. Use it in one thread.

    >>> stream = dialact.load("general").stream()
    >>> stream.add("A", "Where do you live?")  # nothing is final yet
    ()
    >>> [segment.act for segment in stream.provisional]
    ['wh_question']
    >>> [segment.text for segment in stream.close()]
    ['Where do you live?']
    """

    def __init__(
        self,
        labeller_for: Callable[[Conversation], Labeller],
        keep_segments: bool,
        rows_bind: bool,
        language: str | None = None,
    ) -> None:
        self._labeller_for = labeller_for
        self._keep_segments, self._rows_bind = keep_segments, rows_bind
        self._opening = Conversation("stream", (), language=language)  # which tells the language
        self._provisional: tuple[Segment, ...] = ()
        self._closed = False
        self._start(labeller_for(self._opening))

    def _start(self, labeller: Labeller) -> None:
        self._acts, self._classifier = labeller.acts, None
        if isinstance(labeller, Classifier):
            assert labeller.segmenter
            self._classifier, labeller = labeller, labeller.segmenter()
        self._predictor = labeller
        self._given: list[Word] = []  # those that are not final
        self._words: list[Word] = []  # as the model reads them, like those of the fields below
        self._must_end: list[bool] = []
        self._rows: list[Segment] = []  # the turns, from the first word that is not final
        self._final = 0  # how many of the words are only context
        # Each speaker's final piece that awaits its resumption, and the words made final since.
        self._interrupted: dict[str, tuple[Segment, int]] = {}

    @property
    def provisional(self) -> tuple[Segment, ...]:
        """The segments of all words that are not final. The next turn may recut or relabel them."""
        return self._provisional

    def add(
        self,
        speaker: str,
        text: str,
        start: float | None = None,
        end: float | None = None,
        *,
        extra: Mapping[str, Any] = NO_EXTRA,
    ) -> tuple[Segment, ...]:
        """Take a turn, or the next part of one, and return the segments that have become final.

        `extra` reaches the segments that hold these words.
        """
        turn = {"speaker": speaker, "text": text, "start": start, "end": end}
        try:
            words = Conversation.from_turns([turn]).words
        except DialactError:
            raise DialactError("speaker and text must be strings, and any times seconds") from None
        return self.add_words(words, extra=extra)

    def add_words(
        self, words: Sequence[Word], *, extra: Mapping[str, Any] = NO_EXTRA
    ) -> tuple[Segment, ...]:
        """As `add`, for words that have times of their own."""
        if self._closed:
            raise DialactError("this stream is closed. Start another with Tagger.stream.")
        if not (words := [word for entry in words for word in words_in(entry)]):
            return ()
        turns = [*self._follow_language(words), Segment(tuple(words), extra=extra)]
        return tuple(final for turn in turns for final in self._take(turn.words, turn.extra))

    def _take(self, words: Sequence[Word], extra: Mapping[str, Any]) -> tuple[Segment, ...]:
        self._given += words
        words = tuple(units(words, self._predictor.featuriser.first_unit))
        self._words += words
        self._rows.append(Segment(tuple(words), extra=extra))
        self._must_end += [False] * (len(words) - 1) + [self._rows_bind or self._keep_segments]
        pending = self._words[self._final :]
        scores = self._scores()
        ends = self._must_end[self._final :]
        if not self._keep_segments:
            ends = self._predictor.ends(pending, scores, _stops(ends))
        pieces = cut(pending, ends)
        segments = self._resumed(self._labelled(scores, pieces), pieces)
        if len(segments[-1].words) > LONGEST_SEGMENT:
            self._must_end[-1] = True
        ready = _ready(pending, ends, pieces)
        for segment, piece in zip(segments[:ready], pieces, strict=False):
            self._make_final(segment, ends[piece.stop - 1])
        found = tuple(in_words(segments, iter(self._given)))
        del self._given[: sum(len(segment.words) for segment in found[:ready])]
        self._provisional = found[ready:]
        return found[:ready]

    def close(self) -> tuple[Segment, ...]:
        """End the conversation, and return the provisional segments, which are now final."""
        rest, self._provisional, self._closed = self._provisional, (), True
        return rest

    def conversation(self, segments: Sequence[Segment], id: str = "conversation") -> Conversation:
        """Some of its segments with their tag set and model, as for `records`.

        >>> stream = dialact.load("general").stream()
        >>> stream.add("A", "Thank you.")
        ()
        >>> stream.conversation(stream.close()).tagset
        'general'
        """
        return self._acts.of(Conversation(id, tuple(segments), self._rows_bind))

    def _follow_language(self, words: Sequence[Word]) -> list[Segment]:
        """If another model takes over, the turns that are not final, for it to read again.

        A refused turn is not taken, and the stream stays as it was.
        """
        if len(self._opening.words) >= _TELLING_WORDS:
            return []
        opening = replace(self._opening, segments=(*self._opening, Segment(tuple(words))))
        labeller = self._labeller_for(opening)
        if opening.language or len(opening) > 1 or len(opening.words) > _OPENING_WORDS:
            refuse_foreign(opening, labeller.acts.languages, labeller.acts.model)
        self._opening = opening
        if labeller.acts is self._acts or not language_of(opening):
            return []
        pending = list(in_words(self._rows, iter(self._given)))
        self._start(labeller)
        return pending

    def _scores(self) -> WordScores:
        """Those of the pending words."""
        predictor, first = self._predictor, max(0, self._final - _CONTEXT)
        del self._words[:first], self._must_end[:first]
        self._final -= first
        given = _stops(self._must_end) if self._keep_segments else None
        return predictor.scores(predictor.featuriser(self._words, given))[self._final :]

    def _labelled(self, scores: WordScores, pieces: list[Piece]) -> Sequence[Segment]:
        rows = self.conversation(self._rows)
        found = self._predictor.labelled(rows, scores, pieces, self._keep_segments)
        return (self._classifier(found, keep_segments=True) if self._classifier else found).segments

    def _resumed(self, segments: Sequence[Segment], pieces: list[Piece]) -> list[Segment]:
        """Give the rest of an act the label with which its start was made final."""
        waiting, starts = dict(self._interrupted), {}
        for segment, piece in zip(segments, pieces, strict=True):
            start, since = waiting.pop(segment.speaker, (None, 0))
            if start and since + piece.start < self._predictor.longest_silence:
                starts[piece.chain] = start
        return [
            _going_on(starts[piece.chain], segment) if piece.chain in starts else segment
            for segment, piece in zip(segments, pieces, strict=True)
        ]

    def _make_final(self, segment: Segment, ended: bool) -> None:
        size = len(segment.words)
        self._final += size
        left = size
        while left:
            row = self._rows.pop(0)
            if rest := row.words[left:]:
                self._rows.insert(0, replace(row, words=rest))
            left -= len(row.words) - len(rest)
        self._interrupted = {
            speaker: (start, since + size)
            for speaker, (start, since) in self._interrupted.items()
            if speaker != segment.speaker and since < self._predictor.longest_silence
        }
        if not ended:
            self._interrupted[segment.speaker] = segment, 0


def _going_on(start: Segment, rest: Segment) -> Segment:
    label = {key: getattr(start, key) for key in ("act", "act_name", "act_group", "confidence")}
    return replace(rest, resumed=True, **label)


def _stops(ends: Sequence[bool]) -> list[int]:
    return [stop for stop, end in enumerate(ends, 1) if end]


def _ready(words: Sequence[Word], ends: Sequence[bool], pieces: list[Piece]) -> int:
    """How many of the first pieces have heard enough of what follows their whole act."""
    turns = [i for i, (a, b) in enumerate(pairwise(words), 1) if a.speaker != b.speaker]
    settled = max([len(words) - SETTLING_WORDS, *turns[: 1 - SETTLING_TURNS][-1:]])
    stops = {piece.chain: piece.stop for piece in pieces}
    for number, piece in enumerate(pieces):
        stop = stops[piece.chain]
        if not (ends[stop - 1] and stop <= settled) and len(words) - piece.stop < LONGEST_WAIT:
            return number
    return len(pieces)
