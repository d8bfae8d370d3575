"""What was said in the calls of Vapi, and of Amazon Connect's Contact Lens in real time."""

import base64
from collections.abc import Iterator
from typing import Any

from dialact.core.extra import as_text
from dialact.formats import jsonl
from dialact.formats.source import Source
from dialact.formats.structured.messages import is_machine
from dialact.formats.structured.shape import getter
from dialact.formats.timing import seconds

_LONGEST_ASIDE = 200

_VAPI_MESSAGES = getter("artifact.messages|messages|message.artifact.messages|message.messages")
_VAPI_CALL = getter("message.call.id|call.id|id")
_VAPI_TEXT = getter("message|content")
_VAPI_UNSAID = ("system", "developer", "tool_calls", "tool_call_result")
_VAPI_TIMES = (("secondsFromStart", 1), ("time", 1000), ("endTime", 1000), ("duration", 1000))
_RECORD = getter("kinesis.data|Data")


def vapi(calls: list[Any], source: Source) -> Iterator[Any]:
    """Calls, or webhooks about them. Each webhook repeats the messages of those before it."""
    latest = {
        _VAPI_CALL(call) or f"{source.name.stem}-{number}": messages
        for number, call in enumerate(calls, 1)
        if (messages := _VAPI_MESSAGES(call))
    }
    for name, messages in latest.items():
        for turn in vapi_messages(messages, source):
            yield turn | {"conversation": name if len(calls) > 1 else None}


def vapi_messages(messages: list[Any], source: Source) -> Iterator[Any]:
    """Their `time` and `endTime` count from 1970."""
    times = [[seconds(message.get(key), unit) for key, unit in _VAPI_TIMES] for message in messages]
    origins = [time - start for start, time, _, _ in times if time and start is not None]
    origin = origins[-1] if origins else min((time for _, time, _, _ in times if time), default=0)
    for message, (start, time, last, length) in zip(messages, times, strict=True):
        role, text = message["role"], _VAPI_TEXT(message)
        if role in _VAPI_UNSAID or is_machine(role) or not text:
            unsaid = as_text(text or message.get("toolCalls") or message.get("result"))
            source.set_aside(0, "prompt or tool", unsaid[:_LONGEST_ASIDE])
            continue
        if start is None and time:
            start = round(time - origin, 3)
        length = round(last - time, 3) if time and last else length
        end = round(start + length, 6) if length and start is not None else None
        yield {"speaker": role, "text": text, "start": start, "end": end}


def contact_lens(events: list[Any], source: Source) -> Iterator[Any]:
    """Pages of the API, or a stream's events, which may come twice and out of order.

    The pieces of a turn stand only if the stream ends before the whole of it comes.
    """
    contacts: dict[Any, dict[Any, Any]] = {}
    for event in _unpacked(events):
        said = contacts.setdefault(event.get("ContactId"), {})
        for segment in event.get("Segments") or []:
            if turn := segment.get("Transcript") or segment.get("Utterance"):
                said["Transcript" in segment, turn.get("Id", len(said))] = turn
            else:
                source.set_aside(0, "analysis or event", as_text(segment)[:_LONGEST_ASIDE])
    for contact, said in contacts.items():
        turns = list(said.values())
        if all(turn.get("BeginOffsetMillis") is not None for turn in turns):
            turns.sort(key=lambda turn: float(turn["BeginOffsetMillis"]))
        for turn in turns:
            if (True, turn.get("TranscriptId")) in said:
                source.set_aside(0, "interim result", turn.get("PartialContent") or "")
            else:
                yield turn | {"conversation": contact if len(contacts) > 1 else None}


def _unpacked(events: list[Any]) -> Iterator[Any]:
    """Kinesis hands out events as records, in Base64."""
    for event in events:
        if "Records" in event:
            records = (base64.b64decode(_RECORD(record)) for record in event["Records"])
            yield from (jsonl.parse(record.decode()) for record in records)
        else:
            yield event
