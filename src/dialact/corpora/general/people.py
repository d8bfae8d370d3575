"""Acts that people gave to meetings. Their tags name no `general` act, but each allows few."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from dialact.core.conversation import POSSIBLE, Conversation, Segment
from dialact.corpora.catalogue import CORPORA
from dialact.corpora.files import CorpusFiles
from dialact.corpora.general.labels import ACTS

PEOPLE = "-people"  # ends the name of a part that has these labels

_ANY = " ".join(sorted(ACTS, key=lambda code: code != "st"))
_QUESTIONS = "yq wq cq kq rp"
_SOCIAL = "gr by th ap wl"
# Coders give a whole sentence the tag of the "yeah" or "um" that opens it.
_LONGEST_RESPONSE = 5
_EXCERPT = 110  # segments


class Coded(NamedTuple):
    """A corpus, and for each of its tags the codes of the acts that it allows, likeliest first.

    No act may be allowed by two common tags that differ, or a model would give it for both.
    """

    corpus: str
    tagset: str
    allows: Mapping[str, str]
    if_short: Mapping[str, str]  # in place of `allows`, for a segment of a few words

    def possible(self, segment: Segment) -> list[str]:
        tag, short = segment.act or "", len(segment.words) <= _LONGEST_RESPONSE
        codes = (short and self.if_short.get(tag)) or self.allows.get(tag, _ANY)
        return [ACTS[code] for code in codes.split()]


def _table(by_tags: Mapping[str, str]) -> dict[str, str]:
    return {tag: codes for tags, codes in by_tags.items() for tag in tags.split()}


CODED = {
    "ami": Coded(
        "ami",
        "ami",
        _table(
            {
                "inf": f"st ye no cm ab {_SOCIAL}",
                "ass": "st ye no re ak",
                "sug": "sg rq of cm",
                "off": "of cm sg",
                "el.inf": f"{_QUESTIONS} rq",
                "el.ass el.sug": f"{_QUESTIONS} sg rq of",
                "el.und": "kq yq",
            }
        ),
        _table({"bck": "ak", "stl": "ho ak ab", "fra": "ab ho", "und": "ak re ye rp kq"}),
    ),
    "icsi": Coded(
        "mrda",
        "mrda-full",
        _table(
            {
                "s": f"st cm {_SOCIAL}",
                "e df no qh bc bsc am": "st",
                "qy": "yq kq cq rq of",
                "qw qo": "wq yq sg rp",
                "qr qrr": "cq yq",
                "bu d g": "kq yq wq rp",
                "f": "kq",
                "br": "rp",
                "na": "ye st",
                "ng nd arp": "no st",
                "aap": "ye st",
                "cs": "sg rq",
                "co": "rq sg",
                "cc": "cm of",
                "ba": "re st",
                "m": "ak ye st",
                "fa": "ap",
                "ft": "th",
                "fw": "wl",
            }
        ),
        _table(
            {
                "b bk": "ak",
                "aa": "ye",
                "ar": "no",
                "ba fe by": "re",
                "bh": "re ak",
                "fh fg h": "ho",
                "%": "ab ho ot",
            }
        ),
    ),
}


def read_coded(name: str, archive: Path) -> Iterator[Conversation]:
    """Excerpts of the corpus's training meetings, with the coders' own segments."""
    coded = CODED[name]
    with closing(CorpusFiles(archive)) as source:
        for meeting in CORPORA[coded.corpus].read(source, "train", coded.tagset):
            segments = tuple(
                replace(segment, act=acts[0], extra={POSSIBLE: acts})
                for segment in meeting
                for acts in [coded.possible(segment)]
            )
            for first in range(0, len(segments), _EXCERPT):
                yield Conversation(f"{meeting.id}@{first}", segments[first : first + _EXCERPT])
