"""Signs that a file has a structure that its reader did not understand."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from dialact.core.words import count_words
from dialact.formats.checks.order import backwards
from dialact.formats.rows import UNKNOWN, Row
from dialact.formats.text.dates import MONTH, undirected
from dialact.formats.text.names import is_label, is_sound, is_when, looks_like_name
from dialact.text.language import ENGLISH

_FEWEST_TO_JUDGE = 8
_ROWS, _LINES, _CHARACTERS = 400, 1000, 20_000  # that are judged

_CLOCK = r"(?<![\d:])\d{1,3}:\d\d(?!\d)"
_DATE = (
    r"(?<![\d+])(?:\d{4}(?:[./-] ?\d\d?){2}|\d\d?[./-]\d\d?[./-](?:\d{4}|\d\d)"
    rf"|\d{{4}}[\u5e74\ub144]|\b{MONTH} \d\d?,? \d{{4}}|\d\d?\.? {MONTH},? \d{{4}})(?!\d)"
)
_OPENING = r"[\s\[(<{#*=-]{0,8}"
_STAMPED = re.compile(rf"{_OPENING}(?:[^\W\d_]{{2,9}}\.?,? (?={_DATE}))?(?:{_CLOCK}|{_DATE})")
# A time that a few words may lead up to, but that is part of no sentence.
_INNER_STAMP = re.compile(
    rf"(.{{0,45}}?)(?:{_CLOCK}[\d:]*+|(?:\d\d;){{3}}\d\d|=\d++\.\d++s?+)(?: ?[AP]M)?+"
    r"(?![.,?!]| ?[a-z])"
)
# What nobody says: a date with a time, a time in brackets or on its own, or a span of seconds.
_PLAINLY_STAMPED = re.compile(
    rf".{{0,40}}?(?:{_DATE}\W{{1,4}}(?:\w{{1,4}} ){{0,2}}{_CLOCK}"
    rf"|[\[(<{{#]{_CLOCK}[\d:.,]*[\])>}}#]"
    rf"|[\u2022\u00b7|] \d+ ?[a-z]+ ago$| (?:sent|wrote|said)\b.{{0,30}} at {_CLOCK} ?[AP]M:?$)"
    rf"|{_OPENING}(?:{_CLOCK}[\d:.,]*(?:\s?[AaPp][Mm])?(?:\W*$|\t| ?-+>)"
    r"|\d+\.\d+s?(?:\s*-+>?\s*|,? |\t)\d+\.\d+)"
)
_A_TIME = re.compile(rf"{_OPENING}(?:{_CLOCK}|{_DATE})|.*[,\[(] ?{_DATE}[, ]+\d")
_PART_OF_A_TIME = re.compile(r"[AP]M, .*|.*, (?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Today|Yesterday)")
_IN_A_SENTENCE = re.compile(rf"(?:[A-Z]?[a-z]+,? )?{_DATE}(?:[.?!]$|,? (?!(?:at|um) \d)[a-zI]+ )")
_A_COUNT = re.compile(r"(?<!\S)(?:\d{6,}|\d+[.hm]\d+s?)(?!\S)")  # of seconds, if it never recurs
_FIELDS = ("text", "message", "content", "utterance", "body")

_NAME = r"[A-Z][\w'.-]{0,20}(?: [A-Z\d][\w'.-]{0,20}){0,2}"
_MARKER = re.compile(
    rf"(?:^|(?<=[.?!] ))[\d\s:.,/\[\]()-]{{0,30}}+"
    rf"(?:({_NAME})(?::|\t| [-\u2013\u2014|>] )|[\[(<]({_NAME})[\])>])",
    re.MULTILINE,
)
_LEADER = r"[^\W\d_][\w'-]{0,20}+(?:\.? (?:[^\W\d_][\w'-]{0,20}+|\d{1,3}\b)){0,2}?"
_SET_APART = re.compile(
    rf"(?:\d{{1,10}}[;,|\t])?[\s\[(<*\"@#>-]{{0,4}}({_LEADER})[*\"]{{0,2}}"
    r"(?: ?[:>|=;\t)\]\u2013\u2014\uff1a](?!//)| -+ |  |[,.]? ?(?=\"?[A-Z](?:[a-z]|\W))|$)"
)
_TALK = ENGLISH | {
    *("ok", "mm", "mhm", "hmm", "mm-hmm", "uh-huh", "yep", "nope", "sure", "good", "great", "now"),
    *("then", "look", "sorry", "hi", "hey", "bye", "ah", "alright", "all", "thank", "please"),
    *("exactly", "really", "because", "maybe", "actually", "where", "first", "second", "next"),
}


def misreadings(rows: Sequence[Row], is_text: bool, is_chat: bool) -> Iterator[str]:
    """Each names what went wrong and how to mend the file. Anything may be typed in a chat."""
    yield from _of_speakers(rows, is_text, is_chat)
    yield from backwards(rows)
    rows = rows[:_ROWS]
    said = [row.text[:_CHARACTERS].split("\n") for row in rows]
    lines = [undirected(line[:200].strip()) for own in said for line in own if line.strip()]
    speakers = {row.speaker for row in rows} - {"", UNKNOWN}
    if len(speakers) < 2 and not (is_chat and speakers and is_text):
        yield from _of_one_speaker(rows, lines[:_LINES])
    if is_text or not is_chat:
        yield from _of_stamps(lines[:_LINES], len(rows), len(speakers) > 1, is_chat)
    if is_text and not is_chat and len(speakers) > 1:
        names = _leaders([line for own in said for line in own[1:]][:_LINES], marked=True)
        if 5 * names.total() >= len(rows):
            yield _unread_names(names)


def all_numbers(rows: Sequence[Row]) -> bool:
    return len(rows) > 2 and all(re.fullmatch(r"[-+]?\d[\d.,:]*", row.text) for row in rows)


def _of_speakers(rows: Sequence[Row], is_text: bool, is_chat: bool) -> Iterator[str]:
    uses = Counter(row.speaker for row in rows)
    times = [name for name in uses if _A_TIME.match(name[:200]) or _PART_OF_A_TIME.fullmatch(name)]
    times = times or [name for name in uses if is_when(name) and len(uses) > 1]
    if is_text and not is_chat:
        stamp = _A_COUNT if len(uses) == len(rows) > 2 else None
        named = (name for name in uses if " " in name and name[0] != "+")  # no phone number
        times = times or [n for n in named if re.search(_DATE, n) or (stamp and stamp.search(n))]
    if 5 * sum(uses[name] for name in times) >= len(rows) + 2 * (len(uses) > len(times)):
        yield (
            f"{times[0]!r:.50} was read as a speaker, but has a date or a time. Give each turn "
            "its speaker's name."
        )
    elif field := next((name for name in uses if name.lower() in _FIELDS and uses[name] > 1), ""):
        yield f"{field!r} was read as a speaker, but names a field. Give each turn its speaker."
    elif len(uses) == len(rows) >= _FEWEST_TO_JUDGE and not (is_chat or rows[0].conversation):
        yield (
            f"no speaker speaks twice, so {rows[1].speaker!r:.50} may be no speaker at all. Give "
            "each turn its speaker's name, and nothing else there."
        )


def _of_one_speaker(rows: Sequence[Row], lines: list[str]) -> Iterator[str]:
    text = "\n".join(row.text[:_CHARACTERS] for row in rows)[:_CHARACTERS]
    marked = (plain or bracketed for plain, bracketed in _MARKER.findall(text))
    names = Counter(filter(_may_be_a_name, marked))
    if len(names) > 1:
        (_, most), (_, second) = names.most_common(2)
        usual = most > 1 or names.total() >= len(lines)
        if usual and count_words(text) < (150 if second > 1 else 30) * names.total():
            yield _unread_names(names)
    names = _leaders(lines, marked=bool(rows[0].speaker))
    if names and len(lines) > 2 and 3 * names.total() >= len(lines):
        leaders = Counter(filter(None, (_leader(line, marked=False) for line in lines)))
        if len(leaders) > 1 and 2 * names.total() > leaders.total():
            yield _unread_names(leaders)


def _leaders(lines: list[str], marked: bool) -> Counter[str]:
    """The names that start several lines."""
    uses = Counter(filter(None, (_leader(line, marked) for line in lines)))
    # A name on its own heads words, where a word that is said again and again heads none.
    stacked = {a for a, b in pairwise([*lines, ""]) if a in uses and (not b or b in uses)}
    return Counter({name: n for name, n in uses.items() if n > 1 and name not in stacked})


def _leader(line: str, marked: bool) -> str | None:
    """With `marked`, a sign or a gap must follow the name, and not just a capital letter."""
    if not (match := _SET_APART.match(line)) or not _may_be_a_name(name := match[1]):
        return None
    if line[match.end(1) : match.end()] in ("", " ", ",", ", ", ".", ". "):
        return name if not marked and len(name) > 1 and looks_like_name(name) else None
    return name


def _may_be_a_name(text: str) -> bool:
    words = text.lower().rstrip(".").split()
    talk = len(text) > 1 and (words[-1] in _TALK or (words[0] in _TALK and words[0] != "the"))
    return not (talk or is_label(text) or is_sound(text))


def _unread_names(names: Counter[str]) -> str:
    shown = " and ".join(repr(name) for name, _ in names.most_common(2))
    return (
        f"{shown} in its text would be read as words, but seem{'s' * (len(names) == 1)} to say "
        'who speaks. Start each turn on a new line with "Name: ".'
    )


def _of_stamps(lines: list[str], turns: int, several: bool, is_chat: bool) -> Iterator[str]:
    plain = [line for line in lines if _PLAINLY_STAMPED.match(line)]
    likely = [line for line in lines if not is_chat and _is_stamped(line, several)]
    for found, fewest in ((plain, 2 + is_chat), (likely, 2 + several)):
        # Under one speaker a row may be a line or the whole text, so rows tell nothing.
        common = 2 * len(found) >= turns if several else 6 * len(found) >= len(lines)
        if common and len(found) >= fewest:
            yield (
                f"the dates or times in lines such as {found[0]!r:.60} would be read as words. "
                'Start each turn on a new line with "Name: " or "[00:01:05] Name: ".'
            )


def _is_stamped(line: str, several: bool) -> bool:
    """Where the turns were found, `10:30 suits me` is more likely said than stamped."""
    if _IN_A_SENTENCE.match(line) and not re.search(_CLOCK, line):
        return False
    if _STAMPED.match(line) and not (several and re.match(rf"{_CLOCK}(?:[.,?!]| ?[a-z])", line)):
        return True
    inner = _INNER_STAMP.match(line)
    return inner is not None and _TALK.isdisjoint(re.findall(r"[\w']+", inner[1].lower()))
