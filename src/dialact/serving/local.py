"""Keeps the review page to whoever started it, to this machine, and to its own origin."""

import re
import secrets

from starlette.datastructures import Headers, QueryParams
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from dialact.serving.pages import as_json

_LOOPBACK = re.compile(r"(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?", re.IGNORECASE)
_LARGEST = 100_000  # bytes; an edit takes about a hundred


class OnlyLocal:
    """Any port will do, since an SSH tunnel may use another. A foreign name is DNS rebinding.

    The token travels in the address, since a cookie would go to every port of the machine.
    """

    def __init__(self, app: ASGIApp) -> None:
        self.app, self._token, self._ticket = app, secrets.token_urlsafe(), ""

    @property
    def page(self) -> str:
        return f"/?token={self._token}"

    def ticketed(self) -> str:
        """A way to the page that works once, since others can read a browser's command line."""
        self._ticket = secrets.token_urlsafe()
        return f"/?ticket={self._ticket}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers, query = Headers(scope=scope), QueryParams(scope["query_string"])
        host, size = headers.get("host", ""), headers.get("content-length", "")
        own = f"http://{host}"
        by_link = scope["path"] == "/" and headers.get("sec-fetch-mode") == "navigate"
        from_here = by_link or headers.get("sec-fetch-site", "none") in ("none", "same-origin")
        app = self.app
        if not (_LOOPBACK.fullmatch(host) and headers.get("origin", own) == own and from_here):
            detail = "the workspace answers only its own page, at 127.0.0.1 or localhost"
            app = as_json({"detail": detail}, 403)
        elif _matches(query.get("ticket"), self._ticket):
            app, self._ticket = RedirectResponse(self.page, 303), ""
        elif not _matches(query.get("token"), self._token):
            detail = "Open the whole address that dialact review printed when it last started."
            whole = scope["path"] == "/"
            app = PlainTextResponse(detail, 401) if whole else as_json({"detail": detail}, 401)
        elif scope["method"] == "POST" and not (size.isdigit() and int(size) <= _LARGEST):
            app = as_json({"detail": f"a request must state a size of at most {_LARGEST:,}"}, 413)
        await app(scope, receive, send)


def _matches(offered: str | None, secret: str) -> bool:
    return bool(secret) and secrets.compare_digest((offered or "").encode(), secret.encode())
