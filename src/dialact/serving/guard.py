"""Admits a request or refuses it, before any of its body is parsed."""

import asyncio
import json
import secrets
from contextlib import suppress
from dataclasses import dataclass

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

OPEN = ("/", "/health", "/openapi.json")  # these need no key

_LINGER_SECONDS = 5


@dataclass(frozen=True)
class Limits:
    api_key: str | None
    largest: int  # bytes in a request's body
    running: int
    queue: int
    upload_seconds: float = 60


class Refusal(Exception):
    def __init__(self, status: int, detail: str, headers: dict[str, str] | None = None) -> None:
        self.status, self.detail, self.headers = status, detail, headers or {}


class Guard:
    """A request holds its place from its first byte to its answer, which bounds memory too."""

    def __init__(self, app: ASGIApp, limits: Limits) -> None:
        self.app, self.limits = app, limits
        self.admitted = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            headers = Headers(scope=scope)
            if scope["path"] not in OPEN:
                self._check_key(headers)
            if scope["method"] == "POST":
                self._check_size(int(headers.get("content-length", 0)))
                await self._admit(scope, receive, send)
            else:
                await self.app(scope, receive, send)
        except Refusal as refusal:
            await _refuse(refusal, receive, send)

    def _check_key(self, headers: Headers) -> None:
        if key := self.limits.api_key:
            scheme, _, token = headers.get("authorization", "").partition(" ")
            offered = token * (scheme.lower() == "bearer"), headers.get("x-api-key", "")
            if not any(secrets.compare_digest(o.strip().encode(), key.encode()) for o in offered):
                detail = "the API key is missing or wrong. Send `Authorization: Bearer KEY`."
                raise Refusal(401, detail, {"www-authenticate": "Bearer"})

    def _check_size(self, size: int) -> None:
        if size > (largest := self.limits.largest):
            raise Refusal(
                413,
                f"the request is larger than the limit of {largest / 1e6:g} MB. "
                "Split it, or start the service with a higher --max-mb.",
            )

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        if self.admitted >= self.limits.running + self.limits.queue:
            raise Refusal(503, "the queue is full. Try again shortly.", {"retry-after": "2"})
        self.admitted += 1
        try:
            if (body := await self._body(receive)) is not None:
                unread: list[Message] = [{"type": "http.request", "body": body}]

                async def replay() -> Message:
                    return unread.pop() if unread else await receive()

                await self.app(scope, replay, send)
        finally:
            self.admitted -= 1

    async def _body(self, receive: Receive) -> bytes | None:
        """The whole body, or None if the client left."""
        body = bytearray()
        try:
            async with asyncio.timeout(seconds := self.limits.upload_seconds):
                while (message := await receive())["type"] == "http.request":
                    body += message.get("body", b"")
                    self._check_size(len(body))
                    if not message.get("more_body"):
                        return bytes(body)
        except TimeoutError:
            raise Refusal(408, f"the request took over {seconds:g} s to arrive") from None
        return None


async def _refuse(refusal: Refusal, receive: Receive, send: Send) -> None:
    body = json.dumps({"detail": refusal.detail}).encode()
    headers = refusal.headers | {
        "content-type": "application/json",
        "content-length": str(len(body)),
        "connection": "close",
    }
    raw = [(name.encode(), value.encode()) for name, value in headers.items()]
    await send({"type": "http.response.start", "status": refusal.status, "headers": raw})
    await send({"type": "http.response.body", "body": body, "more_body": True})
    # Closing on a client that is still sending would reset the connection, and lose the answer.
    with suppress(TimeoutError):
        async with asyncio.timeout(_LINGER_SECONDS):
            while (await receive()).get("more_body"):
                pass
    await send({"type": "http.response.body"})
