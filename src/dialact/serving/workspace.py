"""The routes of `dialact review`. They serve its page alone, and may change between releases."""

import io
import shutil
import zipfile
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from fastapi import Body, Depends, FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, HTMLResponse

from dialact.core.errors import DialactError
from dialact.formats.catalogue import recording_of
from dialact.formats.replacing import STATE
from dialact.review.desk import Desk, Order, Stale, sign_in
from dialact.review.edits import Edit
from dialact.review.results import Results
from dialact.review.settling import listing
from dialact.review.store import Store
from dialact.serving.pages import as_json, editing_page
from dialact.text.notes import is_note

_MOST_DISPUTES = 100  # on the page at once

Number = Annotated[int, Body(embed=True, ge=0, lt=2**31)]
Count = Annotated[int, Query(ge=0, lt=2**31)]


@dataclass(frozen=True)
class Joining:
    name: str
    blind: bool | None = None


def create_app(
    store: Store, coder: str | None = None, all_blind: bool = False, left_out: Sequence[str] = ()
) -> FastAPI:
    """`left_out` has a message for each file that the workspace lacks, or has in an older form."""
    app = FastAPI(docs_url=None, redoc_url=None, openapi_url=None)
    title = store.path.resolve().parent.name

    def identity() -> str:
        return f"{store.setting('id')} {store.tagset.name}"

    def check_page(workspace: str) -> None:
        """A tab may outlive its server, and another workspace may then take the port."""
        if workspace != identity():
            raise DialactError("this page was opened for another workspace or tag set. Reload it.")

    def desk_of(
        coder: str, _: Annotated[None, Depends(check_page)], settling: bool = False
    ) -> Desk:
        desk = sign_in(store, coder, all_blind or None)
        return desk.settling() if settling else desk

    def whose(desk: Desk, everyones: bool) -> str | None:
        return None if everyones and desk.settling() else desk.coder

    def recording(conversation: int) -> Path | None:
        file = store.one("SELECT file FROM conversations WHERE id = ?", conversation)
        alone = file and len(store.conversations(file)) == 1
        path = recording_of(store.path.parent / file) if alone else None
        return path if path and path.is_file() else None

    At = Annotated[Desk, Depends(desk_of)]

    @app.get("/")
    def review_page() -> Response:
        data = {
            "workspace": identity(),
            "title": title,
            "tagset": asdict(store.tagset),
            "coders": [name for (name,) in store.run("SELECT name FROM coders ORDER BY name")],
            "coder": coder,
            "allBlind": all_blind,
            "leftOut": left_out,
        }
        html = editing_page(f"{title}: review", "review", data, "disputes.js")
        return HTMLResponse(html, headers={"x-frame-options": "DENY", "cache-control": "no-store"})

    @app.post("/api/coder", dependencies=[Depends(check_page)])
    def join(body: Joining) -> Response:
        desk = sign_in(store, body.name, all_blind or body.blind)
        return as_json({"name": desk.coder, "blind": desk.blind})

    @app.get("/api/progress")
    def progress(desk: At) -> Response:
        return as_json(desk.progress())

    @app.get("/api/view")
    def view(desk: At, conversation: Count) -> Response:
        return as_json(desk.view(conversation) | {"audible": bool(recording(conversation))})

    @app.get("/api/times")
    def times(_: At, conversation: Count, start: Count, stop: Count) -> Response:
        store.name(conversation)
        own = store.text(conversation).times[start:stop]
        return as_json({"start": own[0][0], "end": own[-1][1]} if own else {"start": None})

    @app.get("/api/recording")
    def sound(_: At, conversation: Count) -> Response:
        if not (path := recording(conversation)):
            raise DialactError("this transcript has no recording beside it")
        return FileResponse(path, headers={"cache-control": "no-store"})

    @app.get("/api/queue")
    def queue(desk: At, order: Order, size: Count) -> Response:
        return as_json(desk.queue(order, size))

    @app.get("/api/sampled")
    def sampled(desk: At) -> Response:
        return as_json(desk.sampled())

    @app.post("/api/edit")
    def make_edit(desk: At, conversation: Number, revision: Number, edit: Edit) -> Response:
        return as_json(desk.edit(conversation, revision, edit))

    @app.post("/api/undo")
    def undo(desk: At, last: Number) -> Response:
        return as_json(desk.undo(last))

    @app.get("/api/disputes")
    def list_disputes(desk: At) -> Response:
        return as_json({"last": desk.settling().last, **listing(store, _MOST_DISPUTES)})

    @app.post("/api/take")
    def take(
        desk: At,
        conversation: Number,
        revision: Number,
        start: Number,
        stop: Number,
        version: Annotated[tuple[str, int], Body()],
    ) -> Response:
        return as_json(desk.settling().take(conversation, revision, range(start, stop), *version))

    @app.get("/api/records")
    def records(desk: At, conversation: Count, settling: bool = False) -> Response:
        with store.transaction():
            found = Results(store, whose(desk, settling)).conversation(conversation, sampled=False)
        notes = ({"isNote": is_note(segment.words)} for segment in found)
        return as_json([own | note for own, note in zip(found.records(), notes, strict=True)])

    @app.get("/api/export")
    def export(desk: At, everyones: bool, format: Literal["jsonl"] | None = None) -> Response:
        with TemporaryDirectory() as scratch, zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
            with store.snapshot() as snapshot:
                notes = Results(snapshot, whose(desk, everyones)).export(Path(scratch), format)
            shutil.rmtree(scratch / STATE)
            for path in sorted(Path(scratch).rglob("*")):
                archive.write(path, path.relative_to(scratch), zipfile.ZIP_DEFLATED)
        headers = {"x-notes": bytes(as_json(notes[:5]).body).decode()}
        return Response(data.getvalue(), headers=headers, media_type="application/zip")

    @app.exception_handler(DialactError)
    async def mistake(_: Request, error: DialactError) -> Response:
        return as_json({"detail": str(error)}, 409 if isinstance(error, Stale) else 422)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> Response:
        return as_json({"detail": "the request was not understood. Reload the page."}, 422)

    return app
