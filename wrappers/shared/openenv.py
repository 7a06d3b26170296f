"""The standard OpenEnv routes, which every server has."""

from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from typing import Any, Generic

from fastapi import FastAPI, Request, Response, WebSocket
from starlette.requests import HTTPConnection

from casework.llm.endpoint import Endpoint
from casework.llm.mcp_tools import call_tool
from wrappers.shared import mcp
from wrappers.shared.http import read_json
from wrappers.shared.messages import dumps, parse, validate
from wrappers.shared.page import add_page_routes
from wrappers.shared.refusals import Cause, RefusalError
from wrappers.shared.resets import Worlds
from wrappers.shared.session import Session, SessionT, no_episode
from wrappers.shared.sockets import SocketHandler, Sockets, frame
from wrappers.shared.text_view import (
    TextAction,
    TextObservation,
    ViewRequest,
    finish_with_idle,
    reply_in,
    say,
)


class EpisodeHandler(SocketHandler, Generic[SessionT]):
    """`/ws`: the socket owns its episode, which ends with it."""

    default_view = view = "typed"
    outlives_socket = False  # an MCP session's handler does
    keeps_world = False  # whether its world was chosen for the player, who may not replace it

    def __init__(self, kind: type[SessionT], worlds: Worlds) -> None:
        self.kind = kind
        self.worlds, self.calls_models = worlds, worlds.call_models
        self._session: SessionT | None = None
        self.handlers = {
            "reset": self.reset,
            "step": self.any_step,
            "finish": self.finish,
            "state": self.state,
            "debrief": lambda _: frame("debrief", self.session.debrief().model_dump_json()),
            "mcp": lambda request: frame("mcp", self.answer_mcp(request)),
        }

    @property
    def session(self) -> SessionT:
        if self._session is None:
            raise no_episode()
        return self._session

    @property
    def steps(self) -> int:
        return self.session.steps

    @property
    def done(self) -> bool:
        return self.session.done

    def start(self, data: dict[str, Any]) -> None:
        if self.keeps_world:
            message = "This session holds one world. Create another session for another."
            raise RefusalError(Cause.BAD_RESET, message)
        request = validate(self.kind.reset_model, data, Cause.BAD_RESET)
        view = validate(ViewRequest, {"view": self.default_view, **data}, Cause.BAD_RESET).view
        self._session, self.view = self.kind(self.worlds.choose(request)), view

    def reset(self, data: dict[str, Any]) -> str:
        self.start(data)
        if self.view == "text":
            prompt = self.kind.game.text.whole_prompt(self.session.episode)
            return self._observation({"prompt": prompt}, 0.0)
        return frame("observation", self.session.reply())

    def any_step(self, data: dict[str, Any]) -> str:
        if data.get("type") == "call_tool":  # how OpenEnv's trainers call a tool for its reward
            name, before = data.get("tool_name"), self.session.episode.score
            result = self.call_tool(name, data.get("arguments"))
            reward = self.session.episode.score - before
            return self._observation({"tool_name": name, "result": result}, reward)
        if self.view == "typed":
            return self.step(data)
        played = say(self.session, reply_in(data))
        prompt = played.prompt(self.kind.game.text, self.session.episode)
        return self._observation({"prompt": prompt}, played.reward)

    def step(self, data: dict[str, Any]) -> str:
        action = validate(self.kind.game.text.action, data)
        self.session.step(action)
        return frame("observation", self.session.reply())

    def finish(self, data: dict[str, Any]) -> str:
        """For a rollout that stops early: `idle` plays the rest, so that any harm is charged."""
        reward = finish_with_idle(self.session)
        prompt = self.kind.game.text.update(self.session.episode)
        return self._observation({"prompt": prompt}, reward)

    def call_tool(self, name: object, arguments: object) -> dict[str, Any]:
        play = partial(say, self.session, {"name": str(name), "arguments": arguments})
        return call_tool(self.kind.game.text, self.session.episode, str(name), play)

    def answer_mcp(self, request: object) -> str:
        return mcp.answer(request, partial(mcp.episode_result, self))

    def state(self, data: dict[str, Any]) -> str:
        session = self.session
        standard = {"episode_id": session.world.episode_id, "step_count": session.steps}
        return frame("state", dumps(session.state().model_dump(mode="json") | standard))

    def leave(self) -> None:
        # The handlers refer back to this object, so only a full collection would free the episode.
        if not self.outlives_socket:
            self._session = None

    def _observation(self, observation: dict[str, Any], reward: float) -> str:
        session, episode = self.session, self.session.episode
        metadata = {"invalid_action": episode.error is not None, "score": episode.score}
        if session.done:
            metadata |= {**episode.measures(), "seed": session.world.seed}
        reply = {"observation": observation, "reward": reward, "done": session.done}
        return frame("observation", dumps({**reply, "metadata": metadata}))


