"""Typed clients for the investigator alone, on `/ws`."""

from typing import Any, NamedTuple, Self

from pydantic import BaseModel
from websockets.sync.client import ClientConnection, connect

from fraudarena.models import AdFraudState, AdReviewAction, AdReviewObservation
from wrappers.fraudarena.connection import WITH_CASE_FILES, Connection, Data, write_frame


class StepResult(NamedTuple):
    observation: AdReviewObservation
    reward: float
    done: bool


class AdFraudEnv(Connection):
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
        self._socket: ClientConnection | None = None

    def connect(self) -> ClientConnection:
        self._socket = self._socket or connect(**self._env.settings).__enter__()
        return self._socket

    def close(self) -> None:
        socket, self._socket = self._socket, None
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
        request, socket = write_frame(kind, data), self.connect()
        try:
            socket.send(request)
            reply = socket.recv(self._env.timeout, decode=False)
        except BaseException:
            self.close()  # a late reply must not answer the next request
            raise
        return self._env.read_frame(reply)


def step_result(data: Data) -> StepResult:
    observation = AdReviewObservation.model_validate(data.pop("observation") | data)
    return StepResult(observation, data["reward"], data["done"])
