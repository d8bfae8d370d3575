"""Serve tagging over HTTP, with a page for looking at results and correcting them."""

import os
from argparse import ArgumentParser, Namespace

from dialact.cli import inputs
from dialact.core.errors import DialactError
from dialact.core.extras import require

_KEY = "DIALACT_API_KEY"


def configure(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="default: 127.0.0.1, which only this machine reaches")
    add("--port", type=int, default=8000, metavar="N", help="default: 8000; 0 for any free one")
    inputs.add_model_flag(parser)
    inputs.add_recogniser_flag(add)
    add("--threads", type=int, metavar="N", help="default: the number of cores, up to 8")
    add("--api-key", metavar="KEY", help=f"require this key; {_KEY} keeps it out of `ps`")
    add("--no-api-key", action="store_true", help="let anyone who reaches --host use it")
    add("--max-mb", type=float, default=10, metavar="N", help="a request's limit (default: 10)")
    add("--queue", type=int, default=32, metavar="N", help="requests that may wait (default: 32)")


def run(options: Namespace) -> None:
    require("serve", "the service")
    if options.recogniser:
        require("audio", "--recogniser")
        from dialact.audio.recogniser import folder_of

        options.recogniser = str(folder_of(options.recogniser))
    key = os.environ.get(_KEY) if options.api_key is None else options.api_key
    if key is not None and not (key and all("!" <= character <= "~" for character in key)):
        raise DialactError("the API key must be one or more ASCII characters, without spaces")
    if not 0 < options.max_mb <= 500 or options.queue < 0:
        raise DialactError("--max-mb must be above 0 and at most 500, and --queue 0 or more")

    from dialact.core.machine import default_threads
    from dialact.serving.app import create_app
    from dialact.serving.guard import Limits
    from dialact.serving.server import serve

    threads = default_threads() if options.threads is None else options.threads
    # One more than the threads, so that one request is read while the others fill the cores.
    limits = Limits(key, round(options.max_mb * 1e6), threads + 1, options.queue)
    app = create_app(options.model, threads, limits, options.recogniser)
    serve(app, options.host, options.port, exposed=bool(key) or options.no_api_key)
