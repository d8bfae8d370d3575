"""The routes."""

import asyncio
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Query, Request, Response, UploadFile
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.security import APIKeyHeader, HTTPBearer
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from dialact.bundle.bundled import Choice, reachable
from dialact.core.errors import DialactError
from dialact.core.version import __version__
from dialact.formats.source import LARGEST_FILE, Upload
from dialact.runtime.tagger import load
from dialact.serving import drafts, schemas
from dialact.serving.guard import OPEN, Guard, Limits
from dialact.serving.monitor import Metrics, Monitor
from dialact.serving.pages import as_json, editing_page
from dialact.serving.work import Work

_UNPACKS = 10  # an Office file may unpack to this many times the size limit
_PROBLEMS: dict[int | str, dict[str, Any]] = {
    status: {"model": schemas.Problem, "description": description}
    for status, description in {
        400: "The body cannot be parsed",
        401: "The API key is missing or wrong",
        408: "The body arrived too slowly",
        413: "The body is over the size limit",
        422: "The content is not a transcript, or a setting is wrong",
        503: "The queue is full; see Retry-After",
    }.items()
}


def create_app(
    model: Choice, threads: int, limits: Limits, recogniser: str | None = None
) -> FastAPI:
    metrics = Metrics()
    work = Work(load(model, threads=threads), metrics.words, model, recogniser)
    tagsets = [
        {"name": name, "tags": [asdict(tag) for tag in head.tags]}
        for name, head in reachable(model).items()
    ]
    front = editing_page("dialact", "front", {"largest": limits.largest}, "drafts.js")
    opener = drafts.Opener(model, threads, metrics.words, recogniser)
    places = asyncio.Semaphore(limits.running)
    schemes = HTTPBearer(auto_error=False), APIKeyHeader(name="X-API-Key", auto_error=False)
    keyed = [Depends(scheme) for scheme in schemes if limits.api_key]  # for OpenAPI only
    locked: dict[int | str, dict[str, Any]] = {401: _PROBLEMS[401]}
    app = FastAPI(
        title="dialact",
        summary="Cuts conversations into functional segments and labels their dialogue acts.",
        version=__version__,
        docs_url=None,  # those pages would load scripts from other hosts
        redoc_url=None,
    )

    async def answer(request: Request, task: Callable[[], object]) -> Response:
        async with places:
            if await request.is_disconnected():
                return Response(status_code=499)
            return await run_in_threadpool(lambda: as_json(task()))

    async def uploaded(file: UploadFile) -> Upload:
        largest = min(limits.largest * _UNPACKS, LARGEST_FILE)
        return Upload(file.filename or "upload", await file.read(), largest)

    @app.post("/v1/tag", response_model=schemas.Segments, responses=_PROBLEMS, dependencies=keyed)
    async def tag(body: schemas.TagRequest, request: Request) -> Response:
        """Tag one conversation, given as turns."""
        if request.query_params:
            raise DialactError("put this route's settings in the JSON body, not the query string")
        return await answer(request, partial(work.turns, body))

    @app.post(
        "/v1/tag/file", response_model=schemas.FileSegments, responses=_PROBLEMS, dependencies=keyed
    )
    async def tag_file(
        file: UploadFile, settings: Annotated[schemas.FileSettings, Query()], request: Request
    ) -> Response:
        """Tag a transcript in any format that `dialact tag` reads from one file."""
        if len((await request.form()).multi_items()) > 1:
            raise DialactError("send one form field, `file`, and put settings in the query string")
        return await answer(request, partial(work.file, await uploaded(file), settings))

    @app.post("/v1/find", response_model=schemas.Found, responses=_PROBLEMS, dependencies=keyed)
    async def find(body: schemas.FindRequest, request: Request) -> Response:
        """Tag conversations, and list the matching segments as `dialact find` does."""
        return await answer(request, partial(work.find, body))

    @app.post("/v1/compare", response_model=schemas.Rows, responses=_PROBLEMS, dependencies=keyed)
    async def compare(body: schemas.CompareRequest, request: Request) -> Response:
        """Tag conversations, and compare their groups as `dialact summary --by` does."""
        return await answer(request, partial(work.compare, body))

    @app.get("/v1/tagsets", response_model=schemas.TagSets, responses=locked, dependencies=keyed)
    async def list_tagsets() -> Response:
        """The model's tag sets, with each tag's name and definition."""
        return as_json({"tagsets": tagsets})

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers as soon as the model is loaded, also when the queue is full."""
        return {"status": "ok", "version": __version__}

    @app.get("/metrics", response_class=Response, responses=locked, dependencies=keyed)
    async def prometheus_metrics() -> Response:
        """Requests, their durations and the words tagged, for Prometheus."""
        return Response(generate_latest(metrics.registry), media_type=CONTENT_TYPE_LATEST)

    @app.get("/", include_in_schema=False)
    async def front_page() -> Response:
        return HTMLResponse(front, headers={"x-frame-options": "DENY"})

    @app.post("/page/open", include_in_schema=False)
    async def open_draft(file: UploadFile, tagset: str, keep: bool, request: Request) -> Response:
        return await answer(request, partial(opener, await uploaded(file), tagset, keep))

    @app.post("/page/edit", include_in_schema=False)
    async def edit_draft(body: drafts.Editing, request: Request) -> Response:
        return await answer(request, body.change)

    @app.post("/page/records", include_in_schema=False)
    async def draft_records(body: drafts.Draft, request: Request) -> Response:
        return await answer(request, body.records)

    @app.exception_handler(DialactError)
    async def mistake(_: Request, error: DialactError) -> Response:
        return as_json({"detail": str(error)}, 422)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        return as_json({"detail": _explain(error.errors()[0])}, 422)

    app.add_middleware(Guard, limits=limits)
    routes = {*OPEN, *app.openapi()["paths"], "/page/open", "/page/edit", "/page/records"}
    app.add_middleware(Monitor, metrics=metrics, routes=routes)
    return app


def _explain(error: dict[str, Any]) -> str:
    _, *steps = error["loc"]
    if error["type"] == "json_invalid":
        return f"the body is not valid JSON: {error['ctx']['error']}, at character {steps[0]}"
    if not steps:
        return 'send {"turns": [{"speaker": ..., "text": ...}]} with Content-Type: application/json'
    if steps == ["file"]:
        return "send the transcript as the form field `file`, as `curl -F file=@call.vtt` does"
    place = "".join(
        f"[{step}]" if isinstance(step, int) else f".{step}"
        for step in steps[: 5 if steps[0] == "conversations" else 3]
    )
    return f"{place[1:]:.100}: {error['msg']}"
