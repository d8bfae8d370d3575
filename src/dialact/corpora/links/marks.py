"""The guide's marks as offsets in words, from stand-off files or from written conversations."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from dialact.core.conversation import Conversation
from dialact.core.errors import DialactError
from dialact.core.files import atomic_text
from dialact.core.words import count_words, split_text, squeezed, text_of

FOLDER = Path(__file__).parent
STANCE_MARKS = ("+", "-", "~")
RESPONDED = ("A", *STANCE_MARKS)
# People's corpora do not say whether an answer was wanted, and mark more than questions.
NO_RESPONSE, OF_A_STATEMENT = "0", "S"
SPOTTED = "spotted"  # a folder of marks on only what a scorer listed
NO_FOLLOW_UP = "X"  # one of them
OF_FOLLOW_UPS = ("F", NO_FOLLOW_UP)

_NEAR = 40  # words
_SPAN = re.compile(r"\{(\S+) ([^{}]+)\}")
_TAG = re.compile(r"[UNF]|Q\d+|A\d+[-+~]?")
_WHEN = re.compile(r"\[([^][]+)\]")


class Mark(NamedTuple):
    """The words `start:stop`. `other` is their first response, or a follow-up's words for when."""

    start: int
    stop: int
    kind: str  # U, N, F, one of RESPONDED, or one of the other kinds above
    other: tuple[int, int] | None = None

    @classmethod
    def of(cls, listed: Sequence[Any]) -> "Mark":
        start, stop, kind, other = listed
        return cls(start, stop, kind, other and tuple(other))


class Linked(NamedTuple):
    conversation: Conversation
    marks: list[Mark]


class Marked(NamedTuple):
    conversation: str
    split: str
    words: str  # their hash
    marks: list[Mark]


def read_marks(source: str, folder: str = "labels") -> Iterator[Marked]:
    """Those for one source of the `general` corpus."""
    for line in (FOLDER / folder / f"{source}.jsonl").read_text("utf-8").splitlines():
        own = Marked(**json.loads(line))
        yield own._replace(marks=list(map(Mark.of, own.marks)))


def write_marks(source: str, marked: Iterable[Marked], folder: str = "labels") -> None:
    with atomic_text(FOLDER / folder / f"{source}.jsonl") as stream:
        stream.writelines(json.dumps(own._asdict(), separators=(",", ":")) + "\n" for own in marked)


def bare(text: str) -> list[str]:
    """Its words as marks compare them: in lower case, and without punctuation."""
    return ["".join(filter(str.isalnum, word.lower())) for word in split_text(text)]


def words_near(talk: Conversation, start: int, stop: int, text: str) -> tuple[int, int] | None:
    """Where the speaker of `start:stop` says this, there or close by."""
    wanted, speaker = bare(text), talk.words[start].speaker
    for at in (*range(start, stop + _NEAR), *range(start, max(0, start - _NEAR), -1)):
        words = talk.words[at : at + len(wanted)]
        if bare(text_of([word for word in words if word.speaker == speaker])) == wanted:
            return at, at + len(wanted)
    return None


def read_written(path: Path) -> Iterator[Linked]:
    """After `# ID`, a line is a turn: `Ann: {Q1 Late?}`, `Bo: {A1,F I'll post it [today].}`."""
    for block in f"\n{path.read_text('utf-8')}".split("\n# ")[1:]:
        name, *lines = filter(None, map(str.strip, block.split("\n")))
        try:
            yield _written(name, lines)
        except ValueError as error:
            raise DialactError(f"{path}, {name}: {error}") from None


def _written(name: str, lines: list[str]) -> Linked:
    turns, marks, asked, said = [], [], dict[str, tuple[str, int, int]](), 0
    for line in lines:
        speaker, _, rest = line.partition(": ")
        if not (text := _plain(rest)) or re.search(r"[][{}]", text):
            raise ValueError(f"{line!r:.80} is not a turn with whole marks")
        for span in _SPAN.finditer(rest):
            start = said + count_words(_plain(rest[: span.start()]))
            stop = start + count_words(_plain(span[2]))
            for tag in span[1].split(","):
                number = tag[1:].rstrip("-+~")
                if not _TAG.fullmatch(tag) or (tag[0] == "Q" and number in asked):
                    raise ValueError(f"the mark {tag} is unknown, or is open already")
                if tag[0] == "Q":
                    asked[number] = speaker, start, stop
                elif tag[0] == "A":
                    asker, first, last = asked.pop(number, (speaker, 0, 0))
                    if asker == speaker:
                        raise ValueError(f"{tag} answers no other speaker's Q{number}")
                    marks.append(Mark(first, last, tag[1 + len(number) :] or "A", (start, stop)))
                else:
                    marks.append(
                        Mark(start, stop, tag, _when(span[2], start) if tag == "F" else None)
                    )
        turns.append((speaker, text))
        said += count_words(text)
    if asked:
        raise ValueError(f"Q{min(asked)} has no answer. Mark it U or N.")
    return Linked(Conversation.from_turns(turns, name), sorted(marks, key=lambda mark: mark[:3]))


def _plain(text: str) -> str:
    return squeezed(_WHEN.sub(r"\1", _SPAN.sub(r"\2", text)))


def _when(text: str, start: int) -> tuple[int, int] | None:
    if not (found := _WHEN.search(text)):
        return None
    first = start + count_words(text[: found.start()])
    return first, first + count_words(found[1])
