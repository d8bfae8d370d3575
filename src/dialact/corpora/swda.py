"""Switchboard from Christopher Potts' CSV files, cleaned as for Żelasko et al."""

import csv
import io
import re
from collections.abc import Iterator

from dialact.core.conversation import Conversation, Segment
from dialact.core.errors import DialactError
from dialact.core.words import split_words, squeezed
from dialact.corpora.files import CorpusFiles
from dialact.corpora.swda_split import SPLITS

# The coders' manual keeps these three whole, drops every other ^suffix, and merges rare tags.
_KEPT_WHOLE = {"qy^d", "qw^d", "b^m"}
_EXPANSIONS = {"nn^e": "ng", "ny^e": "na"}
_CLUSTERS = {
    "qr": "qy",
    "fe": "ba",
    "fx": "sv",
    **dict.fromkeys(("oo", "co", "cc"), "oo_co_cc"),
    **dict.fromkeys(("aap", "am"), "aap_am"),
    **dict.fromkeys(("arp", "nd"), "arp_nd"),
    **dict.fromkeys(("fo", "o", "fw", '"', "by", "bc"), 'fo_o_fw_"_by_bc'),
}

# A brace takes one letter with it, so "{pause}" leaves "ause", as in the paper's data.
_DISFLUENCY = re.compile(r"\{[A-Za-z]|[+/{}\[\]]")
_ASIDE = re.compile(r"\*.*|<<[^>]*>>|\([^)]*\)|[#()]|--")
_BEFORE_FIRST_WORD = re.compile(r"^[^A-Za-z<]+")
_SPACE_BEFORE_MARK = re.compile(r" (?=[.,?!])")


def cluster(tag: str) -> str:
    """One of the 42 acts, or `+`, for an annotator's tag."""
    tag = re.split(r"\s*[,;]\s*", tag)[0]
    if tag in _KEPT_WHOLE:
        return tag
    if tag in _EXPANSIONS:
        return _EXPANSIONS[tag]
    tag = re.sub(r"[()*]", "", re.sub(r"(?<=.)\^.*", "", tag))
    return _CLUSTERS.get(tag, tag)


def clean(text: str) -> str:
    """The spoken words of a row; empty if it has no letter."""
    text = _ASIDE.sub("", squeezed(_DISFLUENCY.sub("", text)))
    text = _SPACE_BEFORE_MARK.sub("", _BEFORE_FIRST_WORD.sub("", text))
    return text if re.search("[A-Za-z]", text) else ""


def read(source: CorpusFiles, split: str, tagset: str) -> Iterator[Conversation]:
    for number in SPLITS[split]:
        name = f"_{number}.utt.csv"
        rows = csv.DictReader(io.StringIO(source.read(name)), restval="")
        if not {"act_tag", "caller", "text"} <= set(rows.fieldnames or ()):
            raise DialactError(f"{source.path}: *{name} lacks the column act_tag, caller or text")
        segments = []
        latest: dict[str, str] = {}
        for row in rows:
            speaker = row["caller"]
            words = split_words(clean(row["text"]), speaker)
            if "@" in row["act_tag"] or not words:
                continue
            act = cluster(row["act_tag"])
            resumed = act == "+" and speaker in latest
            if act == "+":
                act = latest.get(speaker, "%")  # one row continues nothing that was kept
            latest[speaker] = act
            segments.append(Segment(words, act, resumed=resumed))
        yield Conversation(f"sw{number}", tuple(segments))
