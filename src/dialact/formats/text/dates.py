"""Dates and times of day as phones and programs write them, as regular expressions."""

import re

DATE = r"\d{1,4}[./-] ?(?:\d{1,2}|[A-Z][a-z]{2})[./-] ?\d{1,4}\.?"
HALF = r"\s?(?:[AP]M|[ap]m|[aApP]\.\s?[mM]\.)"
HOUR = r"\d{1,2}[:.]\d\d(?:[:.]\d\d(?:\.\d{1,6})?)?"
MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
# Indian and Thai vowel signs and the Persian half space are no letters to `re`.
WORD = r"[^\W\d_](?:[^\W\d_]|[\u0900-\u0963\u0981-\u09e3\u0e31-\u0e4e\u200c.]){0,12}"

_DAY = rf"(?:{DATE}|(?:{MONTH} \d\d?|\d\d? {MONTH})(?:,? \d{{4}})?|\d\d?/\d\d?)"
_COMMA = r"[,\u060c]"
# Locales put words of their own around the time, as in `klo 18.41` and `6:41 abends`.
DATED = (
    rf"(?:{_DAY}(?:(?:\s{WORD})??{_COMMA}?\s(?:{WORD}\s?)?|T){HOUR}"
    rf"(?:{HALF}|Z| UTC|[+-]\d\d:?\d\d|(?:\s(?![A-Z]){WORD}){{1,3}}(?=\]| [-\u2013] ))?"
    rf"|{HOUR}(?:{HALF}|\s(?![A-Z]){WORD})?{_COMMA} {_DAY})"
)
WHEN = rf"(?:{DATED}|{HOUR}{HALF})"

DIRECTION = "\u061c\u200e\u200f\u202a\u202b\u202c\ufeff"
_DIRECTION = re.compile(f"[{DIRECTION}]")
_STAMP = re.compile(rf"\[?[{DIRECTION}]?\d[^\]]{{5,50}}?(?:\]|\s[-\u2013])[{DIRECTION}]?\s")


def undirected(line: str) -> str:
    """Right-to-left locales put marks of direction between the parts of a line's stamp."""
    if line.isascii() or not (stamp := _STAMP.match(line)):
        return line
    return _DIRECTION.sub("", stamp[0]) + line[stamp.end() :]
