"""Who may talk to a server: no page of another site, and nobody without the token."""

from base64 import b64decode
from functools import lru_cache
from hmac import compare_digest
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.responses import JSONResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from casework.serving import Options

OPEN_PATH = "/health"  # for load balancers, which hold no token
HOW_TO_ALLOW = "To allow it, start the server with --allow-origin URL."

Headers = dict[bytes, bytes]


class Guard:
    """Plain ASGI middleware, because it runs before every step."""

    def __init__(self, app: ASGIApp, options: Options) -> None:
        self.app = app
        self.token = options.token.encode() if options.token else None
        self.origins = {origin.encode() for origin in options.origins}
        self.local_only = is_loopback(options.host)
        self.public_names = {urlsplit(origin).hostname for origin in options.origins}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refusal = None if scope["type"] == "lifespan" else self._refusal(scope)
        await (refusal or self.app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> Response | None:
        headers = dict(scope["headers"])
        if self.local_only and not self._knows_host(headers):
            detail = f"This server does not answer to that host name. {HOW_TO_ALLOW}"
            return JSONResponse({"detail": detail}, 403)
        if self._is_from_another_site(headers):
            detail = f"A page of another origin may not call this server. {HOW_TO_ALLOW}"
            return JSONResponse({"detail": detail}, 403)
        if self.token and scope["path"] != OPEN_PATH:
            offered = offered_token(headers.get(b"authorization", b""))
            if not compare_digest(offered, self.token):
                detail = "Send the access token, as a Bearer token or as the password of any user."
                challenge = {"WWW-Authenticate": 'Basic realm="Casework", charset="UTF-8"'}
                return JSONResponse({"detail": detail}, 401, challenge)
        return None

    def _knows_host(self, headers: Headers) -> bool:
        # Any site can point a name of its own at 127.0.0.1, and so pass for the same origin.
        host = headers.get(b"host", b"localhost").decode("latin-1").lower()
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0]
        return is_loopback(name) or name in self.public_names

    def _is_from_another_site(self, headers: Headers) -> bool:
        if (origin := headers.get(b"origin")) is not None:
            return origin not in self.origins and origin.partition(b"://")[2] != headers.get(
                b"host"
            )
        # Browsers name no origin when they fetch an image or a script. Following a link is fine.
        return (
            headers.get(b"sec-fetch-site") in (b"cross-site", b"same-site")
            and headers.get(b"sec-fetch-dest") != b"document"
        )


def offered_token(authorization: bytes) -> bytes:
    """Basic is for browsers, and for clients that take only a URL: http://user:TOKEN@host."""
    scheme, _, credentials = authorization.partition(b" ")
    if scheme.lower() != b"basic":
        return credentials
    try:
        return b64decode(credentials).partition(b":")[2]
    except ValueError:
        return b""


@lru_cache(maxsize=16)
def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or host.endswith(".localhost")
