"""HTTP requests in and replies out, with as little as possible on the path of a step."""

from collections.abc import Awaitable, Callable, Coroutine, Sequence
from typing import Any, get_type_hints

from fastapi.routing import APIRoute
from starlette.requests import ClientDisconnect, HTTPConnection, Request
from starlette.responses import Response
from starlette.routing import BaseRoute
from starlette.types import ASGIApp, Receive, Scope, Send

from wrappers.shared.messages import LARGEST_MESSAGE, dumps, parse, validate
from wrappers.shared.refusals import Cause, RefusalError

STEP_PATH = "/step"
ID_HEADER = "Episode-Id"


class JsonRoute(APIRoute):
    """Calls an `endpoint(request, body)` directly, with the body read as JSON.

    FastAPI still documents the route. Its own reading is slower, has no size limit, lets NaN
    through, and refuses a body that curl sent without a content type.
    """

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        model = get_type_hints(self.endpoint).get("body")
        if model is None:
            return super().get_route_handler()

        async def handle(request: Request) -> Response:
            fields = await read_json(request)
            body = validate(model, {} if fields is None else fields)
            response: Response = await self.endpoint(request, body)
            return response

        return handle


class StepShortcut:
    """Takes `POST /step` straight to its route, past layers of FastAPI's that it has no use for."""

    def __init__(
        self,
        app: ASGIApp,
        routes: Sequence[BaseRoute],
        refuse: Callable[[Request, RefusalError], Awaitable[Response]],
    ) -> None:
        self.app = app
        self.refuse = refuse
        # Middleware is built at start-up, when every route has been added.
        (route,) = (one for one in routes if isinstance(one, JsonRoute) and one.path == STEP_PATH)
        self.step = route.get_route_handler()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "POST" or scope["path"] != STEP_PATH:
            await self.app(scope, receive, send)
            return
        request = Request(scope, receive)
        try:
            response = await self.step(request)
        except RefusalError as refusal:
            response = await self.refuse(request, refusal)
        await response(scope, receive, send)


async def read_json(request: Request) -> Any:
    body = b""
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > LARGEST_MESSAGE:
                message = f"The body is larger than {LARGEST_MESSAGE:,} bytes."
                raise RefusalError(Cause.TOO_LARGE, message)
    except ClientDisconnect:
        raise RefusalError(Cause.NOT_JSON, "The body was cut short.") from None
    return parse(body) if body else None


def json_response(text: str, status: int = 200) -> Response:
    return Response(text, status, media_type="application/json")


def refusal_response(refusal: RefusalError, status: int) -> Response:
    """FastAPI's own form: `detail` is a sentence, or for a bad body a list of problems."""
    if problems := refusal.details.get("errors"):
        detail = [{**problem, "loc": ["body", *problem["loc"]]} for problem in problems]
        return json_response(dumps({"detail": detail}), status)
    return json_response(dumps({"detail": str(refusal)}), status)


def set_cookie(response: Response, request: HTTPConnection, name: str, value: str) -> None:
    """For URL-safe values, which spares `Response.set_cookie`'s slow quoting. "" deletes."""
    if request.headers.get("sec-fetch-site") == "cross-site":
        # Only a site that --allow-origin names gets this far. Its browser would withhold a lax
        # cookie. Browsers send that header to just the addresses whose `Secure` they accept.
        reach = "SameSite=none; Secure; Partitioned"
    else:
        reach = "SameSite=lax; Secure" if request.scope["scheme"] == "https" else "SameSite=lax"
    lifetime = "" if value else "; Max-Age=0"
    header = f"{name}={value}; HttpOnly; Path=/; {reach}{lifetime}"
    response.raw_headers.append((b"set-cookie", header.encode()))
