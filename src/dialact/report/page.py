"""Self-contained HTML pages. Users' text travels as JSON, and scripts insert it only as text."""

import base64
import hashlib
import html
import json
from collections.abc import Sequence
from pathlib import Path

from dialact.formats.markup import printable

ASSETS = Path(__file__).with_name("assets")
_SHARED = ("report.css", "report.js", "player.js", "timeline.js", "transcript.js", "tables.js")
_ESCAPES = str.maketrans({character: f"\\u{ord(character):04x}" for character in "<>&"})
_PAGE = """\
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; \
form-action 'none'; media-src 'self' file: blob:; \
connect-src {connect}; style-src {style_hash}; script-src {script_hash}">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
<noscript><p>This page needs JavaScript. Open it in a browser.</p></noscript>
{body}
<script id="data" type="application/json">{data}</script>
<script type="module">{script}</script>
</body>
</html>
"""


def page(title: str, body: str, data: object, assets: Sequence[Path], online: bool = False) -> str:
    """A page with the report's style and scripts, and then those among `assets`."""
    assets = [*(ASSETS / name for name in _SHARED), *assets]
    style, script = (
        "\n".join(path.read_text("utf-8") for path in assets if path.suffix == suffix)
        for suffix in (".css", ".js")
    )
    return _PAGE.format(
        title=html.escape(printable(title)),
        body=body,
        data=json.dumps(data, separators=(",", ":")).translate(_ESCAPES),
        connect="'self'" if online else "'none'",
        style=style,
        style_hash=_allowed(style),
        script=script,
        script_hash=_allowed(script),
    )


def _allowed(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
