"""Tells the tables and lists that dialact made from the transcripts that they may lie among."""

import re
from pathlib import Path

FOUND = "found_at"  # marks a record as a match of `find`, with its index in its conversation

_HEADERS = (
    "file conversation speaker (?:act act_name count|acts words talk_share|next_by act next_act)",
    "kind measure name group n mean",
    "Measure Mean Against Difference",
    "file conversation index speaker text act act_name confidence start end resumed act_group "
    "responds_to got_response response_index response_speaker response_delay response before after",
)
_OPENING = re.compile(
    "|".join(
        (
            *(names.replace(" ", r"[,\t ]+") for names in _HEADERS),
            r"# .*\n(?:  Index +Speaker +Act +Link|(?:Index +)?(?:Start +)?Speaker +Act +Conf\.)",
            rf'\{{"conversation": .*, "{FOUND}": \d',
        )
    )
)
_TEXTS = (".csv", ".tsv", ".txt", ".jsonl")
_PAGES = (".html", ".htm", ".png", ".svg", ".pdf")
_ENOUGH = 2**16  # characters


def is_result(path: Path) -> bool:
    if path.suffix.lower() not in _TEXTS:
        return path.suffix.lower() in _PAGES
    return opens_as_a_result(path)


def opens_as_a_result(path: Path) -> bool:
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as stream:
            return bool(_OPENING.match(stream.read(_ENOUGH)))
    except OSError:  # reading it as a transcript says why
        return False
