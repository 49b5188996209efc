"""What the labeller's page may ask of its server. No request names a file: recordings go by number."""

import json
import math
import threading
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response
from starlette.routing import Route

from rungwatch.capture.labels import class_name
from rungwatch.capture.labels.table import relative_path
from rungwatch.errors import RungwatchError
from rungwatch.review.labelling.labels_file import Edit, LabelsFile
from rungwatch.review.labelling.shelf import Shelf
from rungwatch.review.pages import render_page
from rungwatch.skeleton.labels import UNREVIEWED, Label

MOST_BYTES = 2**23
_MALFORMED = (AttributeError, LookupError, OverflowError, RecursionError, TypeError, ValueError)


class LabellerSite:
    def __init__(self, shelf: Shelf, file: LabelsFile, classes: Iterable[str], subject: str | None) -> None:
        self._shelf, self._file, self._subject = shelf, file, subject
        self._classes = [class_name(name) for names in classes for name in names.split(",")]
        self._saving = threading.Lock()
        self._saved: dict[str, int] = {}
        """For each tab, how many of its edits are in the file."""
        self._stage = ""
        self._videos: dict[int, Path | None] = {}

    def routes(self) -> list[Route]:
        return [
            Route("/", self._page),
            Route("/progress", lambda _: JSONResponse(self._stage)),
            Route("/class", lambda request: JSONResponse(class_name(request.query_params.get("name", "")))),
            Route("/recordings/{number:int}", self._recording),
            Route("/recordings/{number:int}/video", self._video),
            Route("/recordings/{number:int}/labels", self._labels),
            Route("/recordings/{number:int}/labels", self._edit, methods=["POST"]),
            Route("/recordings/{number:int}/zone", self._zone, methods=["POST"]),
        ]

    def _page(self, request: Request) -> Response:
        templates = self._shelf.model.templates if self._shelf.model else ()
        used = sorted({row.label for row in self._file.read() if row.label})
        classes = dict.fromkeys([*self._classes, *(template.label for template in templates), *used])
        data = {
            "names": self._shelf.names,
            "paths": [relative_path(name, self._file.path.absolute().parent) for name in self._shelf.names],
            "classes": [name for name in classes if name not in ("", UNREVIEWED)],
            "templates": [{"label": template.label, "unsafe": template.unsafe} for template in templates],
            "subject": self._subject,
            "file": self._file.path.name,
        }
        page = render_page("review/labeller.html", data, file=self._file.path)
        return HTMLResponse(page.encode(errors="replace"))

    def _recording(self, request: Request) -> Response:
        opened = self._shelf.open(self._number(request), self._note_progress)
        self._videos[opened.number] = opened.video
        return Response(json.dumps(opened.page_data), media_type="application/json")

    def _video(self, request: Request) -> Response:
        video = self._videos.get(self._number(request))
        if not video or not video.is_file():
            raise HTTPException(404)
        return FileResponse(video, media_type="video/mp4")

    def _labels(self, request: Request) -> Response:
        rows = self._file.rows_of(self._shelf.names[self._number(request)])
        fields = ("label", "start", "end", "person", "subject")
        return JSONResponse([{field: getattr(row, field) for field in fields} for row in rows])

    async def _edit(self, request: Request) -> Response:
        """The page sends every edit that it has no answer to, so none is lost or made twice."""
        name, body = self._shelf.names[self._number(request)], await _json_body(request)
        try:
            tab, first = str(body["tab"]), int(body["first"])
            edits = [
                Edit(*([_label(name, row) for row in edit[part]] for part in ("removed", "added")))
                for edit in body["edits"]
            ]
        except _MALFORMED as error:
            raise RungwatchError("That is not an edit of labels. Reload the page.") from error

        def save() -> Response:
            with self._saving:
                if new := edits[max(self._saved.get(tab, 0) - first, 0) :]:
                    self._file.apply(new)
                    self._saved[tab] = first + len(edits)
                return self._labels(request)

        return await run_in_threadpool(save)

    async def _zone(self, request: Request) -> Response:
        number, corners = self._number(request), await _json_body(request)
        await run_in_threadpool(self._shelf.save_zone, number, corners, self._note_progress)
        return JSONResponse(None)

    def _number(self, request: Request) -> int:
        number: int = request.path_params["number"]
        if number >= len(self._shelf.names):
            raise HTTPException(404)
        return number

    def _note_progress(self, stage: str, done: float) -> None:
        self._stage = f"{stage}: {done:.0%}"


async def _json_body(request: Request) -> Any:
    body = bytearray()
    async for piece in request.stream():
        body += piece
        if len(body) > MOST_BYTES:
            raise HTTPException(413)
    try:
        return json.loads(body)
    except _MALFORMED as error:
        raise RungwatchError("The request is not JSON. Reload the page.") from error


def _label(recording: str, row: dict[str, Any]) -> Label:
    """Raises one of `_MALFORMED` for a row that the labels file could not hold."""
    start, end = row["start"], row["end"]
    if (start, end) != (None, None):
        start, end = round(float(start), 6), round(float(end), 6)
        if not -math.inf < start < end < math.inf:
            raise ValueError("the times are out of order")
    label, subject, person = (
        None if row[field] is None else row[field].encode().decode().strip() or None
        for field in ("label", "subject", "person")
    )
    if not (name := class_name(label or "")) and start is not None:
        raise ValueError("a range needs a class")
    return Label(recording, name or None, start, end, subject, person)
