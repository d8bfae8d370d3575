"""Chat messages with a role and content, as language models' interfaces and ShareGPT have them."""

import re
from typing import Any

from dialact.core.extra import as_text
from dialact.core.words import join_texts
from dialact.formats.rows import Row, RowError, other_keys, parse_row
from dialact.formats.source import Source
from dialact.formats.structured.records import has, used_keys

_CONTENT = {"content", "tool_calls", "function_call"}
_OF_SHAREGPT = ("from", "value", "text", "markdown")  # the last two repeat the value
_TOOL_IN_TEXT = re.compile(r"<(tool_call|tool_response)>(?:(?!<tool_).)*?</\1>", re.DOTALL)
_MACHINES = {
    "tool", "tool_call", "tool_response", "ipython", "observation",
    "function", "function_call", "function_response", "function-call", "function-response",
}  # fmt: skip
_UNSAID = ("reasoning", "thinking", "tool_result", "tool_use")
_LONGEST_ASIDE = 200


def is_message(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    if "role" in value:
        return "text" not in value and (not _CONTENT.isdisjoint(value) or not has(value, "text"))
    return "from" in value and "value" in value and not has(value, "speaker", "text")


def messages_of(value: Any) -> list[Any] | None:
    """The list of messages in one chat, which may be wrapped once or twice."""
    for key in ("conversation", "conversations", "messages"):
        if isinstance(value, dict) and isinstance(value.get(key), dict | list):
            value = value[key]
    return value if isinstance(value, list) and value and is_message(value[0]) else None


def is_empty_chat(value: Any) -> bool:
    return isinstance(value, dict) and [] in map(value.get, ("conversation", "conversations"))


def is_machine(role: object) -> bool:
    return isinstance(role, str) and role.lower() in _MACHINES


def message_row(line: int, message: Any, source: Source) -> Row:
    """A tool's call or result is set aside, and gives a row without words."""
    if is_message(message) and "role" not in message:  # ShareGPT
        others = {key: value for key, value in message.items() if key not in _OF_SHAREGPT}
        message = others | {"role": message["from"], "content": message["value"]}
    if not is_message(message) or _CONTENT.isdisjoint(message):
        raise RowError(line, f'expected a message with "role" and "content", not {message!r:.60}')
    content = message.get("content")
    unsaid = [message.get("tool_calls"), message.get("function_call")]
    if is_machine(message["role"]):
        unsaid, content = [*unsaid, content], None
    elif isinstance(content, list):
        texts = [_text_of(part) for part in content]
        unsaid += (part for part, text in zip(content, texts, strict=True) if text is None)
        content = join_texts(filter(None, texts))
    elif isinstance(content, str) and "<tool_" in content and message["role"] != "system":
        unsaid += (call[0] for call in _TOOL_IN_TEXT.finditer(content))
        content = _TOOL_IN_TEXT.sub(" ", content)
    for part in filter(None, unsaid):
        source.set_aside(line, "tool or attachment", as_text(part)[:_LONGEST_ASIDE])
    speaker = message.get("name") or message["role"]
    row = parse_row(line, {**message, "speaker": speaker, "text": content})
    used = used_keys(message) | _CONTENT | {"name"}
    return row._replace(extra=other_keys(message, used if message.get("name") else used | {"role"}))


def _text_of(part: Any) -> str | None:
    if isinstance(part, dict):
        part = None if part.get("type") in _UNSAID else part.get("text")
    return part if isinstance(part, str) else None
