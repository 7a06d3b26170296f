"""The typed tools over JSON-RPC: MCP's own methods, and OpenEnv's for sessions."""

import secrets
from collections.abc import Callable, Mapping
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

from fastapi import Response
from starlette.requests import HTTPConnection

from casework.llm.mcp_tools import INSTRUCTIONS, list_tools
from casework.serving import Options
from wrappers.shared.http import json_response
from wrappers.shared.messages import dumps
from wrappers.shared.refusals import RefusalError
from wrappers.shared.resets import LONGEST_ID
from wrappers.shared.store import Store

if TYPE_CHECKING:
    from wrappers.shared.openenv import EpisodeHandler

Fields = dict[str, Any]

SESSION_HEADER = "Mcp-Session-Id"
PROTOCOL_VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05")  # newest first
INVALID_REQUEST, METHOD_NOT_FOUND, INVALID_PARAMS = -32600, -32601, -32602  # JSON-RPC's codes
CREATE, CLOSE = "openenv/session/create", "openenv/session/close"
NO_SESSION = f"There is no such session, or it expired. Call initialize or {CREATE} first."


class RpcError(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


def answer(request: object, result_of: Callable[[str, Fields], Fields]) -> str:
    """The response to a JSON-RPC request, given a function from a method to its result."""
    fields = request if isinstance(request, dict) else {}
    request_id, method, params = (fields.get(key) for key in ("id", "method", "params"))
    if not isinstance(request_id, int | str) or len(str(request_id)) > LONGEST_ID:
        request_id = None
    outcome: Fields
    try:
        if not isinstance(method, str) or not isinstance(params, dict | None):
            raise RpcError(INVALID_REQUEST, 'A request has a "method", and an object as "params".')
        outcome = {"result": result_of(method, params or {})}
    except (RpcError, RefusalError) as error:
        code = error.code if isinstance(error, RpcError) else INVALID_PARAMS
        outcome = {"error": {"code": code, "message": str(error), "data": None}}
    return dumps({"jsonrpc": "2.0", "id": request_id, **outcome})


def is_notification(request: object) -> bool:
    return isinstance(request, dict) and "method" in request and "id" not in request


def episode_result(handler: "EpisodeHandler[Any]", method: str, params: Fields) -> Fields:
    """The methods that one episode answers, whatever carries them."""
    if method == "initialize":
        asked = params.get("protocolVersion")
        return {
            "protocolVersion": asked if asked in PROTOCOL_VERSIONS else PROTOCOL_VERSIONS[0],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "casework", "version": version("casework")},
            "instructions": INSTRUCTIONS,
        }
    if method == "ping" or method.startswith("notifications/"):
        return {}
    if method == "tools/list":
        return {"tools": list_tools(handler.kind.game.text)}
    if method == "tools/call":
        return handler.call_tool(params.get("name"), params.get("arguments"))
    raise RpcError(METHOD_NOT_FOUND, "Unknown method. Use tools/list and tools/call.")


class McpSessions:
    """The episodes of `POST /mcp`. Each is one world, which no tool can start again."""

    def __init__(
        self, options: Options, new_handler: Callable[[HTTPConnection], "EpisodeHandler[Any]"]
    ) -> None:
        self.new_handler = new_handler
        self.store: Store[Any] = Store(options, on_drop=lambda key, handler: None)

    async def respond(self, connection: HTTPConnection, request: object) -> Response:
        """MCP names a session in a header, and OpenEnv in the request's parameters."""
        named, headers = connection.headers.get(SESSION_HEADER), {}

        def result_of(method: str, params: Fields) -> Fields:
            if method == CREATE:
                return {"session_id": self.create(connection, params, may_reset=True)}
            if method == "initialize":
                headers[SESSION_HEADER] = self.create(connection, {})
            return episode_result(self.new_handler(connection), method, params)

        if named and not self.store.get(named):
            return json_response(answer(request, refuse_session), 404)
        if is_notification(request) and named:
            return Response(status_code=202)
        if isinstance(request, dict) and request.get("method") in ("tools/call", CLOSE):
            return json_response(await self.play(request, named))
        response = json_response(answer(request, result_of))
        response.headers.update(headers)
        return response

    async def play(self, request: Fields, named: str | None) -> str:
        """Answer a request that takes steps. They may run in a thread, where the store must not."""
        given = request.get("params")
        key = str((given.get("session_id") if isinstance(given, dict) else None) or named)
        if not (handler := self.store.get(key)):
            return answer(request, refuse_session)

        def result_of(method: str, params: Fields) -> Fields:
            if method == CLOSE:
                handler.finish({})
                return {"session_id": key, "closed": True, "score": handler.session.episode.score}
            result = episode_result(handler, method, params)
            # OpenEnv's client returns `data` as the tool's value.
            return result if named else {**result, "data": result["content"][0]["text"]}

        reply: str = await handler.in_turn(answer, request, result_of)
        if request["method"] == CLOSE:
            self.store.drop(key)
        elif self.store.get(key):  # it may have been dropped meanwhile
            self.store.touch(key)
        return reply

    def create(
        self, connection: HTTPConnection, params: Mapping[str, Any], may_reset: bool = False
    ) -> str:
        """The world is chosen as by a reset, from the URL's query and the parameters.

        OpenEnv's client creates a session with no choices, and then resets it over its socket.
        `may_reset` allows only that: any other player could put a world that it has seen in
        place of the one whose score is awaited.
        """
        handler, key = self.new_handler(connection), secrets.token_hex(16)
        choices = {**connection.query_params, **params}
        handler.start(choices)
        has_chosen = not choices.keys().isdisjoint(handler.kind.reset_model.model_fields)
        handler.outlives_socket, handler.keeps_world = True, has_chosen or not may_reset
        self.store.add(key, handler)
        return key


def refuse_session(method: str, params: Fields) -> Fields:
    raise RpcError(INVALID_PARAMS, NO_SESSION)
