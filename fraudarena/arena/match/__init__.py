"""A match with typed actions and observations, which the text view and the servers play."""

from typing import Any

from casework.engine.lanes import Lane
from casework.errors import InvalidActionError, NotRunningError
from casework.panel import Panel
from fraudarena.arena import FRAUDSTER, INVESTIGATOR, ROLES, panels, role_number
from fraudarena.arena.match import move_log
from fraudarena.arena.match.observations import auditor_observation, fraudster_observation
from fraudarena.arena.match.record import LoggedMove, MatchRecord
from fraudarena.arena.numeric import RULES
from fraudarena.arena.rules.turns import waste_action
from fraudarena.arena.state import OVER
from fraudarena.arena.tasks import MatchTask
from fraudarena.models import ACTION_MODELS, RefereeState


class OutOfTurnError(ValueError):
    """A role moved in another's phase, or after the end. Nothing has changed."""


class MatchLane(Lane):
    """A lane that leads back to its match, for what is given only the lane."""

    def __init__(self, match: "Match", task: MatchTask, split: str) -> None:
        super().__init__(RULES, task.layout, split)
        self.match = match


class Match(MatchRecord):
    """One match, played with typed actions.

    A step pays only what its mover can see. The last step settles the rest, for every role.

    Args:
        task: The settings, from `fraudarena.arena.tasks.match_task`.
        split: "train", or "test" for worlds that "train" never draws.
    """

    def __init__(self, task: MatchTask, split: str = "train") -> None:
        super().__init__(task, MatchLane(self, task, split), split)

    def reset(self, seed: int | None = None, episode_id: str | None = None) -> None:
        self.lane.reset(seed)
        self.begin(episode_id)

    def step(self, role: str, action: Any) -> float:
        """Play a typed action and return the mover's reward. An invalid one is refused."""
        self._require_turn(role)
        if not isinstance(action, ACTION_MODELS[role]):
            raise ValueError(f"The {role} plays a {ACTION_MODELS[role].__name__}.")
        side = (self.fraudster, self.review, self.auditor)[self._phase]
        try:
            reward = side.play(action)  # type: ignore[arg-type]
        except InvalidActionError as error:
            return self.refuse(role, str(error), action)
        return self._book(role, action, reward, error=None)

    def refuse(self, role: str, reason: str, action: Any = None) -> float:
        """Spend a move on an invalid action, or on a reply that holds none."""
        self._require_turn(role)
        return self._book(role, action, self.lane.call(waste_action), reason)

    def observation(self, role: str) -> Any:
        self._require_started()
        if role_number(role) == INVESTIGATOR:
            return self.review.observe()
        return (fraudster_observation if role == ROLES[FRAUDSTER] else auditor_observation)(self)

    def state(self, role: str | None = None) -> RefereeState:
        """The match as a role, or an onlooker, may know it. At the end that is everything."""
        self._require_started()
        return move_log.state(self, role)

    def events(self, role: str | None = None) -> list[dict[str, Any]]:
        """The moves that a role, or an onlooker, may know of, and at the end the report."""
        self._require_started()
        return move_log.events(self, role)

    def grading(self) -> dict[str, Any]:
        self._require_done()
        return move_log.grading(self)

    def debrief(self) -> Panel:
        self._require_done()
        return panels.debrief(self.task, self.lane)

    def _book(self, role: str, action: Any, reward: float, error: str | None) -> float:
        head, review = self.lane.head, self.review
        mover, round_number = self._phase, self.round_number
        self._phase, self.round_number = int(head["phase"]), int(head["round_number"])
        if self._phase == OVER:
            for name, score in zip(ROLES, head["scores"].tolist(), strict=True):
                self.last_rewards[name], self.scores[name] = score - self.scores[name], score
        else:
            self.last_rewards[role] = reward
            self.scores[role] += reward
        self.errors[role] = error
        if mover == INVESTIGATOR or self._phase == OVER:
            name = ROLES[INVESTIGATOR]
            review.note_payment(self.last_rewards[name], self.scores[name], self.errors[name])
        elif mover == FRAUDSTER and self._phase == INVESTIGATOR:
            review.begin_turn()
        touched = self.fraudster.touched if mover == FRAUDSTER and not error else None
        kept = action and action.model_copy()  # the caller may go on to change its own
        said = self.feedback(role)
        self.moves.append(
            LoggedMove(mover, round_number, kept, self.last_rewards[role], said, touched)
        )
        return self.last_rewards[role]

    def _require_started(self) -> None:
        if not self.lane.started:
            raise NotRunningError

    def _require_turn(self, role: str) -> None:
        if role != self.turn:
            self._require_started()
            role_number(role)
            now = "The match is already complete" if self.done else f"The phase is {self.phase}"
            raise OutOfTurnError(f"{now}, so the {role} cannot move.")

    def _require_done(self) -> None:
        if not self.done:
            raise RuntimeError("This shows the hidden truth, so it waits for the end.")
