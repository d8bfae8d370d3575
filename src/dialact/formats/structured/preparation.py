"""What a program's JSON needs done before its shape's paths can be read."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any

from dialact.core.words import count_words
from dialact.formats.markup import unescape
from dialact.formats.source import Source
from dialact.formats.structured.shape import getter

_GOOGLE_SPEAKER = getter("speakerLabel|speaker_label|speakerTag|speaker_tag")
_GOOGLE_START = getter("startTime|startOffset|start_time|start_offset")
_GOOGLE_END = getter("resultEndTime|resultEndOffset|result_end_time|result_end_offset")
_WINDOW = 30  # seconds that Whisper hears at a time
_DISCORD_SAID = (None, "Default", "Reply")
_DISCORD_NAME = getter("author.nickname|author.name")
_SLACK_NAME = getter("user_profile.real_name|user_profile.display_name|username|bot_profile.name")
_SLACK_SAID = (None, "thread_broadcast", "bot_message", "file_share", "me_message")
_SLACK_UNKEPT = ("type", "user_profile", "bot_profile", "blocks")
_SLACK_LINK = re.compile(r"<([@#!]?)([^<>|]{1,2000})(?:\|([^<>]{0,2000}))?>")


def numbered(items: list[Any], source: Source) -> Iterator[Any]:
    return (item | {"position": position} for position, item in enumerate(items))


def whisper_cpp(items: list[Any], source: Source) -> Iterator[Any]:
    """With tinydiarize, it says only that the next segment is someone else's."""
    items = _whole_words(items, "offsets", lambda first, last: first | {"to": last["to"]})
    turns, speaker = any(item.get("speaker_turn_next") for item in items), 0
    for item in items:
        if item["text"].strip() == "[BLANK_AUDIO]":
            source.set_aside(0, "silence", item["text"])
        else:
            timed = item | {"tokens": _spoken_tokens(item)}
            yield {"speaker": f"Speaker {speaker + 1}"} | timed if turns else timed
        speaker ^= bool(item.get("speaker_turn_next"))


def _spoken_tokens(segment: Any) -> list[Any]:
    """Empty if their times are not the segment's, as when silences were cut out first."""
    tokens = [token for token in segment.get("tokens") or [] if not token["text"].startswith("[_")]
    spans, whole = [token.get("offsets") for token in tokens], segment.get("offsets")
    fit = all(own and whole["from"] <= own["from"] <= own["to"] <= whole["to"] for own in spans)
    return tokens if fit else []


def hugging_face(chunks: list[Any], source: Source) -> Iterable[Any]:
    starts = [at for at in map(getter("timestamp[0]"), chunks) if isinstance(at, int | float)]
    if starts and max(starts) <= _WINDOW and any(b < a - _WINDOW / 2 for a, b in pairwise(starts)):
        source.doubts.append(
            f"its times start again every {_WINDOW} seconds, so they were left out. Transcribe "
            "it with chunk_length_s to get times from the start of the recording."
        )
        chunks = [chunk | {"timestamp": [None, None]} for chunk in chunks]
    return _whole_words(chunks, "timestamp", lambda first, last: [first[0], last[1]])


def _whole_words(items: list[Any], times: str, span: Callable[[Any, Any], Any]) -> list[Any]:
    """Where each item is one of Whisper's tokens, only those after a space start a word."""
    texts = [item.get("text") or "" for item in items]
    spaced = sum(text.startswith(" ") for text in texts)
    if 4 * spaced < len(texts) or any(" " in text.strip() for text in texts):
        return items
    words: list[tuple[Any, list[str]]] = []
    for item, text in zip(items, texts, strict=True):
        if words and text[:1].strip() and words[-1][1][0] and item[times] and words[-1][0][times]:
            first, pieces = words.pop()
            pieces.append(text)
            both = {times: span(first[times], item[times]), "tokens": []}
            words.append((item | both | {k: first[k] for k in first.keys() & {"speaker"}}, pieces))
        else:
            words.append((item, [text]))
    return [item | {"text": "".join(pieces)} for item, pieces in words]


def speechmatics(results: list[Any], source: Source) -> Iterator[Any]:
    """Each channel's words, with the punctuation that is listed between them."""
    channels: dict[Any, list[dict[str, Any]]] = {}
    opening, joins = "", False
    for result in results:
        if not result.get("alternatives"):  # a mark that the speaker changes
            continue
        best, words = result["alternatives"][0], channels.setdefault(result.get("channel"), [])
        text = best["content"]
        side = result.get("attaches_to", "previous") if result.get("type") == "punctuation" else ""
        if side == "next":
            opening += text
        elif words and (joins or side in ("previous", "both")):
            words[-1]["text"] += text
            words[-1]["end"] = words[-1]["end"] if side else result["end_time"]
        else:
            times = {"start": result["start_time"], "end": result["end_time"]}
            words.append({"text": opening + text, "speaker": best.get("speaker"), **times})
            opening = ""
        joins = side == "both"
    return ({"channel": channel, "words": words} for channel, words in channels.items())


