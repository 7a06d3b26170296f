"""Typed clients for `casework serve fraudarena`: the investigator alone, and a match's seats."""

import asyncio
from typing import Any, ClassVar, NamedTuple, Self

from pydantic import BaseModel
from pydantic_core import from_json
from websockets.asyncio.client import ClientConnection, connect
from websockets.sync import client as blocking

from fraudarena.models import AdFraudState, AdReviewAction, AdReviewObservation, RefereeState
from wrappers.shared.clients import TIMEOUT_SECONDS, ServerError, authorization, may_use_proxy
from wrappers.shared.messages import dumps

DEFAULT_URL = "http://localhost:8000"
LARGEST_REPLY = 64 * 2**20
BEGINNINGS = ("reset", "join")

Data = dict[str, Any]
WITH_CASE_FILES: Data = {"case_files": True}


class Frames:
    """Writes requests and reads replies, and knows when a closed socket took an episode along."""

    def __init__(self, error_type: type[ServerError]) -> None:
        self.error_type = error_type
        self._has_begun = self._is_lost = False

    def write(self, kind: str, data: BaseModel | Data | None) -> str:
        if self._is_lost and kind not in BEGINNINGS:
            # A new socket would answer as if the episode had ended with no reward.
            message = "The connection closed, and took the episode with it. Call reset."
            raise self.error_type(message, "no_match")
        fields = data.model_dump(exclude_none=True) if isinstance(data, BaseModel) else data
        return dumps({"type": kind, "data": fields or {}})

    def read(self, kind: str, reply: str | bytes) -> Data:
        message = from_json(reply)
        data: Data = message["data"]
        if message["type"] == "error":
            raise self.error_type(data["message"], data["code"])
        if kind in BEGINNINGS:
            self._has_begun, self._is_lost = True, False
        return data

    def note_closed(self) -> None:
        self._is_lost = self._has_begun


class Connection:
    """A client's socket, which connects when first used.

    Args:
        base_url: Where the server listens. It may start with http, https, ws or wss.
        token: The server's access token, if it has one.
        timeout: The seconds to wait for each reply.
    """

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
        self._frames = Frames(self.error_type)
        self._turn = asyncio.Lock()

    @property
    def connected(self) -> bool:
        return self._socket is not None

    async def connect(self) -> ClientConnection:
        self._socket = self._socket or await connect(**self.settings)
        return self._socket

    async def close(self) -> None:
        socket, self._socket = self._socket, None
        self._frames.note_closed()
        if socket:
            await socket.close()

    async def __aenter__(self) -> Self:
        await self.connect()
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def ask(self, kind: str, data: BaseModel | Data | None = None) -> Data:
        async with self._turn:
            request = self._frames.write(kind, data)
            socket = await self.connect()
            try:
                async with asyncio.timeout(self.timeout):
                    await socket.send(request)
                    reply = await socket.recv(decode=False)
            except BaseException:
                # A reply that came late would be taken for the answer to the next request.
                self._socket = None
                self._frames.note_closed()
                socket.transport.abort()
                raise
            return self._frames.read(kind, reply)


class StepResult(NamedTuple):
    observation: AdReviewObservation
    reward: float
    done: bool


class AdFraudEnv(Connection):
    """The investigator alone. Once its socket has closed, it raises until the next `reset`."""

    path = "/ws"

    async def reset(self, **choices: Any) -> StepResult:
        """Takes `task_id`, `seed`, `split`, `episode_id` and `case_files`."""
        return step_result(await self.ask("reset", WITH_CASE_FILES | choices))

    async def step(self, action: AdReviewAction | Data) -> StepResult:
        return step_result(await self.ask("step", action))

    async def state(self) -> AdFraudState:
        return AdFraudState.model_validate(await self.ask("state"))

    def sync(self) -> "SyncAdFraudEnv":
        """The same client without `await`, on a socket of its own."""
        return SyncAdFraudEnv(self)


class SyncAdFraudEnv:
    def __init__(self, env: AdFraudEnv) -> None:
        self._env = env
        self._socket: blocking.ClientConnection | None = None
        self._frames = Frames(env.error_type)

    def connect(self) -> blocking.ClientConnection:
        self._socket = self._socket or blocking.connect(**self._env.settings).__enter__()
        return self._socket

    def close(self) -> None:
        socket, self._socket = self._socket, None
        self._frames.note_closed()
        if socket:
            socket.close()

    def __enter__(self) -> Self:
        self.connect()
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def reset(self, **choices: Any) -> StepResult:
        return step_result(self.ask("reset", WITH_CASE_FILES | choices))

    def step(self, action: AdReviewAction | Data) -> StepResult:
        return step_result(self.ask("step", action))

    def state(self) -> AdFraudState:
        return AdFraudState.model_validate(self.ask("state"))

    def ask(self, kind: str, data: BaseModel | Data | None = None) -> Data:
        request, socket = self._frames.write(kind, data), self.connect()
        try:
            socket.send(request)
            reply = socket.recv(self._env.timeout, decode=False)
        except BaseException:
            self.close()  # a late reply must not answer the next request
            raise
        return self._frames.read(kind, reply)


def step_result(data: Data) -> StepResult:
    observation = AdReviewObservation.model_validate(data.pop("observation") | data)
    return StepResult(observation, data["reward"], data["done"])


class MultiAgentProtocolError(ServerError):
    """A role socket refused a request. The socket and the match are as they were."""


class RoleClient(Connection):
    """One seat of a match. Observations are dicts, as the protocol sends them."""

    error_type = MultiAgentProtocolError
    match_id: str | None = None

    async def reset(self, **choices: Any) -> Data:
        """Start a match and take this seat in it."""
        return self._seated(await self.ask("reset", WITH_CASE_FILES | choices))

    async def join(self, match_id: str) -> Data:
        return self._seated(await self.ask("join", WITH_CASE_FILES | {"match_id": match_id}))

    async def step(self, action: BaseModel | Data) -> Data:
        return await self.ask("step", action)

    async def obs(self) -> Data:
        return await self.ask("obs")

    async def state(self) -> Data:
        """The state of the match, as far as this role may know it."""
        return await self.ask("state")

    def _seated(self, observation: Data) -> Data:
        self.match_id = observation["match_id"]
        return observation


class FraudsterClient(RoleClient):
    """The fraudster's `RoleClient`."""

    path = "/ws/fraudster"


class InvestigatorClient(RoleClient):
    """The investigator's `RoleClient`."""

    path = "/ws/investigator"


class AuditorClient(RoleClient):
    """The auditor's `RoleClient`."""

    path = "/ws/auditor"


class MatchClient:
    """All three seats of one match. Takes `token` and `timeout` as each of them does."""

    def __init__(self, base_url: str = DEFAULT_URL, **settings: Any) -> None:
        self.base_url = base_url
        self.fraudster = FraudsterClient(base_url, **settings)
        self.investigator = InvestigatorClient(base_url, **settings)
        self.auditor = AuditorClient(base_url, **settings)

    @property
    def match_id(self) -> str | None:
        return self.fraudster.match_id

    async def reset(self, **choices: Any) -> Data:
        """Start a match and fill its seats. Gives the fraudster's observation."""
        observation = await self.fraudster.reset(**choices)
        for client in (self.investigator, self.auditor):
            await client.join(observation["match_id"])
        return observation

    async def state(self) -> RefereeState:
        """The state as the fraudster may know it."""
        return RefereeState.model_validate(await self.fraudster.state())

    async def close(self) -> None:
        for client in (self.fraudster, self.investigator, self.auditor):
            await client.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()
