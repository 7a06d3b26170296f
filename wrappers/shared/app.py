"""The FastAPI application that each server starts from, and its page."""

from collections.abc import Mapping
from pathlib import Path

from fastapi import FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from casework.game import Game
from casework.serving import Options
from wrappers.shared.guard import Guard
from wrappers.shared.http import ID_HEADER, JsonRoute, StepShortcut, refusal_response
from wrappers.shared.refusals import Cause, RefusalError

API_VERSION = "1.0.0"  # OpenEnv reads its profile from this
PAGES = Path(__file__).parents[1] / "pages"
PAGE_POLICY = "default-src 'self'; base-uri 'none'; frame-ancestors 'none'"


def new_app(
    title: str, game: Game, options: Options, statuses: Mapping[Cause, int] | None = None
) -> FastAPI:
    """`statuses` are those in which this protocol differs from the usual ones."""
    app = FastAPI(title=title, summary=game.summary, version=API_VERSION)
    app.router.route_class = JsonRoute

    @app.exception_handler(RefusalError)
    async def refuse(request: Request, refusal: RefusalError) -> Response:
        status = (statuses or {}).get(refusal.cause, refusal.cause.value.status)
        return refusal_response(refusal, status)

    # A request meets these from the last to the first.
    app.add_middleware(StepShortcut, app.routes, refuse)
    app.add_middleware(Guard, options)
    if options.origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=options.origins,
            allow_credentials=True,
            allow_methods=["*"],
            allow_headers=["*"],
            expose_headers=[ID_HEADER],
        )
    app.mount("/static", StaticFiles(directory=PAGES))

    @app.get("/ui", include_in_schema=False)
    async def ui() -> Response:
        return page(game)

    return app


def page(game: Game) -> Response:
    return FileResponse(
        PAGES / f"{game.name}.html", headers={"Content-Security-Policy": PAGE_POLICY}
    )
