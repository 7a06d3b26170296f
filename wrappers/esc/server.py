"""ESC's routes. Over HTTP the cookies hold each episode."""

import os
import secrets
import sys
from importlib.metadata import version

from fastapi import FastAPI, Request, Response
from pydantic import BaseModel

from casework.llm.threads import in_thread
from casework.serving import Options
from esc import GAME
from esc.models import Action, ResetResult, State, StepResult, TaskInfo
from wrappers.esc.cookies import CookieJar
from wrappers.esc.replays import PlayedTurns
from wrappers.esc.session import ESCSession
from wrappers.shared.app import new_app, page
from wrappers.shared.http import json_response
from wrappers.shared.messages import dumps
from wrappers.shared.openenv import EpisodeHandler, add_openenv_routes
from wrappers.shared.resets import NO_CHOICES, ResetRequest, Worlds
from wrappers.shared.server import Server
from wrappers.shared.session import Debrief
from wrappers.shared.sockets import Sockets

SECRET_VARIABLE = "ESC_SESSION_SECRET"
NAME = "emotional-support-conversations"
ENDPOINTS = ("/reset", "/step", "/state", "/tasks", "/ui")


class StepRequest(BaseModel):
    action: Action


def create_app(options: Options) -> FastAPI:
    app = new_app("ESC", GAME, options)
    worlds = Worlds(GAME, options)
    jar, played = CookieJar(session_secret(), worlds), PlayedTurns()

    @app.post("/step", response_model=StepResult)
    async def step(request: Request, body: StepRequest) -> Response:
        session = jar.read(request)
        played.require_unplayed(session, lambda: jar.written_at(request))
        if worlds.call_models:
            played.note(session, under_way=1)  # or the same cookie could be played meanwhile
            await in_thread(session.step, body.action)
        else:
            session.step(body.action)
        response = json_response(session.step_json())
        jar.write(session, request, response)
        played.note(session)
        return response

    @app.post("/reset", response_model=ResetResult)
    async def reset(request: Request, body: ResetRequest = NO_CHOICES) -> Response:
        session = ESCSession(worlds.choose(body))
        response = json_response(dumps(session.episode.reset_result()))
        jar.write(session, request, response)
        return response

    @app.get("/state")
    async def state(request: Request) -> State:
        return jar.read(request).state()

    @app.get("/debrief")
    async def debrief(request: Request) -> Debrief:
        return jar.read(request).debrief()

    @app.get("/tasks")
    async def tasks() -> dict[str, list[TaskInfo]]:
        return {"tasks": [task.listing for task in worlds.tasks.values()]}

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "healthy"}

    @app.get("/")
    async def home(request: Request) -> Response:
        """The page for a browser, and a summary for anything else."""
        about = {"name": NAME, "version": version("casework"), "endpoints": ENDPOINTS}
        wants_page = "text/html" in request.headers.get("accept", "")
        summary = json_response(dumps({**about, "tasks": list(worlds.tasks)}))
        response = page(GAME) if wants_page else summary
        response.headers["Vary"] = "Accept"
        return response

    add_openenv_routes(
        app, ESCSession, Sockets(options), lambda _: EpisodeHandler(ESCSession, worlds)
    )
    return app


def session_secret() -> str:
    if secret := os.environ.get(SECRET_VARIABLE):
        return secret
    print(
        f"{SECRET_VARIABLE} is not set, so this run uses a random secret. "
        "Its cookies will not work on another replica or after a restart.",
        file=sys.stderr,
    )
    return secrets.token_urlsafe()


SERVER = Server(GAME, create_app, port=7860)
