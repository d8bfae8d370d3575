"""Where captions without voice tags name their speakers: in cues' names, brackets or prefixes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from dialact.core.words import squeezed
from dialact.formats.markup import unescape
from dialact.formats.rows import UNKNOWN
from dialact.formats.text.names import is_label, is_sound, looks_like_name
from dialact.formats.text.prefixes import Prefix, find_prefix
from dialact.text.language import ENGLISH

_WEBEX = re.compile(r'\d+ "(.*)"(?: \(.*\))?')
_ROLE = re.compile(
    r"(?:speaker|spk|participant|interviewe[re]|agent|customer|caller|host|guest)\b|spk|speaker_",
    re.IGNORECASE,
)
_BRACKETED = re.compile(r"\s*(?:\(((?:[^()]|\([^()]{0,40}\)){0,60})\)|\[([^\[\]]{1,60})\])(?!:)")
_NUMBERED = re.compile(r"speaker[ _]?(?:\w{1,3}|\?)", re.IGNORECASE)


class Stretch(NamedTuple):
    """Part of a line, with what opens it: a name, "" for a new but unnamed speaker, or nothing."""

    opener: str | None
    text: str


Cues = list[list[Stretch]]


def with_speakers(cues: Cues, identifiers: Sequence[str]) -> Cues:
    webex = [match[1] if (match := _WEBEX.fullmatch(name)) else "" for name in identifiers]
    if any(webex):
        return _with_openers(cues, webex)
    named = _from_brackets(cues) or _from_prefixes(cues)
    mostly_named = 2 * sum(bool(own and own[0].opener) for own in named) > len(cues)
    if not mostly_named and _are_people(identifiers):
        return _with_openers(cues, ["" if name.isdigit() else name for name in identifiers])
    return named


def _are_people(identifiers: Sequence[str]) -> bool:
    """An identifier is meant to be unique, so one that recurs is a name."""
    uses = Counter(name for name in identifiers if any(map(str.isalpha, name)))
    if 2 * uses.total() <= len(identifiers):
        return False
    recurring = 1 < len(uses) < uses.total() and not any("-" in n and n[-1].isdigit() for n in uses)
    return recurring or all(map(_ROLE.match, uses))


def _with_openers(cues: Cues, names: Sequence[str]) -> Cues:
    def opened(own: list[Stretch], name: str) -> list[Stretch]:
        if not own or not name:
            return own
        name = unescape(name)
        return [Stretch(name, own[0].text.lstrip().removeprefix(f"{name}:")), *own[1:]]

    return [opened(own, name) for own, name in zip(cues, names, strict=True)]


def _from_brackets(cues: Cues) -> Cues | None:
    """`(speaker 0)` is a name anywhere. `(Ann)` is one where most cues start so, as in Meet."""
    found = [[_bracketed(stretch) for stretch in own] for own in cues]
    heads = [own[0] for own in found if own and own[0] and (len(own) > 1 or own[0].text.strip())]
    people = [head for head in heads if looks_like_name(head.opener or "")]
    usual = len(heads) > 1 and 2 * len(heads) > len(cues) and 2 * len(people) >= len(heads)
    if not usual and not any(_NUMBERED.fullmatch(head.opener or "") for head in heads):
        return None

    def named(own: list[Stretch], names: list[Stretch | None]) -> Iterator[Stretch]:
        for stretch, name, following in zip(own, names, [*names[1:], None], strict=True):
            who = name.opener or "" if name else ""
            if name and _NUMBERED.fullmatch(who):
                yield name._replace(opener=UNKNOWN) if who.endswith("?") else name
            elif name and usual and (looks_like_name(who) or not name.text.strip()):
                yield name._replace(opener=who or UNKNOWN)
            elif not (following and stretch.text.strip() in ("-", "")):  # Meet's divider
                yield stretch

    return [list(named(own, names)) if own else own for own, names in zip(cues, found, strict=True)]


def _bracketed(stretch: Stretch) -> Stretch | None:
    if stretch.opener or not (match := _BRACKETED.match(stretch.text)):
        return None
    name = squeezed(unescape(match[1] or match[2] or ""))
    return None if is_sound(name) else Stretch(name, stretch.text[match.end() :])


def _from_prefixes(cues: Cues) -> Cues:
    """Take `Name:` off the stretches where it is a name, rather than words before a colon."""
    prefixes = [
        [find_prefix(s.text) if ":" in s.text or "\uff1a" in s.text else None for s in own]
        for own in cues
    ]
    opening = [own[0] for own in prefixes if own]
    uses = Counter(p.name for own in prefixes for p in own if p and p.spaced)
    has_names = bool(opening and opening[0]) or len(uses) > 1 or uses.total() > 1
    busiest = max((count for name, count in uses.items() if not is_label(name)), default=0)
    labels = {name for name, count in uses.items() if count <= busiest and is_label(name)}
    likely = {name for name in uses if looks_like_name(name)}

    # Where most cues open with a prefix, it is a name however it is spelled.
    mostly = 2 * sum(bool(p and uses[p.name] > 1) for p in opening) > len(opening)
    always = all(opening)

    def named(own: list[Stretch], found: list[Prefix | None]) -> Iterator[Stretch]:
        for place, (stretch, prefix) in enumerate(zip(own, found, strict=True)):
            if prefix and prefix.spaced and has_names and prefix.name not in labels:
                opens = not place or stretch.opener is not None
                name, repeated = prefix.name, uses[prefix.name] > 1
                if (
                    (name in likely and (opens or repeated or name.isupper()))
                    or (opens and (repeated or mostly))
                    or (opens and prefix is opening[0] and len(name.split()) <= 2)
                    or (opens and always and ENGLISH.isdisjoint(name.lower().split()))
                ):
                    stretch = Stretch(unescape(name).strip("[]"), prefix.rest)
            yield stretch

    return [list(named(own, found)) for own, found in zip(cues, prefixes, strict=True)]
