"""Dialogue act recognition: cut a conversation into functional segments and label each.

>>> import dialact
>>> tagger = dialact.load()
>>> tagged = tagger.tag(dialact.read("examples/call.csv"))
>>> [segment.act for segment in tagged if segment.text == "Thank you."]
['thanks']

The names in `__all__` are the public interface. Everything in the subpackages is private.
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from dialact.core.conversation import Conversation, Links, Segment
from dialact.core.errors import DialactError
from dialact.core.version import __version__
from dialact.core.words import Word

if TYPE_CHECKING:
    from dialact.api import compare, find, link, summarise, write_report
    from dialact.formats.transcript import read, read_all
    from dialact.runtime.stream import Stream
    from dialact.runtime.tagger import Tagger, load

# These libraries report their use unless told otherwise before they are imported.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("DISABLE_SAFETENSORS_CONVERSION", "1")  # or it asks a service to convert
os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")

__all__ = [
    "Conversation",
    "DialactError",
    "Links",
    "Segment",
    "Stream",
    "Tagger",
    "Word",
    "__version__",
    "compare",
    "find",
    "link",
    "load",
    "read",
    "read_all",
    "summarise",
    "write_report",
]

# Imported on first use, so that commands without a model don't wait for ONNX Runtime.
_HOMES = {
    "read": "formats.transcript",
    "read_all": "formats.transcript",
    "load": "runtime.tagger",
    "Tagger": "runtime.tagger",
    "Stream": "runtime.stream",
    **dict.fromkeys(("compare", "find", "link", "summarise", "write_report"), "api"),
}


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'dialact' has no attribute {name!r}")
        return getattr(import_module(f"dialact.{_HOMES[name]}"), name)
