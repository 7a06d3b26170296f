"""The loop behind every socket: one frame in, one frame out, and no error closes it."""

import asyncio
import logging
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar

from starlette import status
from starlette.websockets import WebSocket, WebSocketDisconnect

from casework.llm.threads import in_thread
from casework.serving import Options
from wrappers.shared.messages import dumps, parse, refusal
from wrappers.shared.refusals import Cause, RefusalError

logger = logging.getLogger(__name__)

TIMER_SLACK_SECONDS = 0.25  # moving the idle timer at every frame would slow each step

Result = TypeVar("Result")


class SocketHandler:
    """One socket's side of a protocol of `{type, data}` frames."""

    handlers: Mapping[str, Callable[[dict[str, Any]], str]]  # by type: data in, frame out
    calls_models = False  # whether an answer may wait for a language model, such as a judge

    async def in_turn(self, answer: Callable[..., Result], *args: Any) -> Result:
        """Call `answer`. If it may wait for a model, only this handler's next request waits too."""
        if not self.calls_models:
            return answer(*args)
        async with self._one_at_a_time:
            return await in_thread(answer, *args)

    @cached_property
    def _one_at_a_time(self) -> asyncio.Lock:
        return asyncio.Lock()

    def answer(self, text: str) -> str | None:
        """The reply to a frame, or None to close."""
        message = parse(text)
        if not isinstance(message, dict):
            raise RefusalError(Cause.NOT_A_MESSAGE, 'A frame is a JSON object with a "type".')
        kind, data = message.get("type"), message.get("data")
        if kind == "close":
            return None
        if not isinstance(kind, str) or kind not in self.handlers:
            known = ", ".join([*self.handlers, "close"])
            raise RefusalError(Cause.UNKNOWN_TYPE, f"Unknown message type. Choose from: {known}.")
        if not isinstance(data, dict | None):
            raise refusal(Cause.INVALID, "dict_type", '"data" must be a JSON object.')
        return self.handlers[kind](data or {})

    def error(self, refusal: RefusalError) -> str:
        error = {"message": str(refusal), "code": self.code(refusal.cause), **refusal.details}
        return frame("error", dumps(error))

    def code(self, cause: Cause) -> str:
        return cause.value.openenv

    def is_waiting(self) -> bool:
        """Whether silence is no sign that the client has gone."""
        return False

    def leave(self) -> None:
        """The socket has closed."""


class Sockets:
    """All the open sockets of a server."""

    def __init__(self, options: Options) -> None:
        self.options = options
        self.capacity = options.max_sockets
        self.idle_seconds = options.idle_seconds
        self.count = 0

    async def serve(self, socket: WebSocket, handler: SocketHandler) -> None:
        await socket.accept()
        self.count += 1
        try:
            with suppress(WebSocketDisconnect):
                if self.count > self.capacity:
                    await socket.send_text(handler.error(self._full()))
                    await socket.close(status.WS_1013_TRY_AGAIN_LATER)
                else:
                    await self._converse(socket, handler)
        finally:
            self.count -= 1
            handler.leave()

    async def _converse(self, socket: WebSocket, handler: SocketHandler) -> None:
        while True:
            try:
                return await self._answer_until_idle(socket, handler)
            except TimeoutError:
                if not handler.is_waiting():
                    reason = f"Idle for {self.idle_seconds:g} seconds."
                    return await socket.close(status.WS_1001_GOING_AWAY, reason)

    async def _answer_until_idle(self, socket: WebSocket, handler: SocketHandler) -> None:
        clock, renew_at = asyncio.get_running_loop().time, 0.0
        async with asyncio.timeout(None) as deadline:
            while True:
                if clock() >= renew_at:
                    renew_at = clock() + TIMER_SLACK_SECONDS
                    deadline.reschedule(renew_at + self.idle_seconds)
                event = await socket.receive()
                if event["type"] == "websocket.disconnect":
                    return
                if handler.calls_models:
                    deadline.reschedule(None)  # the silence is ours, not the client's
                    reply = await handler.in_turn(reply_to, event.get("text"), handler)
                    renew_at = 0.0
                else:
                    reply = reply_to(event.get("text"), handler)
                if reply is None:
                    handler.leave()  # first, so that the client can rejoin at once
                    await socket.close()
                    return
                await socket.send({"type": "websocket.send", "text": reply})

    def _full(self) -> RefusalError:
        return RefusalError(
            Cause.FULL,
            f"All {self.capacity:,} sockets are in use. Try again later, or raise --max-sockets.",
            active_sessions=self.capacity,
            max_sessions=self.capacity,
        )


def reply_to(text: str | None, handler: SocketHandler) -> str | None:
    try:
        if text is None:
            raise RefusalError(Cause.NOT_A_MESSAGE, "Send text frames, not binary ones.")
        return handler.answer(text)
    except RefusalError as error:
        return handler.error(error)
    except Exception:
        logger.exception("A frame could not be answered.")
        return handler.error(RefusalError(Cause.FAULT, "The server failed. See its log."))


def frame(kind: str, data_json: str) -> str:
    return f'{{"type":"{kind}","data":{data_json}}}'
