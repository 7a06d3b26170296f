"""A client's socket: one frame out and one frame back."""

import asyncio
from typing import Any, ClassVar, Self

from pydantic import BaseModel
from pydantic_core import from_json
from websockets.asyncio.client import ClientConnection, connect

from wrappers.shared.clients import TIMEOUT_SECONDS, ServerError, authorization, may_use_proxy
from wrappers.shared.messages import dumps

DEFAULT_URL = "http://localhost:8000"
LARGEST_REPLY = 64 * 2**20

Data = dict[str, Any]
WITH_CASE_FILES: Data = {"case_files": True}


class Connection:
    """It connects when first used. `base_url` may start with http, https, ws or wss."""

    path: ClassVar[str]
    error_type: ClassVar[type[ServerError]] = ServerError

    def __init__(
        self,
        base_url: str = DEFAULT_URL,
        *,
        token: str | None = None,
        timeout: float = TIMEOUT_SECONDS,
    ) -> None:
        self.timeout = timeout
        base_url = f"ws{base_url[4:]}" if base_url.startswith("http") else base_url
        self.settings: Data = {
            "uri": base_url.rstrip("/") + self.path,
            "additional_headers": authorization(token),
            "proxy": may_use_proxy(base_url) or None,
            "open_timeout": timeout,
            "max_size": LARGEST_REPLY,
            "ping_interval": None,  # while a model blocks the caller, no pong would be read
        }
        self._socket: ClientConnection | None = None
        self._turn = asyncio.Lock()

    @property
    def connected(self) -> bool:
        return self._socket is not None

    async def connect(self) -> ClientConnection:
        self._socket = self._socket or await connect(**self.settings)
        return self._socket

    async def close(self) -> None:
        socket, self._socket = self._socket, None
        if socket:
            await socket.close()

    async def __aenter__(self) -> Self:
        await self.connect()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def ask(self, kind: str, data: BaseModel | Data | None = None) -> Data:
        request = write_frame(kind, data)
        async with self._turn:
            socket = await self.connect()
            try:
                async with asyncio.timeout(self.timeout):
                    await socket.send(request)
                    reply = await socket.recv(decode=False)
            except BaseException:
                # A reply that came late would be taken for the answer to the next request.
                self._socket = None
                socket.transport.abort()
                raise
        return self.read_frame(reply)

    def read_frame(self, reply: str | bytes) -> Data:
        message = from_json(reply)
        data: Data = message["data"]
        if message["type"] == "error":
            raise self.error_type(data["message"], data["code"])
        return data


def write_frame(kind: str, data: BaseModel | Data | None) -> str:
    fields = data.model_dump(exclude_none=True) if isinstance(data, BaseModel) else data
    return dumps({"type": kind, "data": fields or {}})
