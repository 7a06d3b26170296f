"""CloudSense's routes."""

from typing import Any

from fastapi import FastAPI, Request, Response

from casework.serving import Options
from cloudsense import GAME
from cloudsense.models import CloudObservation, CloudState, StepResult
from wrappers.cloudsense.session import CloudHandler, CloudSession, HttpAction
from wrappers.shared.app import API_VERSION, new_app, page
from wrappers.shared.callers import Callers
from wrappers.shared.http import json_response
from wrappers.shared.messages import dumps, validate
from wrappers.shared.openenv import add_openenv_routes
from wrappers.shared.refusals import Cause, RefusalError
from wrappers.shared.resets import NO_CHOICES, ResetRequest, Worlds
from wrappers.shared.server import Server
from wrappers.shared.session import Debrief
from wrappers.shared.sockets import Sockets

COOKIE = "cloudsense_session"
STATUSES = {Cause.NO_EPISODE: 400, Cause.OUT_OF_TURN: 400}
IDENTITY = {"name": GAME.name, "version": API_VERSION}
TASK_FIELDS = ("id", "difficulty", "max_steps", "description")
RESET_QUERY = [
    {"name": name, "in": "query", "schema": {"type": kind}}
    for name, kind in (("task_id", "string"), ("seed", "integer"), ("split", "string"))
]


def create_app(options: Options) -> FastAPI:
    app = new_app("CloudSense", GAME, options, STATUSES)
    worlds = Worlds(GAME, options)
    callers: Callers[CloudSession] = Callers(COOKIE, options)

    @app.post("/step", response_model=StepResult)
    async def step(request: Request, body: HttpAction) -> Response:
        return callers.step(request, body)

    @app.post("/reset", response_model=CloudObservation, openapi_extra={"parameters": RESET_QUERY})
    async def reset(request: Request, body: ResetRequest = NO_CHOICES) -> Response:
        session = CloudSession(worlds.choose(with_query(body, request)))
        return callers.start(request, session, session.observation_json())

    @app.get("/state", response_model=CloudState)
    async def state(request: Request) -> Response:
        session = callers.find(request)
        return json_response(dumps(session.state() if session else CloudState()))

    @app.post("/close")
    async def close(request: Request) -> dict[str, str]:
        callers.close(request)
        return {"status": "closed"}

    @app.get("/debrief")
    async def debrief(request: Request) -> Debrief:
        return callers.require(request).debrief()

    @app.get("/tasks")
    async def tasks() -> list[dict[str, Any]]:
        return worlds.listing(TASK_FIELDS)

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "ok"}

    @app.get("/status")
    async def status() -> dict[str, str]:
        return {"status": "ok", **IDENTITY}

    @app.get("/version")
    async def version() -> dict[str, str]:
        return {**IDENTITY, "api": "v1"}

    @app.get("/", include_in_schema=False)
    async def home() -> Response:
        return page(GAME)

    add_openenv_routes(app, CloudSession, Sockets(options), lambda _: CloudHandler(worlds))
    return app


def with_query(body: ResetRequest, request: Request) -> ResetRequest:
    query = validate(
        ResetRequest, {key: text for key, text in request.query_params.items() if text}
    )
    chosen = body.model_dump(exclude_defaults=True)
    for key, value in query.model_dump(exclude_defaults=True).items():
        if chosen.setdefault(key, value) != value:
            raise RefusalError(Cause.BAD_RESET, f"The query and the body differ on {key}.")
    return ResetRequest(**chosen)


SERVER = Server(GAME, create_app, port=7860)
