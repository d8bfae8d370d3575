"""Time-aligned tiers, as in ELAN and Praat: which hold speech, and the tiers that acts go in."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, compress, groupby, islice
from operator import itemgetter
from typing import NamedTuple

from dialact.core.conversation import Conversation, Segment
from dialact.core.errors import DialactError
from dialact.core.words import Word, count_words, join_texts, split_text, squeezed
from dialact.formats import limits
from dialact.formats.labels import Placed, checked, parse, place, spell
from dialact.formats.rows import Part, Row
from dialact.formats.source import Options, Source
from dialact.formats.timing import by_time

ACTS, ACT_NAMES = " act", " act name"  # after the name of the tier that they label
# A tier needs times, and has mark-up. Where the transcript had neither, a further tier says so.
_NOTES = " act note"
_NO_START, _NO_END, _LITERAL = "start unknown", "end unknown", "text without mark-up"

# What a word in a tier's name says about its content. The rest of the name is the speaker's.
_UTTERANCES, _UNSTATED, _WORDS, _NO_SPEECH = range(4)
_KINDS = {
    **dict.fromkeys(
        ["utterance", "utt", "phrase", "sentence", "turn", "text", "txt", "tx", "speech", "ortho",
         "orthography", "ort", "transcript", "transcription"], _UTTERANCES),
    **dict.fromkeys(["word", "token", "wd"], _WORDS),
    **dict.fromkeys(
        ["phone", "phoneme", "phonetic", "ipa", "syllable", "syll", "tone", "pitch", "morph",
         "morpheme", "mb", "gloss", "gls", "pos", "ps", "translation", "ft", "language", "lang",
         "comment", "note", "marker", "ref", "segnum", "gesture", "gaze", "event", "noise",
         "kan", "topic", "code", "act"], _NO_SPEECH),
}  # fmt: skip
_NAME_WORD = re.compile(r"[^\W\d_]+")
_PAUSE = re.compile(r"sil|sp|spn|<sil>|<p:?>|\{(?:pause|sp|sil)\}|#|_")
_TAG = re.compile(r"<(/?)(\w{1,40})>")
_EMPTY_TAG = re.compile(r" ?<\w{1,40} ?/>(?!\w)|<\w{1,40} ?/>")
_SECONDS_A_WORD = 0.35
_MOST_SHARED = 0.6  # of their time, between two tiers of one speaker's speech
_SHORTEST = 0.001


class Interval(NamedTuple):
    start: float
    end: float
    text: str


class Guess(Interval):
    """An interval whose times the file does not give."""

    __slots__ = ()


class Tier(NamedTuple):
    name: str
    intervals: list[Interval]
    speaker: str | None = None  # where the format states one
    parent: str | None = None


def tier_rows(tiers: Sequence[Tier], source: Source) -> list[Row]:
    """The speech on the chosen tiers, merged by time. A row's `ref` is its tier's index."""
    tiers = [
        t._replace(
            intervals=sorted((i for i in t.intervals if i.text.strip()), key=itemgetter(0, 1))
        )
        for t in tiers
    ]
    limits.WORDS.check_words(join_texts(i.text for tier in tiers for i in tier.intervals))
    by_name = {tier.name: tier for tier in tiers}
    chosen = _named(tiers, source.options.tiers) if source.options.tiers else _choose(tiers, source)
    rows: list[Row] = []
    notes: dict[tuple[int, float | None, float | None], str] = {}
    for number in chosen:
        tier = tiers[number]
        speaker = _speaker(tier)
        noted = by_name.get(tier.name + _NOTES)
        notes |= {(number, *i[:2]): i.text for i in noted.intervals} if noted else {}
        own = [
            Row(0, "", speaker, text, start=i.start, end=max(i[:2]), ref=number, estimates=guesses)
            for i in tier.intervals
            if (text := i.text if _LITERAL in notes.get((number, *i[:2]), "") else _spoken(i.text))
            for guesses in ["b" * count_words(text) if type(i) is Guess else ""]
        ]
        for other in tiers:
            if other is not tier and _kind(other) == _WORDS and _speaker(other) == speaker:
                own = list(_with_word_times(own, other))
        if labels := by_name.get(tier.name + ACTS):
            own = list(_with_acts(own, labels))
        rows += own
        limits.ROWS.check(len(rows))
    return [
        row._replace(start=None if _NO_START in note else row.start, end=end) if note else row
        for row in by_time(rows)
        for note in [notes.get((row.ref, row.start, row.end), "")]
        for end in [None if _NO_END in note else row.end]
    ]


def act_tiers(placed: Sequence[Placed], tiers: Sequence[Tier]) -> list[Tier]:
    """The tiers to add to a file: for each that was read, its acts and their names."""
    segments: dict[int, list[Segment]] = {}
    for row, parts, owners, *_ in _where_written(placed, tiers):
        for part, segment in zip(parts, owners, strict=True):
            if not part.continued or row.ref not in segments:
                segments.setdefault(row.ref, []).append(segment)
    added = []
    names = {tier.name for tier in tiers}
    for number, own in sorted(segments.items()):
        name = tiers[number].name
        if name + ACTS in names and name + ACT_NAMES not in names:
            raise DialactError(f"your tier {name + ACTS!r} would be replaced. Rename it first.")
        added += _labelling(name, own, list(_spans(own)))
    return added


def _where_written(placed: Sequence[Placed], tiers: Sequence[Tier]) -> Sequence[Placed]:
    """Where times are noted as unknown, acts still need to lie over their words on the tier."""
    if all(row.start is not None and row.end is not None for row, *_ in placed):
        return placed
    names = {tiers[item.row.ref].name for item in placed}
    plain = [tier._replace(intervals=_literal_only(tier)) for tier in tiers]
    rows = tier_rows(plain, Source(None, Options(tiers=sorted(names))))
    words = (word for row in rows for word in row.words())
    owners = (segment for item in placed for segment in item.segments)
    segments = {id(segment): segment for segment in owners}.values()
    moved = (replace(s, words=tuple(islice(words, len(s.words)))) for s in segments)
    return list(place(rows, Conversation("", tuple(moved))))


def _literal_only(tier: Tier) -> list[Interval]:
    if not tier.name.endswith(_NOTES):
        return tier.intervals
    return [own._replace(text=_LITERAL * (_LITERAL in own.text)) for own in tier.intervals]


def all_tiers(conversations: Iterable[Conversation]) -> list[Tier]:
    """A conversation as tiers: each speaker's segments, acts and act names."""
    conversation, *others = conversations
    if others:
        raise DialactError(
            f"ELAN and TextGrid files hold one conversation, and there are {1 + len(others)}. "
            "Tag them one at a time, or write JSONL or a table."
        )
    speakers: dict[str, list[tuple[Segment, tuple[float, float]]]] = {}
    for segment, span in zip(conversation, _spans(conversation.segments), strict=True):
        speakers.setdefault(segment.speaker, []).append((segment, span))
    tiers = []
    for speaker, timed in speakers.items():
        texts = [Interval(*span, segment.text) for segment, span in timed]
        tiers.append(Tier(speaker or "speech", texts, speaker))
        tiers += _labelling(name := tiers[-1].name, *zip(*timed, strict=True))
        if notes := [Interval(*span, note) for s, span in timed if (note := _note(s))]:
            tiers.append(Tier(name + _NOTES, notes, speaker))
    return tiers


