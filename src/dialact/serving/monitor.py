"""Metrics and the log. Neither holds anything that a client wrote."""

import logging
import time
import traceback
from collections.abc import Collection
from http import HTTPMethod

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

log = logging.getLogger("dialact.serving")

_BUCKETS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300)
_CLIENT_LEFT = 499


class Metrics:
    def __init__(self) -> None:
        self.registry = own = CollectorRegistry()
        ProcessCollector(registry=own)
        self.requests = Counter("dialact_requests", "Requests", ["route", "status"], registry=own)
        self.seconds = Histogram(
            "dialact_request_seconds", "Time to answer", ["route"], buckets=_BUCKETS, registry=own
        )
        self.words = Counter("dialact_words", "Words tagged", registry=own)
        self.open = Gauge("dialact_open_requests", "POST requests not yet answered", registry=own)


class Monitor:
    """Counts and logs each request. An exception is logged without its message."""

    def __init__(self, app: ASGIApp, metrics: Metrics, routes: Collection[str]) -> None:
        self.app, self.metrics, self.routes = app, metrics, routes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        route = scope["path"] if scope["path"] in self.routes else "other"
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else "other"
        started, status = time.perf_counter(), _CLIENT_LEFT

        async def watched(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        self.metrics.open.inc(method == "POST")
        try:
            await self.app(scope, receive, watched)
        except Exception as error:
            frames = "".join(traceback.format_tb(error.__traceback__))
            log.error("%s in\n%s", type(error).__name__, frames)
            if status == _CLIENT_LEFT:
                detail = "a fault in dialact. The service's log says where."
                await JSONResponse({"detail": detail}, 500)(scope, receive, watched)
        finally:
            seconds = time.perf_counter() - started
            self.metrics.open.dec(method == "POST")
            self.metrics.requests.labels(route, status).inc()
            self.metrics.seconds.labels(route).observe(seconds)
            if route not in ("/health", "/metrics"):
                log.info("%s %s %d %.3f s", method, route, status, seconds)
