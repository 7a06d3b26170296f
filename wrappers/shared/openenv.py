"""The standard OpenEnv routes, which every server has."""

from collections.abc import Callable
from importlib.metadata import version
from typing import Any, Generic

from fastapi import FastAPI, Request, Response, WebSocket

from wrappers.shared.http import json_response, read_json
from wrappers.shared.messages import dumps, parse, validate
from wrappers.shared.refusals import Cause
from wrappers.shared.resets import LONGEST_ID, Worlds
from wrappers.shared.session import Session, SessionT, no_episode
from wrappers.shared.sockets import SocketHandler, Sockets, frame

METHOD_NOT_FOUND = -32601  # JSON-RPC's code


class EpisodeHandler(SocketHandler, Generic[SessionT]):
    """`/ws`: the socket owns its episode, which ends with it."""

    def __init__(self, kind: type[SessionT], worlds: Worlds) -> None:
        self.kind = kind
        self.worlds = worlds
        self._session: SessionT | None = None
        self.handlers = {
            "reset": self.reset,
            "step": self.step,
            "state": self.state,
            "debrief": lambda _: frame("debrief", self.session.debrief().model_dump_json()),
            "mcp": lambda request: frame("mcp", no_tools(request)),
        }

    @property
    def session(self) -> SessionT:
        if self._session is None:
            raise no_episode()
        return self._session

    def reset(self, data: dict[str, Any]) -> str:
        request = validate(self.kind.reset_model, data, Cause.BAD_RESET)
        self._session = self.kind(self.worlds.choose(request))
        return frame("observation", self._session.reply())

    def step(self, data: dict[str, Any]) -> str:
        action = validate(self.kind.game.text.action, data)
        self.session.step(action)
        return frame("observation", self.session.reply())

    def state(self, data: dict[str, Any]) -> str:
        session = self.session
        standard = {"episode_id": session.world.episode_id, "step_count": session.steps}
        return frame("state", dumps(session.state().model_dump(mode="json") | standard))

    def leave(self) -> None:
        # The handlers refer back to this object, so only a full collection would free the episode.
        self._session = None


class McpHandler(SocketHandler):
    def answer(self, text: str) -> str:
        return no_tools(parse(text))


def add_openenv_routes(
    app: FastAPI,
    kind: type[Session[Any]],
    sockets: Sockets,
    new_handler: Callable[[WebSocket], SocketHandler],
) -> None:
    @app.websocket("/ws")
    async def play(socket: WebSocket) -> None:
        await sockets.serve(socket, new_handler(socket))

    @app.get("/schema")
    async def schema() -> dict[str, Any]:
        return {
            # Some trainers take the bare title "Action" to mean that actions are MCP tool calls.
            "action": kind.game.text.action.model_json_schema() | {"title": f"{app.title}Action"},
            "observation": kind.observation_model.model_json_schema(),
            "state": kind.state_model.model_json_schema(),
        }

    @app.get("/metadata")
    async def metadata() -> dict[str, str | None]:
        blank = dict.fromkeys(("readme_content", "author", "documentation_url"))
        game = kind.game
        return {
            "name": game.name,
            "description": game.summary,
            "version": version("casework"),
        } | blank

    @app.post("/mcp")
    async def mcp(request: Request) -> Response:
        return json_response(no_tools(await read_json(request)))

    @app.websocket("/mcp")
    async def mcp_socket(socket: WebSocket) -> None:
        await sockets.serve(socket, McpHandler())


def no_tools(request: object) -> str:
    request_id = request.get("id") if isinstance(request, dict) else None
    if not isinstance(request_id, int | str) or len(str(request_id)) > LONGEST_ID:
        request_id = None
    message = "This environment has no MCP tools. Play it with reset and step."
    error = {"code": METHOD_NOT_FOUND, "message": message, "data": None}
    return dumps({"jsonrpc": "2.0", "id": request_id, "error": error})