def _note(segment: Segment) -> str:
    due = segment.start is None, segment.end is None, _spoken(segment.text) != segment.text
    return ", ".join(compress((_NO_START, _NO_END, _LITERAL), due))


def _labelling(
    name: str, segments: Sequence[Segment], spans: Sequence[tuple[float, float]]
) -> list[Tier]:
    timed = list(zip(segments, spans, strict=True))
    speaker = segments[0].speaker
    acts = [
        Interval(*span, spell(Part(0, s.act, s.resumed, checked=checked(s)))) for s, span in timed
    ]
    names = [Interval(*span, s.act_name or "") for s, span in timed]
    return [Tier(name + ACTS, acts, speaker), Tier(name + ACT_NAMES, names, speaker, name + ACTS)]


def _spans(segments: Sequence[Segment]) -> Iterator[tuple[float, float]]:
    """Each segment's times, made up where it has none, and never overlapping its speaker's last."""
    limits: list[float] = []
    limit = float("inf")
    for segment in reversed(segments):
        limits.append(limit)
        limit = limit if segment.start is None else segment.start
    free: dict[str, float] = {}
    end = 0.0
    for at, segment in enumerate(segments):
        limit = limits[-1 - at]
        start = max(end if segment.start is None else segment.start, free.get(segment.speaker, 0))
        guess = round(len(segment.words) * _SECONDS_A_WORD, 3)
        end = min(start + guess, (start + limit) / 2) if segment.end is None else segment.end
        end = free[segment.speaker] = max(end, round(start + _SHORTEST, 6))
        yield start, end


def _kind(tier: Tier) -> int:
    words = (word.lower() for word in _NAME_WORD.findall(tier.name))
    kinds = [kind for word in words if (kind := _kind_of_word(word)) is not None]
    return max(kinds, default=_UNSTATED)


def _kind_of_word(word: str) -> int | None:
    return _KINDS.get(word, _KINDS.get(word.removesuffix("s")))


def _speaker(tier: Tier) -> str:
    if tier.speaker is not None:
        return squeezed(tier.speaker)
    if _kind(tier) == _UNSTATED:
        return squeezed(tier.name)
    name = _NAME_WORD.sub(lambda m: m[0] * (_kind_of_word(m[0].lower()) is None), tier.name)
    return squeezed(name.strip(' \t-_@()[]:."'))