class McpHandler(SocketHandler):
    """The socket at `/mcp`, which speaks bare JSON-RPC and holds one world."""

    def __init__(self, episode: EpisodeHandler[Any], query: dict[str, str]) -> None:
        self.episode, self.query = episode, query
        self.started, self.calls_models = False, episode.calls_models

    def answer(self, text: str) -> str:
        return mcp.answer(parse(text), self.result_of)

    def result_of(self, method: str, params: dict[str, Any]) -> dict[str, Any]:
        if not self.started:
            self.episode.start(self.query)
            self.started = True
        return mcp.episode_result(self.episode, method, params)

    def leave(self) -> None:
        self.episode.leave()


def add_openenv_routes(
    app: FastAPI,
    kind: type[Session[Any]],
    sockets: Sockets,
    new_handler: Callable[[HTTPConnection], EpisodeHandler[Any]],
) -> None:
    sessions = mcp.McpSessions(sockets.options, new_handler)
    add_page_routes(app, kind.game, sockets, new_handler)

    @app.websocket("/ws")
    async def play(socket: WebSocket) -> None:
        joined = sessions.store.get(socket.query_params.get("session_id", ""))
        await sockets.serve(socket, joined or new_handler(socket))

    @app.get("/schema")
    async def schema() -> dict[str, Any]:
        return {
            # Some trainers take the bare title "Action" to mean that actions are MCP tool calls.
            "action": kind.game.text.action.model_json_schema() | {"title": f"{app.title}Action"},
            "observation": kind.observation_model.model_json_schema(),
            "state": kind.state_model.model_json_schema(),
        }

    # Some trainers read the schema before any reset, so the text view has a base URL of its own.
    @app.websocket("/text/ws")
    async def play_text(socket: WebSocket) -> None:
        handler = new_handler(socket)
        handler.default_view = "text"
        await sockets.serve(socket, handler)

    @app.get("/text/schema")
    async def text_schema() -> dict[str, Any]:
        action, observation = TextAction.model_json_schema(), TextObservation.model_json_schema()
        return {**await schema(), "action": action, "observation": observation}

    @app.get("/metadata")
    async def metadata() -> dict[str, str | None]:
        blank = dict.fromkeys(("readme_content", "author", "documentation_url"))
        game = kind.game
        settings = dict(game.task(config=sockets.options.settings))
        # Scores compare only under the same judge. Its address is no business of a caller's.
        models = [f"{job}: {to.model}" for job, to in settings.items() if isinstance(to, Endpoint)]
        return {
            "name": game.name,
            "description": "; ".join([game.summary, *models]),
            "version": version("casework"),
        } | blank

    @app.post("/mcp")
    async def mcp_request(request: Request) -> Response:
        return await sessions.respond(request, await read_json(request))

    @app.delete("/mcp", status_code=204)
    async def end_mcp_session(request: Request) -> None:
        sessions.store.drop(request.headers.get(mcp.SESSION_HEADER))

    @app.websocket("/mcp")
    async def mcp_socket(socket: WebSocket) -> None:
        await sockets.serve(socket, McpHandler(new_handler(socket), dict(socket.query_params)))
