"""Labelled conversations, written briefly."""

import json
from pathlib import Path

from dialact import Conversation, Segment
from dialact.core.words import split_words

CALL = """
Customer wh_question When will it come?
Agent hold One moment.
Agent statement It comes on Friday.
Agent commitment I'll send you the number.
Customer yes_no_question Will it cost more?
"""


def talk(script, id="call", timed=False, **extra):
    """A line is a speaker, an act and the words. With + before it, the act is resumed.

    If `timed`, each takes two seconds, and the next begins half a second later.
    """
    segments = []
    for number, line in enumerate(script.strip().splitlines()):
        speaker, act, text = line.split(maxsplit=2)
        span = (2.5 * number, 2.5 * number + 2) if timed else ()
        words = split_words(text, speaker, *span)
        segments.append(Segment(words, act.lstrip("+"), resumed=act[0] == "+", extra=extra))
    return Conversation(id, tuple(segments))


def save(name, *conversations):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    records = (record for conversation in conversations for record in conversation.records())
    Path(name).write_text("".join(json.dumps(record) + "\n" for record in records))
    return name
