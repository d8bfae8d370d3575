"""Tells people's names from the other things that stand before a colon or in brackets."""

import re

from dialact.text.notes import SOUND

PARTICLES = ("van", "von", "de", "der", "den", "da", "di", "del", "la", "le", "al", "bin")

_DEVICE = re.compile(
    r".*\b(?:iPhone|iPad|iMac)\b.*|\S+(?: \S+)?['\u2019]s? (?i:phone|laptop|tablet|android|galaxy"
    r"|pixel|macbook|computer|pc|notetaker)\b.{0,20}|[\w.+-]+@[\w.-]+"
)
_LABEL = re.compile(
    r"(?:(?:grand |sub-?)?total|sum|amount|price|cost|tax|quantity|notes?|n\.?b\.?|p\.?s\.?|date"
    r"|(?:start |end )?time|duration|length|location|place|venue|title|topic|address|phone|tel"
    r"|e-?mail|url|link|website|file(?: ?name)?|audio(?: file)?|language|participants|attendees"
    r"|speakers|exported|recorded|transcriber|transcribed by|summary|example|warning|error"
    r"|order(?: number| id)?|reference|status|(?:step|option|item|part|section|chapter) \d+)",
    re.IGNORECASE,
)
_ROLE = re.compile(
    r"(?:interview(?:er|ee)|participant|respondent|moderator|facilitator|researcher|narrator"
    r"|subject|host|guest)(?: name| id| \d+)?",
    re.IGNORECASE,
)
_WHEN = re.compile(r"[AP]M|Today|Tomorrow|Yesterday|(?:Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day")
_AROUND = re.compile(
    r"^(?:[-*|\u2013\u2014\u2022]|>{1,2}|#{2,6}) +(?=\S)"
    r"|(?<=\S)(?: [-|@\u2013\u2014\u2022\xb7]| said|,? (?:Today|Yesterday)(?: at)?)$"
)


def bare(name: str) -> str:
    """Without a bullet before it, or what sets it off from its time or its words."""
    return _AROUND.sub("", name)


def looks_like_name(text: str) -> bool:
    """True of `Dr. de Vries (Host)` and `bo's iPhone`, and false of `See you at`."""
    words = text.partition("(")[0].split()
    capitals = all(not word[0].islower() or word in PARTICLES for word in words)
    return bool(words) and (capitals or is_device(text))


def is_device(text: str) -> bool:
    """Whether it is the name that a meeting gives to someone who has set none."""
    return text.count(" ") < 4 and _DEVICE.fullmatch(text) is not None


def is_label(text: str) -> bool:
    """Whether it heads a fact, as `Total` and `Date` do."""
    return _LABEL.fullmatch(text) is not None


def is_role(text: str) -> bool:
    return _ROLE.fullmatch(text) is not None


def is_when(text: str) -> bool:
    """Whether it belongs with the time beside it, as `Monday` and `AM` do."""
    return _WHEN.fullmatch(text) is not None


def is_sound(text: str) -> bool:
    return SOUND.search(text) is not None
