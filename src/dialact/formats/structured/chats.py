"""The messages that were typed, out of the exports of Messenger, Instagram and ChatGPT."""

import json
import re
from collections.abc import Iterator
from typing import Any
from unicodedata import normalize

from dialact.core.extra import as_text
from dialact.formats.source import Source
from dialact.formats.structured.preparation import told_apart
from dialact.formats.structured.shape import getter

_LONGEST_ASIDE = 200

_SENDER, _SENT_AT = getter("sender_name|senderName"), getter("timestamp_ms|timestamp")
_TYPED = getter("content|text")
_ATTACHED = getter("photos|videos|gifs|audio_files|files|sticker|share|media")
_META_EVENTS = ("Call", "Subscribe", "Unsubscribe", "placeholder")
_META_UNKEPT = ("sender_name", "senderName", "content", "type")
_META_NOTICE = re.compile(
    r"Liked a message|Reacted \S{1,12} to your message|You are now connected on Messenger\.?"
    r"|You can now (?:message and call|call) each other and see .*|The (?:video )?call ended\."
    r"|(?:Audio call|Video chat) ended|This poll is no longer available\."
)
# What follows the sender's name, or `You`, in a notice.
_META_DEED = re.compile(
    r"(?:sent an attachment|(?:un)?liked a message|unsent a message"
    r"|reacted \S{1,12} to your message"
    r"|(?:left|joined|created) the (?:group|call|video (?:call|chat))|(?:un)?pinned a message"
    r"|(?:added|removed) .{1,200} (?:to|from) the group|named the group .{1,200}"
    r"|changed the (?:group photo|(?:chat )?theme(?: to .{1,60})?)|shared a story"
    r"|set (?:the|your|his|her|their) (?:own )?(?:nickname|emoji|quick reaction) .{1,200}"
    r"|started an? (?:audio |video )?(?:call|chat)|missed (?:an?|your) (?:\w+ )?(?:call|chat)"
    r"(?: (?:from|with) .{1,80})?|created a poll: .*|voted for .* in the poll\b.*)\.?"
)

_SHOWN = ("text", "multimodal_text")
# Sources and cards are marked with characters of private use, and were once in 【】.
_REFERENCE = re.compile(
    r"( ?)(?:\ue200([^\ue200\ue201]*)\ue201|\u3010[^\u3010\u3011]{0,40}\u2020[^\u3010\u3011]*\u3011"
    r"|:contentReference\[oaicite:\d+\]\{index=\d+\})|[\ue200-\ue206]"
)


def messenger(messages: list[Any], source: Source) -> Iterator[Any]:
    """The older export runs from the newest, and writes each byte of UTF-8 as a letter."""
    if "sender_name" in messages[0]:
        messages = _mended(messages[::-1])
    for message in sorted(messages, key=lambda message: float(_SENT_AT(message))):
        text = (_TYPED(message) or "").strip().removesuffix(" (edited)")
        if not text or _is_notice(message, text):
            source.set_aside(0, "notice", text or f"a message without words at {_SENT_AT(message)}")
            continue
        kept = {key: own for key, own in message.items() if key not in _META_UNKEPT and own}
        yield kept | {"text": text, "speaker": _SENDER(message)}


def _mended(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_mended, value))
    if isinstance(value, dict):
        return {key: _mended(own) for key, own in value.items()}
    if not isinstance(value, str):
        return value
    try:
        return normalize("NFC", value).encode("latin-1").decode()
    except UnicodeError:  # someone has mended it already
        return value


def _is_notice(message: Any, text: str) -> bool:
    if message.get("type") in _META_EVENTS or "call_duration" in message:
        return True
    if message.get("is_unsent") or message.get("isUnsent") or _META_NOTICE.fullmatch(text):
        return True
    sender = _SENDER(message) or ""
    for subject in (sender, sender.partition(" ")[0], "You"):
        if (deed := text.removeprefix(f"{subject} ")) != text:
            caption = deed.startswith("sent ") if subject == "You" else deed.count(" ") < 5
            if _META_DEED.fullmatch(deed) or (caption and deed[-1] == "." and _ATTACHED(message)):
                return True
    return False


def chatgpt(chats: list[Any], source: Source) -> Iterator[Any]:
    titles = told_apart({at: chat.get("title") or "chat" for at, chat in enumerate(chats, 1)})
    for at, chat in enumerate(chats, 1):
        nodes = chat["mapping"]
        shown = _branch(nodes, chat.get("current_node"))
        for key in (*shown, *(key for key in nodes if key not in shown)):
            if not (message := nodes[key].get("message")):
                continue
            said, unsaid = _parts(message) if key in shown else ([], [message.get("content")])
            reason = "tool or attachment" if key in shown else "another branch"
            for part in unsaid:
                source.set_aside(0, reason, as_text(part)[:_LONGEST_ASIDE])
            yield {
                "conversation": titles[at] if len(chats) > 1 else None,
                "speaker": message["author"]["role"],
                "text": _REFERENCE.sub(_shown_for, "\n".join(said)),
                "id": message.get("id"),
                "create_time": message.get("create_time"),
            }


def _branch(nodes: dict[str, Any], last: str | None) -> dict[str, None]:
    """The way to the message that was last on screen, or else to the newest, from the root."""
    if last not in nodes:
        leaves = nodes.keys() - {node.get("parent") for node in nodes.values()}
        made = getter("message.create_time")
        newest = (key for key in reversed(nodes) if key in leaves)
        last = max(newest, key=lambda key: made(nodes[key]) or 0, default=None)
    way: dict[str, None] = {}
    while last is not None and last in nodes and last not in way:
        way[last], last = None, nodes[last].get("parent")
    return dict.fromkeys(reversed(way))


def _parts(message: Any) -> tuple[list[str], list[Any]]:
    """What one said to the other, and the rest: instructions, thoughts, tools and images."""
    content = message.get("content") or {}
    parts = content.get("parts") or []
    if (
        message["author"]["role"] not in ("user", "assistant")
        or message.get("recipient") not in (None, "all")
        or message.get("channel") == "analysis"
        or content.get("content_type", "text") not in _SHOWN
        or (message.get("metadata") or {}).get("is_visually_hidden_from_conversation")
    ):
        return [], parts or [content]
    texts = [part.get("text") if isinstance(part, dict) else part for part in parts]
    unsaid = [part for part, text in zip(parts, texts, strict=True) if text is None]
    return list(filter(None, texts)), unsaid


def _shown_for(reference: re.Match[str]) -> str:
    """A named thing or a link reads as its name. A citation is no part of the sentence."""
    kind, *fields = (reference[2] or "").split("\ue202")
    if kind in ("url", "link_title", "video") and fields:
        return f"{reference[1]}{fields[0]}"
    if kind in ("entity", "product_entity") and fields:
        try:
            return f"{reference[1]}{json.loads(fields[0])[1]}"
        except (ValueError, LookupError, TypeError):
            return ""
    return ""
