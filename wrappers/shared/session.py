"""One typed episode, as a server holds it and words its replies."""

import logging
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import BaseModel

from casework.episode import Episode
from casework.errors import RequestFailedError
from casework.game import Game
from casework.panel import Panel
from wrappers.shared.messages import dumps
from wrappers.shared.observations import ObservationWriter
from wrappers.shared.refusals import Cause, RefusalError
from wrappers.shared.resets import ResetRequest, World

EpisodeT = TypeVar("EpisodeT", bound=Episode[Any, Any, Any])


class Debrief(BaseModel):
    """A finished episode with its hidden truth."""

    seed: int
    score: float
    panel: Panel


class Session(ABC, Generic[EpisodeT]):
    game: ClassVar[Game]
    reset_model: ClassVar[type[ResetRequest]] = ResetRequest
    observation_model: ClassVar[type[BaseModel]]
    state_model: ClassVar[type[BaseModel]]
    long_fields: ClassVar[Collection[str]] = ()  # the observation's lists and dicts of objects
    envelope_fields: ClassVar[Collection[str]] = ()  # those that the protocol moves outside it

    def __init__(self, world: World) -> None:
        self.world = world
        self.steps = 0
        self.done = False
        self._writer = ObservationWriter(self.long_fields, self.envelope_fields)

    @cached_property
    def episode(self) -> EpisodeT:
        """Built on demand, so that an abandoned reset holds almost no memory."""
        episode = self.game.episode(self.world.task, self.world.split)
        episode.reset(self.world.seed)
        return episode  # type: ignore[return-value]

    def step(self, action: Any) -> None:
        self._spend_step(self._play, action)

    def refuse(self, reason: str) -> None:
        """Spend a step on a reply that holds no valid action."""
        self._spend_step(self.episode.refuse, reason)

    def _spend_step(self, play: Callable[[Any], object], action: Any) -> None:
        if self.done:
            raise RefusalError(Cause.OUT_OF_TURN, "The episode is over. Call reset for another.")
        try:
            play(action)
        except RequestFailedError as error:
            # The cause may quote the model's address or reply, so only the log gets it.
            logging.getLogger(__name__).warning("An episode has no score. %s", error)
            message = "A language model failed, so this episode has no score. Call reset."
            raise RefusalError(Cause.MODEL_FAILED, message) from None
        self.steps += 1
        self.done = self.episode.done

    def _play(self, action: Any) -> None:
        self.episode.step(action)

    @abstractmethod
    def state(self) -> BaseModel:
        """The protocol's state."""

    def observation_fields(self) -> dict[str, Any]:
        observation: BaseModel = self.episode.observation
        return vars(observation)

    def observation_json(self) -> str:
        return self._writer.write(self.observation_fields())

    def info(self) -> dict[str, Any]:
        """What a reply says beside the observation."""
        return {"seed": self.world.seed} if self.done else {}

    def page_notes(self) -> dict[str, Any]:
        """What a page needs beyond the reply, to draw the episode without having followed it."""
        return {}

    def reply(self, info_key: str = "metadata") -> str:
        """The observation in OpenEnv's envelope."""
        rest = dumps({"reward": self.episode.last_reward, "done": self.done, info_key: self.info()})
        return f'{{"observation":{self.observation_json()},{rest[1:]}'

    def step_json(self) -> str:
        """The reply of `POST /step`."""
        return self.reply()

    def debrief(self) -> Debrief:
        require_end(self.done)
        panel = self.game.debrief(self.world.task, self.episode.lane)
        return Debrief(seed=self.world.seed, score=self.episode.score, panel=panel)


SessionT = TypeVar("SessionT", bound=Session[Any])


def require_end(done: bool) -> None:
    if not done:
        message = "This shows the hidden truth, so it waits for the end."
        raise RefusalError(Cause.OUT_OF_TURN, message)


def no_episode() -> RefusalError:
    return RefusalError(
        Cause.NO_EPISODE,
        "No episode is running, or it expired (see --idle-seconds and --max-episodes). "
        "Call reset first.",
    )