def _named(tiers: Sequence[Tier], names: Sequence[str]) -> list[int]:
    known = [tier.name for tier in tiers]
    if missing := [name for name in names if name not in known]:
        raise DialactError(f"it has no tier {missing[0]!r}. Choose from {known!r:.400}.")
    return [number for number, name in enumerate(known) if name in names]


def _choose(tiers: Sequence[Tier], source: Source) -> list[int]:
    """For each speaker, the tier most likely to hold their words. The user is told of the rest."""
    names = {tier.name for tier in tiers}
    labelled = [i for i, tier in enumerate(tiers) if tier.name + ACTS in names and tier.intervals]
    usable = {t.name for t in tiers if t.intervals and _kind(t) != _NO_SPEECH}
    parents = {tier.name: tier.parent for tier in tiers}

    def below_speech(name: str) -> bool:
        parent = parents.get(name)
        return parent is not None and (parent in usable or below_speech(parent))

    candidates = sorted(
        (i not in labelled, _kind(tier), i)
        for i, tier in enumerate(tiers)
        if i in labelled or (tier.name in usable and not below_speech(tier.name))
    )
    best: dict[str, int] = {}
    for *_, number in candidates:
        best.setdefault(_speaker(tiers[number]), number)
    # Tiers of one name are several people's, though nothing tells them apart.
    taken = {tiers[number].name for number in best.values()}
    for unlabelled, kind, number in candidates:
        tier, main = tiers[number], tiers[best[_speaker(tiers[number])]]
        alike = kind == _kind(main) or _WORDS not in (kind, _kind(main))
        if not unlabelled or (not labelled and alike and not _repeats(tier, main)):
            taken.add(tier.name)
    chosen = [number for number, tier in enumerate(tiers) if tier.name in taken]
    ours = {name + ending for name in taken for ending in ("", ACTS, ACT_NAMES, _NOTES)}
    skipped = [tier.name for tier in tiers if tier.intervals and tier.name not in ours]
    if skipped and not chosen:
        raise DialactError(f"none of its tiers {skipped!r:.400} seems to be speech. Give --tier.")
    for name in skipped:
        source.set_aside(0, "tier", name)
    if skipped:
        source.doubts.append(
            f"read the tiers {sorted(taken)!r:.200} and not {skipped!r:.300}. Choose with --tier."
        )
    return chosen


def _repeats(tier: Tier, main: Tier) -> bool:
    """Whether it runs beside the main tier, as a translation does, rather than says more."""
    starts = [interval.start for interval in main.intervals]
    before = [0, *accumulate(end - start for start, end, _ in main.intervals)]

    def spoken_until(time: float) -> float:
        at = bisect_right(starts, time)
        return before[at] - max(0, main.intervals[at - 1].end - time) if at else 0

    shared = sum(spoken_until(end) - spoken_until(start) for start, end, _ in tier.intervals)
    return shared >= _MOST_SHARED * sum(end - start for start, end, _ in tier.intervals)


def _spoken(text: str) -> str:
    """The words, without pause symbols, paired tags or `<TAG/>`. A lone `<laughs>` stays."""
    if "<" in text:
        closed = {match[2] for match in _TAG.finditer(text) if match[1]}
        text, count = _EMPTY_TAG.subn("", squeezed(text))
        text = _TAG.sub(lambda match: "" if match[2] in closed else match[0], text)
        text = text.lstrip(",.?! ") if count else text  # punctuation that closed only the tag
    return "" if _PAUSE.fullmatch(text := text.strip()) else text


def _with_word_times(rows: list[Row], tier: Tier) -> Iterator[Row]:
    words = [interval for interval in tier.intervals if _spoken(interval.text)]
    middles = [(start + end) / 2 for start, end, _ in words]
    for row in rows:
        inside = words[bisect_right(middles, row.start or 0) : bisect_right(middles, row.end or 0)]
        if len(inside) == len(texts := split_text(row.text)):
            timed = (
                Word(text, row.speaker, *own[:2], type(own) is Guess, type(own) is Guess)
                for text, own in zip(texts, inside, strict=True)
            )
            row = row._replace(timed=tuple(timed), estimates="")
        yield row


def _with_acts(rows: list[Row], labels: Tier) -> Iterator[Row]:
    """Each word takes the act that spans its middle, so boundaries can be dragged in the editor."""
    starts = [interval.start for interval in labels.intervals]
    seen = set()

    def label_at(start: float | None, end: float | None) -> int | None:
        middle = ((start or 0) + (end or 0)) / 2
        at = bisect_right(starts, middle) - 1
        return at if at >= 0 and middle <= labels.intervals[at].end else None

    for row in rows:
        parts = []
        for at, words in groupby(label_at(word.start, word.end) for word in row.words()):
            size = len(list(words))
            if at is None:
                parts.append(Part(size, None))
                continue
            part = parse(squeezed(labels.intervals[at].text), size)[0]
            parts.append(part._replace(size=size, continued=at in seen))
            seen.add(at)
        yield row._replace(parts=tuple(parts))
