"""The page and its calls as a web application. `Guard` decides who reaches it."""

import json
import logging
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import HTMLResponse, Response
from starlette.routing import Route

from citeproof.api import Reviews
from citeproof.api.answer_file import MAX_ANSWER_BYTES
from citeproof.api.base import Workspace
from citeproof.formats.wording import FOR_READERS, Wording
from citeproof.library import Painter
from citeproof.workbench.assembly import assemble
from citeproof.workbench.desk import CALLS, Desk
from citeproof_shared.errors import UserError

_MOST_BYTES_IN_A_CALL = 2_000_000
_CRASH = "CiteProof failed unexpectedly. Its terminal or log has the details."
_LISTS_OF_PAPERS = frozenset({"changed_since", "reasons_differ"})
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Routes:
    """Serves one reviewer. With a `review_id` it serves that review alone, and otherwise lists them all."""

    workspace: Workspace
    reviewer: str
    review_id: str | None
    painter: Painter

    def app(self) -> Starlette:
        """Return the application."""
        app = Starlette(
            routes=[
                Route("/", self._page),
                Route("/{review}/answers", self._answers, methods=["POST"], max_body_size=MAX_ANSWER_BYTES),
                Route("/{review}/{call}", self._call, methods=["POST"], max_body_size=_MOST_BYTES_IN_A_CALL),
            ]
        )
        app.router.redirect_slashes = False
        return app

    def _page(self, request: Request) -> Response:
        review_id = self.review_id or request.query_params.get("review")
        given: dict[str, object] = {"reviewer": self.reviewer}
        try:
            if review_id:
                given |= self._desk(review_id).heading()
            else:
                given["listed"] = Reviews.of_workspace(self.workspace).list_all()
        except UserError as error:
            given["error"] = error.message
        page = assemble(given, is_served=True)
        return HTMLResponse(page.html, headers={"Content-Security-Policy": f"{page.policy}; frame-ancestors 'none'"})

    async def _call(self, request: Request) -> Response:
        body = await request.body()
        return await _reply(partial(self._run, request.path_params["review"], request.path_params["call"], body))

    async def _answers(self, request: Request) -> Response:
        body = await request.body()
        return await _reply(partial(self._take_answers, request.path_params["review"], body))

    def _take_answers(self, review_id: str, body: bytes) -> object:
        desk = self._desk(review_id)
        return _for_readers(desk.take_answers(body), desk.wording())

    def _run(self, review_id: str, name: str, body: bytes) -> object:
        try:
            arguments = json.loads(body)
        except (ValueError, RecursionError):
            arguments = None
        if name not in CALLS or not isinstance(arguments, dict):
            raise UserError("invalid_input", "The workbench has no such call. Reload the page.")
        desk = self._desk(review_id)
        return _for_readers(getattr(desk, name)(**arguments), desk.wording())

    def _desk(self, review_id: str) -> Desk:
        if self.review_id not in (None, review_id):
            raise UserError("invalid_review_id", "This workbench was opened for another review.")
        return Desk(self.workspace, review_id, self.reviewer, self.painter)


def _for_readers(result: object, words: Wording) -> object:
    """Word a result's warnings anew, and name the papers that it tells of."""
    if not isinstance(result, dict) or "warnings" not in result:
        return result
    worded = {**result, "warnings": [words.message(warning) for warning in result["warnings"]]}
    for name in _LISTS_OF_PAPERS.intersection(result):
        worded[name] = [{**row, "paper": words.paper(row["paper_ref"])} for row in result[name]]
    return worded


async def _reply(work: Callable[[], object]) -> Response:
    """Do the work off the event loop. The reply is sent only after its transaction is committed."""
    content: dict[str, object]
    try:
        content = {"result": await run_in_threadpool(work)}
        status = 200
    except UserError as error:
        content = {"code": error.code, "error": FOR_READERS.message(error.message)}
        status = 400
    except Exception:
        _log.exception("A call of the workbench failed")
        content = {"code": "internal_error", "error": _CRASH}
        status = 500
    return Response(json.dumps(content), status, media_type="application/json")
