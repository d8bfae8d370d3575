"""Files that hold one speaker each: which belong together, and their one conversation."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import NamedTuple

from dialact.core.errors import DialactError
from dialact.formats.rows import spelled_alike
from dialact.formats.source import Options
from dialact.formats.speakers import refuse_unheard
from dialact.formats.timing import by_time
from dialact.formats.transcript import Transcript, open_transcript
from dialact.formats.voices import is_one_side, refuse_sides

_JOINTS = "_-. "
_LAST_PART = re.compile(r"(.*[^-_. ])[-_. ]+([^-_. ]+)")
_FIRST_PART = re.compile(r"([^-_. ]+)[-_. ]+(.+)")
_DIGIT = re.compile(r"\d")
_MOST_VOICES_AT_ONCE = 2  # on average, in one conversation
_FEW, _MOST_SIDES = 4, 12  # files

Read = Callable[[str, Options], Transcript]


class Group(NamedTuple):
    """The files of one conversation, each with what its name says of its speaker."""

    conversation: str
    files: dict[str, str]


@dataclass(frozen=True)
class Pairing:
    """Files in one folder belong together if their names differ only in the speaker's part."""

    pattern: re.Pattern[str] | None = None  # finds the conversation's part of a name

    def groups(self, names: Sequence[str], here: str = "conversation") -> list[Group]:
        """`here` names the folder of the files whose names have none."""
        folders: dict[PurePath, list[str]] = {}
        for name in names:
            folders.setdefault(PurePath(name).parent, []).append(name)
        groups: dict[tuple[PurePath, str], Group] = {}
        for folder, own in folders.items():
            stems = [PurePath(name).stem for name in own]
            for name, (key, speaker) in zip(own, self._split(stems), strict=True):
                group = groups.setdefault((folder, key), Group(key or folder.name or here, {}))
                group.files[name] = speaker
        return list(groups.values())

    def _split(self, stems: list[str]) -> list[tuple[str, str]]:
        """Each name's conversation and speaker."""
        if self.pattern:
            return [_around(self.pattern.search(stem), stem) for stem in stems]
        lasts = [match for stem in stems if (match := _LAST_PART.fullmatch(stem))]
        if not lasts:  # call7/doctor and call7/patient
            return [(stem, stem) if _DIGIT.search(stem) else ("", stem) for stem in stems]
        firsts = {stem: match for stem in stems if (match := _FIRST_PART.fullmatch(stem))}
        leading = {match[1] for match in firsts.values()}
        numbered = all(_DIGIT.search(match[2]) for match in lasts)
        if numbered and len(leading) > 1 and not any(map(_DIGIT.search, leading)):  # doctor_07
            parts = {stem: (match[2], match[1]) for stem, match in firsts.items()}
        else:
            parts = {match[0]: (match[1], match[2]) for match in lasts}
        return [parts.get(stem, (stem, stem)) for stem in stems]


def _around(match: re.Match[str] | None, stem: str) -> tuple[str, str]:
    if not match or not match[match.lastindex or 0]:
        return stem, stem
    start, end = match.span(match.lastindex or 0)
    rest = (stem[:start].strip(_JOINTS), stem[end:].strip(_JOINTS))
    return stem[start:end], " ".join(filter(None, rest)) or stem


def open_transcripts(
    paths: Sequence[str],
    options: Options,
    merge: bool = False,
    pairing: Pairing | None = None,
    apart: bool = False,
) -> list[Transcript]:
    """Open several files, and keep their conversations' ids apart."""
    transcripts = list(each_transcript(paths, options, open_transcript, merge, pairing, apart))
    return _kept_apart(transcripts)


def each_transcript(
    paths: Sequence[str],
    options: Options,
    read: Read,
    merge: bool = False,
    pairing: Pairing | None = None,
    apart: bool = False,
) -> Iterator[Transcript]:
    """Read files as they are needed: as one conversation, in pairs, or each by itself."""
    transcripts: Iterable[Transcript]
    if pairing:
        transcripts = (read_group(own, options, read, apart) for own in pairing.groups(paths))
    elif merge:
        transcripts = [whole := _merged(paths, options, read)]
        _check_merged(whole, paths)
    else:
        transcripts = (read(path, options) for path in paths)
        transcripts = transcripts if apart else _without_sides(paths, transcripts)
    heard: set[str] = set()
    for transcript in transcripts:
        heard |= transcript.heard
        yield transcript
    refuse_unheard(options.speakers, heard)


