"""What the typed clients have in common."""

import secrets
from typing import Any, Self
from urllib.parse import urlsplit

import httpx

from wrappers.shared.guard import is_loopback
from wrappers.shared.http import ID_HEADER

TIMEOUT_SECONDS = 30.0


class ServerError(RuntimeError):
    """The server refused a request. `code` is the HTTP status, or the code of an error frame."""

    def __init__(self, message: str, code: int | str = "execution_error") -> None:
        super().__init__(message)
        self.code = code


class HttpClient:
    """A client with an episode of its own.

    Args:
        base_url: Where the server listens.
        token: The server's access token, if it has one.
        timeout: The seconds to wait for each reply.
    """

    def __init__(
        self,
        base_url: str = "http://localhost:7860",
        *,
        token: str | None = None,
        timeout: float = TIMEOUT_SECONDS,
    ) -> None:
        self.base_url = base_url.rstrip("/")
        self._http = httpx.Client(
            base_url=self.base_url,
            headers={ID_HEADER: secrets.token_hex(16), **authorization(token)},
            timeout=timeout,
            trust_env=may_use_proxy(base_url),
        )

    def health(self) -> dict[str, str]:
        return dict(self._request("GET", "/health").json())

    def debrief(self) -> dict[str, Any]:
        """The finished episode's seed, score and hidden truth."""
        return dict(self._request("GET", "/debrief").json())

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._http.close()

    def _request(self, method: str, path: str, body: object = None) -> httpx.Response:
        response = self._http.request(method, path, json=body)
        if not response.is_success:
            raise ServerError(f"{response.status_code}: {response.text}", response.status_code)
        return response


def authorization(token: str | None) -> dict[str, str]:
    return {"Authorization": f"Bearer {token}"} if token else {}


def may_use_proxy(url: str) -> bool:
    """A proxy named in the environment could not reach a server on this machine."""
    return not is_loopback(urlsplit(url).hostname or "")
