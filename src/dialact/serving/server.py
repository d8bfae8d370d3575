"""Runs the app on uvicorn until a signal ends it."""

import ipaddress
import logging
import signal
import socket
from collections.abc import Callable

import uvicorn
from starlette.types import ASGIApp

from dialact.core.errors import DialactError
from dialact.serving.monitor import log


def serve(
    app: ASGIApp,
    host: str | None,
    port: int,
    exposed: bool = False,
    page: str = "",
    ready: Callable[[str], None] | None = None,
) -> None:
    """Without a host it listens on loopback, for a command that has no --host.

    Only an `exposed` app may listen elsewhere. `page` follows the address that is shown.
    """
    listener = _listen(host, port)
    address, port, *_ = listener.getsockname()
    if not (exposed or ipaddress.ip_address(address).is_loopback):
        listener.close()
        raise DialactError(
            f"other machines can reach {host}, so set DIALACT_API_KEY to a key for them to send. "
            "Behind a gateway that checks callers itself, give --no-api-key."
        )
    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    log.handlers, log.propagate = [handler], False
    log.setLevel(logging.INFO)
    for name in ("dialact", "python_multipart"):  # their warnings quote what they read
        logging.getLogger(name).setLevel(logging.CRITICAL)

    config = uvicorn.Config(app, log_level="warning", access_log=False, lifespan="off", ws="none")
    server = uvicorn.Server(config)
    # Once its requests are finished, uvicorn raises the signal again. That is no failure.
    signal.signal(signal.SIGTERM, server.handle_exit)
    url = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
    log.info("Serving on %s", url + page)
    if ready:
        ready(url)
    server.run([listener])


def _listen(host: str | None, port: int) -> socket.socket:
    flags, host = ("--port", "127.0.0.1") if host is None else ("--host or --port", host)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except (OSError, OverflowError, TypeError) as error:
        raise DialactError(
            f"cannot listen on {host}, port {port}: {error}. Choose another {flags}."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    return listener
