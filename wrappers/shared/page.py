"""The pages' own socket, whose episodes outlive it, so that a reload or a lost line loses none."""

import secrets
from collections.abc import Callable
from functools import partial
from threading import Lock
from typing import TYPE_CHECKING, Any

from cachetools import TTLCache
from fastapi import FastAPI, WebSocket
from pydantic import BaseModel
from starlette.requests import HTTPConnection

from casework.game import Game
from casework.scorecard import explain
from casework.serving import Options
from wrappers.shared.messages import dumps, merged, validate
from wrappers.shared.refusals import Cause, RefusalError
from wrappers.shared.sockets import Result, SocketHandler, Sockets, frame
from wrappers.shared.text_view import say

if TYPE_CHECKING:
    from wrappers.shared.openenv import EpisodeHandler


class SavedReply(BaseModel):
    """A model's turn in a transcript."""

    content: str | None = None
    tool_calls: list[dict[str, Any]] | None = None


class KeptGames:
    """The games that pages can return to. Each is dropped once no page has had it for a while."""

    def __init__(self, options: Options) -> None:
        self._games = TTLCache[str, "EpisodeHandler[Any]"](
            options.max_episodes, options.idle_seconds
        )
        self._lock = Lock()  # games with a judge are played in threads

    def keep(self, key: str, game: "EpisodeHandler[Any]") -> None:
        with self._lock:
            self._games[key] = game

    def find(self, key: object) -> "EpisodeHandler[Any]":
        with self._lock:
            if game := self._games.get(str(key)):
                return game
        message = "That game is gone: it was left for too long, or the server restarted."
        raise RefusalError(Cause.NO_EPISODE, message)


class PageHandler(SocketHandler):
    """Each move is answered with all that a page needs to draw its game afresh."""

    def __init__(self, kept: KeptGames, game: "EpisodeHandler[Any]") -> None:
        self.kept, self.game, self.key = kept, game, ""
        self.calls_models, game.outlives_socket = game.calls_models, True
        self.handlers = {
            "reset": self.reset,
            "join": self.join,
            "step": partial(self.move, "step"),
            "finish": partial(self.move, "finish"),
            "replay": self.replay,
            "preview": self.preview,
            "scorecard": self.scorecard,
            "ping": lambda _: frame("pong", "{}"),
        }

    async def in_turn(self, answer: Callable[..., Result], *args: Any) -> Result:
        return await self.game.in_turn(answer, *args)  # two tabs may hold one game

    def answer(self, text: str) -> str | None:
        reply = super().answer(text)
        if self.key:
            self.kept.keep(self.key, self.game)
        return reply

    def reset(self, data: dict[str, Any]) -> str:
        if self.key:
            raise RefusalError(Cause.BAD_RESET, "Open another socket for another game.")
        self.game.start({**data, "view": "typed"})
        self.key = secrets.token_hex(16)
        return self.view()

    def join(self, data: dict[str, Any]) -> str:
        self.game, self.key = self.kept.find(data.get("game")), data["game"]
        return self.view()

    def move(self, kind: str, data: dict[str, Any]) -> str:
        self.game.answer(dumps({"type": kind, "data": data}))
        return self.view()

    def replay(self, data: dict[str, Any]) -> str:
        saved = validate(SavedReply, data)
        say(self.game.session, saved.tool_calls or saved.content or "")
        return self.view()

    def preview(self, data: dict[str, Any]) -> str:
        return str(self.game.answer(dumps({"type": "preview", "data": data})))

    def scorecard(self, data: dict[str, Any]) -> str:
        session = self.game.session
        debrief, world = session.debrief(), session.world
        panel = explain(session.game, session.episode, world.task, world.split, world.seed)
        return frame("scorecard", merged(dumps(debrief), dumps({"scorecard": panel})))

    def view(self) -> str:
        session = self.game.session
        about = {"game": self.key, "score": session.episode.score}
        return frame("observation", merged(session.reply(), dumps(about | session.page_notes())))


def add_page_routes(
    app: FastAPI,
    game: Game,
    sockets: Sockets,
    new_handler: Callable[[HTTPConnection], "EpisodeHandler[Any]"],
) -> None:
    options = sockets.options
    kept = KeptGames(options)

    @app.websocket("/page/ws")
    async def play(socket: WebSocket) -> None:
        await sockets.serve(socket, PageHandler(kept, new_handler(socket)))

    @app.get("/page/setup", include_in_schema=False)
    async def setup() -> dict[str, Any]:
        return {
            "tasks": [{"id": task.id, "difficulty": task.difficulty} for task in game.tasks],
            "task_id": game.task(options.task_id).id,
            "idle_seconds": options.idle_seconds,
            "env_id": game.env_id("text"),
            "rules_revision": game.rules_revision,
        }
