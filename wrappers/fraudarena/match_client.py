"""Clients for the three seats of a match. Observations are dicts, as the protocol sends them."""

from typing import Any, Self

from pydantic import BaseModel

from fraudarena.models import RefereeState
from wrappers.fraudarena.connection import DEFAULT_URL, WITH_CASE_FILES, Connection, Data
from wrappers.shared.clients import ServerError


class MultiAgentProtocolError(ServerError):
    """A role socket refused a request. The socket and the match are as they were."""


class RoleClient(Connection):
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
    path = "/ws/fraudster"


class InvestigatorClient(RoleClient):
    path = "/ws/investigator"


class AuditorClient(RoleClient):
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