def _without_sides(paths: Sequence[str], transcripts: Iterable[Transcript]) -> Iterator[Transcript]:
    groups = [list(paths)] if len(paths) <= _FEW else siblings(paths)
    group_of = {path: own for own in groups for path in own}
    waiting: dict[str, list[Transcript]] = {}
    for path, transcript in zip(paths, transcripts, strict=True):
        if own := group_of.get(path):
            sides = waiting.setdefault(own[0], [])
            sides += [transcript] * is_one_side(transcript)
            if path == own[-1]:
                refuse_sides(waiting.pop(own[0]))
        yield transcript


def siblings(names: Sequence[str]) -> list[list[str]]:
    """The files that, by their names, may be the sides of one conversation."""
    return [[*own.files] for own in Pairing().groups(names) if 1 < len(own.files) <= _MOST_SIDES]


def read_group(group: Group, options: Options, read: Read, apart: bool = False) -> Transcript:
    if len(group.files) > 1:
        whole = _merged([*group.files], options, read, [*group.files.values()])
        return replace(whole, default_id=group.conversation)
    if is_one_side(transcript := read(next(iter(group.files)), options)) and not apart:
        raise DialactError(
            f"{transcript.name} has one speaker, and no other file's name pairs with it. "
            "See --pair-by, or give --apart to take it as a conversation of its own."
        )
    return transcript


def _merged(
    paths: Sequence[str], options: Options, read: Read, names: Sequence[str] = ()
) -> Transcript:
    """One conversation from a file a speaker. A speaker without a name gets the file's."""
    alone = replace(options, speakers={}, voices=options.voices or 1)
    transcripts = [read(path, alone) for path in paths]
    uses = Counter(speaker for t in transcripts for speaker in {row.speaker for row in t.rows})
    stems = [transcript.default_id for transcript in transcripts]
    names = names or stems
    rows = []
    for number, transcript in enumerate(transcripts):
        if len(transcript.groups) > 1 or any(row.start is None for row in transcript.rows):
            raise DialactError(
                f"{transcript.name}: to be merged, it must hold one conversation, with times"
            )
        own = names[number] if len(set(names)) == len(names) else transcript.name
        single = len({row.speaker for row in transcript.rows}) == 1
        for row in transcript.rows:
            nameless = single and (not row.speaker or uses[row.speaker] > 1)
            speaker = own if nameless else row.speaker
            rows.append(row._replace(conversation="", speaker=speaker, file=number))
    languages = {transcript.language for transcript in transcripts}
    return Transcript(
        ", ".join(transcript.name for transcript in transcripts),
        "+".join(dict.fromkeys(stems)),
        spelled_alike(by_time(rows)),
        tuple(transcript.originals[0] for transcript in transcripts),
        warnings=tuple(warning for transcript in transcripts for warning in transcript.warnings),
        language=languages.pop() if len(languages) == 1 else None,
    ).with_speakers(options.speakers)


def _check_merged(transcript: Transcript, paths: Sequence[str]) -> None:
    pairs = [group for group in Pairing().groups(paths) if len(group.files) > 1]
    spans = [(r.start, r.end) for r in transcript.rows if r.start is not None and r.end is not None]
    length = max(end for _, end in spans) - min(start for start, _ in spans) if spans else 0
    remedy = "To merge each conversation's own files, give --pair in place of --merge."
    if len(pairs) > 1:
        raise DialactError(
            f"--merge would make one conversation of {len(paths)} files, but their names suggest "
            f"{len(pairs)}, such as {pairs[0].conversation!r}. {remedy}"
        )
    if sum(end - start for start, end in spans) > _MOST_VOICES_AT_ONCE * length + 1:
        raise DialactError(
            f"--merge would make one conversation of {len(paths)} files, in which several people "
            f"talk at once nearly all the time. {remedy}"
        )


def _kept_apart(transcripts: list[Transcript]) -> list[Transcript]:
    stems = Counter(transcript.default_id for transcript in transcripts)
    transcripts = [
        replace(t, default_id=_whole_name(t)) if stems[t.default_id] > 1 else t for t in transcripts
    ]
    owners: dict[str, str] = {}
    for transcript in transcripts:
        for name in transcript.groups:
            if name in owners:
                raise DialactError(
                    f"{owners[name]} and {transcript.name} both have a conversation {name!r}. "
                    "Give each file once, and tag files with the same ids separately."
                )
            owners[name] = transcript.name
    return transcripts


def _whole_name(transcript: Transcript) -> str:
    first, *others = transcript.originals
    return str(first.path.parent / transcript.default_id) if others else transcript.name
