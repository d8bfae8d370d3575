"""A transcriber's notes, such as `[inaudible]`, which stand among the words but were not said."""

import re
from collections.abc import Iterator, Sequence

from dialact.core.words import SENTENCE_ENDS, Word, text_of

SOUND = re.compile(
    r"\b(?:laugh|chuckl|giggl|applau|music|sigh|cough|inaudibl|unintelligibl|unclear|crosstalk"
    r"|overlap|silence|pause|noise|cheer|clap|gasp|groan|grunt|scream|sing(?:s|ing)\b|whisper"
    r"|sobs|sobbing|cries|crying|ringing|beep|clears|indistinct|speaking|blank_audio|pii\b)",
    re.IGNORECASE,
)
_BRACKETED = re.compile(r"(?:\[([^\[\]]+)\]|\(\(([^()]+)\)\)|\(([^()]+)\)|<([^<>]+)>)[.,?!]* ?")
# These stand in for words that were said, as an answer may be just `[NAME]`.
_PLACEHOLDER = re.compile(r"(?i:.*\b(?:name|address|redacted|number|date|place|pii)\b.*)|[A-Z_\d]+")
_OPENERS = "[(<"
_LONGEST = 8  # words


def is_note(words: Sequence[Word], angled: bool = True) -> bool:
    """Whether they are nothing but notes. Round and angle brackets also hold speech and code.

    Switchboard has its notes in angle brackets, so the heads that learned from it keep their say.
    """
    if words[0].text[0] not in _OPENERS[: 2 + angled] or len(words) > _LONGEST:
        return False
    text = text_of(words)
    return not _BRACKETED.sub(lambda match: "" if _was_not_said(match) else match[0], text)


def _was_not_said(match: re.Match[str]) -> bool:
    inside = match[match.lastindex or 0]
    if SOUND.search(inside) and inside.lower() != "pii":
        return match.lastindex != 3 or inside.count(" ") < 3
    return match.lastindex in (1, 2) and not _PLACEHOLDER.fullmatch(inside)


def lone_notes(words: Sequence[Word], angled: bool) -> Iterator[tuple[int, int]]:
    """The spans of the notes that lie between turns or sentences, and not inside one."""

    def turns(at: int) -> bool:
        return at in (0, len(words)) or words[at].speaker != words[at - 1].speaker

    for start in [at for at, word in enumerate(words) if word.text[0] in _OPENERS]:
        if turns(start) or words[start - 1].text[-1] in SENTENCE_ENDS:
            for stop in range(start + 1, min(start + _LONGEST, len(words)) + 1):
                if (turns(stop) or words[stop].text[0].isupper()) and is_note(
                    words[start:stop], angled
                ):
                    yield start, stop
                    break
                if turns(stop):
                    break
