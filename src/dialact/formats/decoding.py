"""Bytes as text."""

import codecs
import re

import chardet

from dialact.core.errors import DialactError
from dialact.formats.rows import RowError

# One for each script. With Windows-1250 too, English files would often have `Muńoz` and `Ł5`.
_USUAL = (
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp1251",
    "cp1253", "cp1255", "cp1256", "cp932", "cp949", "gb18030", "big5",
)  # fmt: skip
# Windows-1250's letters and Mac Roman's apostrophe and vowels, inside a word, as Windows-1252.
_GARBLED = re.compile(r"[a-z][\xb3\xb9\xbf][a-z]|(?:[a-z]|\bI)[\xd5\u017d\u0178]")
_ASCII = bytes(range(128))
_CONTROLS = b"\x07\x15\x1b"  # CHAT's bullets and terminals' codes, which would make it seem binary


def decode(data: bytes, encoding: str | None, lines_before: int = 0) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    name = encoding or _detected(data)
    try:
        text = data.decode(name)
    except UnicodeDecodeError as error:
        raise RowError(
            lines_before + data.count(b"\n", 0, error.start) + 1,
            f"the byte 0x{data[error.start]:02x} is not {name.upper()}, so the file is damaged "
            "or mixes encodings. Mend that place, or name another encoding with --encoding.",
        ) from None
    if not encoding and name.endswith("1252") and (odd := _GARBLED.search(text)):
        raise RowError(
            lines_before + text.count("\n", 0, odd.start()) + 1,
            f"it is not UTF-8, and as {name} it has {odd[0]!r}. Name its encoding with --encoding, "
            "such as windows-1250 or mac-roman.",
        )
    if "\0" in text:
        raise DialactError("it holds NUL bytes, so is not text. Save it as UTF-8 text.")
    return text.removeprefix("\ufeff"), name.lower()


def check_encoding(name: str) -> None:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise DialactError(
            f"unknown encoding {name!r}. Give one such as utf-8, windows-1250 or mac-roman."
        ) from None


def _detected(data: bytes) -> str:
    plain = data.translate(None, _CONTROLS)
    found = chardet.detect(plain, max_bytes=len(data), include_encodings=_USUAL)["encoding"]
    if found and codecs.lookup(found).name.startswith(("ascii", "utf")):
        return found
    # Where most of it is sound UTF-8, reading it as anything else would garble all of that.
    odd = len(data.translate(None, _ASCII))
    unsound = len(data) - len(data.decode(errors="ignore").encode())
    return found if found and 2 * unsound > odd else "utf-8"
