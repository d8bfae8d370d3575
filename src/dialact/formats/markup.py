"""Text on its way into and out of mark-up, and to a terminal."""

import html
import re
from html.entities import html5

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_ENTITY = re.compile(
    r"&(?:#\d{1,7};|#[xX][\da-fA-F]{1,6};|(\w{1,32};)|(?:amp|lt|gt|nbsp)(?![\w=]))"
)


def unescape(text: str) -> str:
    """As `html.unescape`, which would also turn the `&copy=1` of a link into a sign."""
    if "&" not in text:
        return text
    return _ENTITY.sub(lambda m: html5.get(m[1], m[0]) if m[1] else html.unescape(m[0]), text)


def printable(text: str) -> str:
    """Spell out the characters that would move the cursor, recolour or reorder a line."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def xml_safe(text: str) -> str:
    """Spell out the characters that XML cannot hold."""
    return _NOT_IN_XML.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