def google(results: list[Any], source: Source) -> Iterator[Any]:
    """A result that has speakers may repeat all the words so far, which it then replaces."""
    channels: dict[Any, list[dict[str, Any]]] = {}
    for result in results:
        best = (result.get("alternatives") or [{}])[0]
        words, text = best.get("words") or [], best.get("transcript") or ""
        channel = result.get("channelTag", result.get("channel_tag")) or None
        if words and _GOOGLE_SPEAKER(words[-1]):
            earlier = channels.get(channel) or next(iter(channels.values()), []) * (not channel)
            first = (earlier[0]["words"] or [{}])[0] if earlier else {}
            same = words[0]["word"] == first.get("word") and _GOOGLE_START(
                words[0]
            ) == _GOOGLE_START(first)
            untagged = bool(earlier) and not _GOOGLE_SPEAKER(first)
            if earlier and (len(words) > count_words(text) or (same and untagged)):
                channels, text = {c: own for c, own in channels.items() if own is not earlier}, ""
        own = channels.setdefault(channel, [])
        end = _GOOGLE_END(result)
        start = own[-1]["end"] if own else 0 if end or (words and len(words[0]) > 2) else None
        own.append({"transcript": text, "words": words, "start": start, "end": end})
    return (item | {"channel": channel} for channel, own in channels.items() for item in own)


def deepgram_live(messages: list[Any], source: Source) -> Iterator[Any]:
    """An interim result stands only if the stream ends before its final one."""
    interim: dict[str, Any] = {}
    for message in messages:
        if not isinstance(message.get("channel"), dict):
            continue
        if replaced := interim.pop(channel := str(message.get("channel_index")), None):
            text = getter("channel.alternatives[0].transcript")(replaced)
            source.set_aside(0, "interim result", text or "")
        if message.get("is_final", True):
            yield message
        else:
            interim[channel] = message
    yield from interim.values()


def slack(messages: list[Any], source: Source) -> Iterator[Any]:
    """Exports list messages from the oldest, and the API from the newest."""
    named = ((m.get("user") or m.get("bot_id"), _SLACK_NAME(m)) for m in messages)
    names = told_apart({id: name for id, name in named if id and name})

    def spelled(link: re.Match[str]) -> str:
        sign, target, shown = link.groups()
        text = shown or (names.get(target, target) if sign == "@" else target)
        return sign.replace("!", "@") + text.removeprefix("@") if sign else text

    for message in sorted(messages, key=lambda message: float(message["ts"])):
        text = unescape(_SLACK_LINK.sub(spelled, message.get("text") or ""))
        if message.get("subtype") not in _SLACK_SAID or not text.strip():
            source.set_aside(0, "notice", text or f"a message without words at {message['ts']}")
            continue
        id = message.get("user") or message.get("bot_id")
        kept = {key: value for key, value in message.items() if key not in _SLACK_UNKEPT}
        yield kept | {
            "text": text,
            "speaker": names.get(id) or _SLACK_NAME(message) or id or message.get("speaker"),
        }


def discord(messages: list[Any], source: Source) -> Iterator[Any]:
    """A bridge from another program writes under many names with one id."""
    authors = {(message["author"]["id"], _DISCORD_NAME(message)) for message in messages}
    uses = Counter(name for _, name in authors)
    for message in messages:
        text = message["content"] or ""
        if message.get("type") not in _DISCORD_SAID or not text.strip():
            source.set_aside(0, "notice", text or f"message {message.get('id')}: no words")
        else:
            kept = {k: v for k, v in message.items() if k not in ("type", "author") and v != []}
            id, name = message["author"]["id"], _DISCORD_NAME(message)
            yield kept | {"speaker": name if uses[name] == 1 else f"{name} ({id})"}


def telegram(messages: list[Any], source: Source) -> Iterator[Any]:
    """Formatted text is a list of pieces. A deleted account has no name."""
    names = told_apart(
        {m["from_id"]: m["from"] for m in messages if m.get("from_id") and m.get("from")}
    )
    for message in messages:
        text = message.get("text") or ""
        if isinstance(text, list):
            text = "".join(piece if isinstance(piece, str) else piece["text"] for piece in text)
        if message.get("type") == "service" or not text.strip():
            what = message.get("action") or message.get("media_type") or "no words"
            source.set_aside(0, "notice", f"message {message.get('id')}: {what}")
            continue
        id = message.get("from_id")
        kept = {k: v for k, v in message.items() if k not in ("type", "from", "text_entities")}
        yield kept | {"text": text, "speaker": names.get(id) or message.get("from") or id}


def telegram_chats(chats: list[Any], source: Source) -> Iterator[Any]:
    ids = [chat.get("id", number) for number, chat in enumerate(chats, 1)]
    names = told_apart(
        {id: chat.get("name") or "chat" for id, chat in zip(ids, chats, strict=True)}
    )
    for id, chat in zip(ids, chats, strict=True):
        for message in telegram(chat.get("messages") or [], source):
            yield message | {"conversation": names[id]}


def told_apart(names: Mapping[Any, str]) -> dict[Any, str]:
    """Add their ids to the names that several share."""
    uses = Counter(names.values())
    return {id: name if uses[name] == 1 else f"{name} ({id})" for id, name in names.items()}
