"""FraudArena's routes."""

from typing import Any

from cachetools import FIFOCache
from fastapi import FastAPI, Request, Response, WebSocket
from fastapi.responses import RedirectResponse
from pydantic import BaseModel

from casework.serving import Options
from fraudarena import GAME
from fraudarena.arena import ROLES
from fraudarena.arena.match import Match
from fraudarena.arena.seats.players import player
from fraudarena.arena.tasks import match_task
from fraudarena.models import ACTION_MODELS, OBSERVATION_MODELS, AdFraudState, AdReviewAction
from wrappers.fraudarena.api import TASK_FIELDS, add_match_routes, add_service_routes
from wrappers.fraudarena.matches import Lobby
from wrappers.fraudarena.seats import SeatHandler, SpectatorHandler
from wrappers.fraudarena.session import (
    NO_STATE,
    LastResults,
    ReviewHandler,
    ReviewReset,
    ReviewSession,
    RingDebrief,
)
from wrappers.shared.app import new_app
from wrappers.shared.callers import Callers
from wrappers.shared.openenv import add_openenv_routes
from wrappers.shared.resets import Worlds
from wrappers.shared.server import Server
from wrappers.shared.sockets import Sockets

COOKIE = "fraudarena_session"
ROLE_DESCRIPTIONS = {
    "fraudster": "Slips fraudulent ads into the queue, and adapts to the verdicts.",
    "investigator": "Buys evidence about ads, gives verdicts and links rings.",
    "auditor": "Reads the whole record afterwards, and flags either side's faults.",
}
LISTED_FIELDS = ("phase", "round_number", "done", "connected_roles")
NO_RESULT = {"error": "You have finished no episode or match yet.", "grader_score": None}
USUAL_REVIEW = ReviewReset()


class StepRequest(BaseModel):
    action: AdReviewAction


def create_app(options: Options) -> FastAPI:
    app = new_app("FraudArena", GAME, options)
    worlds, sockets = Worlds(GAME, options), Sockets(options)
    results: LastResults = FIFOCache(options.max_episodes)
    callers: Callers[ReviewSession] = Callers(
        COOKIE, options, on_end=lambda caller, session: results.update({caller: session.result()})
    )
    lobby = Lobby(options, worlds, results)

    add_review_routes(app, worlds, callers)
    add_seat_routes(app, lobby, sockets, callers)
    add_service_routes(app, lobby, sockets)
    add_match_routes(app, lobby, callers)
    add_openenv_routes(
        app,
        ReviewSession,
        sockets,
        lambda socket: ReviewHandler(worlds, results, callers.caller(socket)),
    )

    @app.get("/tasks")
    async def tasks() -> dict[str, Any]:
        endpoints = {f"{role}_ws": f"/ws/{role}" for role in ROLES}
        return {
            "tasks": worlds.listing(TASK_FIELDS),
            "action_schema": AdReviewAction.model_json_schema(),
            "roles": {role: role_listing(role) for role in ROLES},
            "multi_agent_endpoints": endpoints | {"matches": "/matches", "grader": "/grader"},
        }

    @app.get("/grader")
    async def grader(request: Request) -> dict[str, Any]:
        return results.get(callers.caller(request), NO_RESULT)

    @app.get("/matches")
    async def matches() -> dict[str, Any]:
        listings = (hosted.listing() for hosted in lobby.live.values())
        active = {one["match_id"]: {name: one[name] for name in LISTED_FIELDS} for one in listings}
        return {"active_matches": active}

    @app.get("/health")
    async def health() -> dict[str, str]:
        return {"status": "healthy"}

    @app.get("/", include_in_schema=False)
    @app.get("/web", include_in_schema=False)
    @app.get("/investigate", include_in_schema=False)
    async def home(request: Request) -> Response:
        return RedirectResponse(f"ui?{request.url.query}".removesuffix("?"), 302)

    return app


def add_review_routes(app: FastAPI, worlds: Worlds, callers: Callers[ReviewSession]) -> None:
    @app.post("/step")
    async def step(request: Request, body: StepRequest) -> Response:
        return callers.step(request, body.action)

    @app.post("/reset")
    async def reset(request: Request, body: ReviewReset = USUAL_REVIEW) -> Response:
        session = ReviewSession(worlds.choose(body))
        return callers.start(request, session, session.reply())

    @app.get("/state")
    async def state(request: Request) -> AdFraudState:
        session = callers.find(request)
        return session.state() if session else NO_STATE

    @app.get("/debrief")
    async def debrief(request: Request) -> RingDebrief:
        return callers.require(request).debrief()


def add_seat_routes(app: FastAPI, lobby: Lobby, sockets: Sockets, callers: Callers[Any]) -> None:
    @app.websocket("/ws/spectator")
    async def watch(socket: WebSocket) -> None:
        await sockets.serve(socket, SpectatorHandler(lobby, socket, callers.caller(socket)))

    async def sit(socket: WebSocket) -> None:
        role = socket.url.path.rpartition("/")[2]
        await sockets.serve(socket, SeatHandler(lobby, socket, callers.caller(socket), role))

    for role in ROLES:
        app.add_api_websocket_route(f"/ws/{role}", sit)


def role_listing(role: str) -> dict[str, Any]:
    return {
        "description": ROLE_DESCRIPTIONS[role],
        "ws": f"/ws/{role}",
        "action_schema": ACTION_MODELS[role].model_json_schema(),
        "observation_schema": OBSERVATION_MODELS[role].model_json_schema(),
    }


class ArenaServer(Server):
    def rehearse(self) -> None:
        super().rehearse()
        match = Match(match_task())
        match.reset(seed=0)
        players = {role: player(match, role, "reference", seed=0) for role in ROLES}
        match.refuse(ROLES[0], "an invalid move, which has a rule of its own")
        while role := match.turn:
            match.step(role, players[role]())
            match.observation(role)
        match.debrief()


SERVER = ArenaServer(GAME, create_app, port=8000)
