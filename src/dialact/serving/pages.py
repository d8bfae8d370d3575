"""What the service's front page and the review page share."""

import json
import re
from pathlib import Path

from fastapi import Response

from dialact.report.page import page

_ASSETS = Path(__file__).with_name("assets")
_EDITOR = (
    "editor.css",
    "talk.js",
    "turns.js",
    "picker.js",
    "speakers.js",
    "rows.js",
    "panel.js",
    "editor.js",
)

_FLAGS = "column|input-format|tier|speaker|merge|pair|rttm|encoding"
_FLAG = rf"(?:--(?:{_FLAGS})\b|dialact inspect)"
_IN_SENTENCE = r"(?:(?![.?] ).)*"
_ALTERNATIVE = re.compile(rf",? (?:or|for) (?:(?! or |[.?] ).)*?{_FLAG}{_IN_SENTENCE}")
_ADVICE = re.compile(rf"(?<=[.?]) {_IN_SENTENCE}?{_FLAG}{_IN_SENTENCE}\.?")


def editing_page(title: str, name: str, data: object, *scripts: str) -> str:
    """The page `name`.html with the editing view, these scripts, and then `name`.js."""
    body = "".join((_ASSETS / f"{part}.html").read_text("utf-8") for part in (name, "editor"))
    assets = [_ASSETS / asset for asset in (*_EDITOR, *scripts, f"{name}.js")]
    return page(title, body, data, assets, online=True)


def as_json(content: object, status: int = 200) -> Response:
    """As ASCII, which also carries the half emoji that a JSON transcript may hold."""
    return Response(json.dumps(content), status, media_type="application/json")


def without_flags(message: str) -> str:
    """A reader's message, less the advice that only the command can follow."""
    if (plain := _ADVICE.sub("", _ALTERNATIVE.sub("", message))) == message:
        return message
    stop = "" if plain.endswith((".", "?")) else "."
    return f"{plain}{stop} The dialact command has more options."
