"""A word as the model sees it: a stem, a punctuation mark and a capital flag.

Marks are features of their word rather than tokens of their own. That shortens punctuated
text, and lets a head ignore a kind of mark that its training data never had.
"""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

MARKS = ("", ",", ".", "?")

_MARK_OF = {
    own: mark
    for mark, alike in {",": ",;:、\u060c", ".": ".!。\u0964", "?": "?\u061f"}.items()
    for own in alike
}
_CLOSERS = "".join(_MARK_OF) + '")]»«」』】》'
_OPENERS = '"([«»¿¡„「『【《'
_PLAIN = str.maketrans("‘’“”–—", "''\"\"--")  # noqa: RUF001
_FIRST_TWO = re.compile(r"\W*(.?)(.?)")
_LONGEST = 64


@dataclass(frozen=True)
class Style:
    """The capitals and marks that a head was trained on. Others are hidden from it."""

    cased: bool = True
    marks: str = "".join(MARKS)

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Style":
        """The style in which these words are written."""
        parts = [normalise(text, cls()) for text in set(texts)]
        marks = {mark for _, mark, _ in parts}
        return cls(any(capital for _, _, capital in parts), "".join(sorted(marks)))


def normalise(text: str, style: Style) -> tuple[str, str, bool]:
    """Split one word into its stem, its mark (one of `MARKS`) and whether it is capitalised."""
    text = _cleaned(text)
    stem = text.rstrip(_CLOSERS)
    marks = {_MARK_OF.get(character, "") for character in text[len(stem) :]}
    mark = max((m for m in marks if m in style.marks), key=MARKS.index, default="")
    stem = stem.lstrip(_OPENERS) or text
    if not style.cased:
        return stem.lower(), mark, False
    [(first, second), *_] = _FIRST_TWO.findall(stem)
    return stem, mark, first.isupper() and not second.isupper()


def written(text: str, style: Style) -> str:
    """One word with its punctuation, unless the style has none."""
    text = _cleaned(text) if style.marks else normalise(text, style)[0]
    return text if style.cased else text.lower()


def _cleaned(text: str) -> str:
    if len(text) > _LONGEST:
        text = text[: _LONGEST // 2] + text[-_LONGEST // 2 :]
    text = text.encode(errors="replace").decode()  # half an emoji, which JSON can hold
    return unicodedata.normalize("NFKC", text).translate(_PLAIN)
