"""The typed episode: a pydantic action in, a pydantic observation out."""

from abc import ABC, abstractmethod
from typing import ClassVar, Generic, NamedTuple, TypeVar

from pydantic import BaseModel

from casework.engine.lanes import Lane
from casework.engine.rules import Rules
from casework.errors import InvalidActionError, NotRunningError, RequestFailedError
from casework.task import Task

TaskT = TypeVar("TaskT", bound=Task)
ActionT = TypeVar("ActionT", bound=BaseModel)
ObservationT = TypeVar("ObservationT", bound=BaseModel)


class Payoff(NamedTuple):
    true: float  # what the action adds to the score
    visible: float  # what visible facts predict that it adds


class Episode(ABC, Generic[TaskT, ActionT, ObservationT]):
    """What the text view and the servers play. Each environment supplies three methods.

    Before the end, a step pays only a loss that visible facts predict. So rewards reveal nothing
    hidden, and a player who stops early keeps no gain that the truth would take back. The last
    step settles the difference, and the total equals the numeric view's.
    """

    rules: ClassVar[Rules]
    turn_ended = False  # whether other players have moved since the last action

    def __init__(self, task: TaskT, split: str = "train") -> None:
        self.task = task
        self.lane = Lane(self.rules, task.layout, split)
        self.last_reward = 0.0
        self.error: str | None = None  # why the last action was invalid
        self.failure: str | None = None  # why a language model's silence ended it, with no score
        self.abandoned = False  # no player will see the rest, so it calls no language model
        self._observation: ObservationT | None = None

    @abstractmethod
    def _begin(self) -> None:
        """Set up whatever is kept outside the lane, which now holds a new world."""

    @abstractmethod
    def _play(self, action: ActionT) -> Payoff:
        """Apply an action, or raise `InvalidActionError` having changed nothing."""

    @abstractmethod
    def _observe(self) -> ObservationT:
        """Build the observation. Called at most once a step, and only on demand."""

    def reset(self, seed: int | None = None) -> None:
        self.lane.reset(seed)
        self.last_reward, self.error, self._observation = 0.0, None, None
        self.failure, self.abandoned = None, False
        self._begin()

    def step(self, action: ActionT) -> float:
        self._require_running()
        try:
            payoff = self._play(action)
        except InvalidActionError as error:
            return self.refuse(str(error))
        except RequestFailedError as error:
            self.failure, self.lane.fields["done"] = str(error), False  # so it never has a score
            raise
        return self._pay(payoff, error=None)

    def refuse(self, reason: str) -> float:
        """Spend a step on an invalid action."""
        self._require_running()
        reward = self.lane.call(self.rules.refuse)
        return self._pay(Payoff(reward, reward), error=reason)

    @property
    def observation(self) -> ObservationT:
        if not self.lane.started:
            raise NotRunningError
        if self._observation is None:
            self._observation = self._observe()
        return self._observation

    @property
    def done(self) -> bool:
        return bool(self.lane.fields["done"])

    @property
    def score(self) -> float:
        """The sum of the rewards paid so far. Once the episode is done, it is the true score."""
        return float(self.lane.fields["paid"])

    @property
    def clipped_score(self) -> float:
        """The score as the wire protocols report it."""
        return min(max(self.score, 0.0), 1.0)

    def measures(self) -> dict[str, float]:
        """The environment's own measures, which are zero until the end."""
        return self.lane.measures() if self.done else dict.fromkeys(self.rules.measure_names, 0.0)

    def _require_running(self) -> None:
        if self.failure:
            raise RequestFailedError(self.failure)
        if not self.lane.started or self.done:
            raise NotRunningError

    def _payable(self, payoff: Payoff) -> float:
        """What a step before the last pays. An override may add gains that idling would keep."""
        return min(payoff.visible, 0.0)

    def _pay(self, payoff: Payoff, error: str | None) -> float:
        head = self.lane.fields
        head["score"] += payoff.true
        reward = float(head["score"] - head["paid"] if head["done"] else self._payable(payoff))
        head["paid"] += reward
        self.last_reward, self.error, self._observation = reward, error, None
        return reward
