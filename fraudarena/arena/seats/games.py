"""Each role's seat as a `Game`, which the shared Gymnasium and SB3 adapters serve."""

from functools import partial
from typing import Any

from casework.episode import Episode, Payoff
from casework.game import Game
from fraudarena.arena import INVESTIGATOR, ROLE_ID, ROLE_TEXT_ID, ROLES, panels, role_number
from fraudarena.arena.baselines import BASELINES
from fraudarena.arena.baselines.compiled import new_mind
from fraudarena.arena.baselines.typed import investigator_reference
from fraudarena.arena.match import Match
from fraudarena.arena.match.actions import typed_action
from fraudarena.arena.match.scorecard import scorecard
from fraudarena.arena.numeric import ACTION_NAMES, IDLE_ACTIONS, RULES
from fraudarena.arena.seats.players import check_name, player
from fraudarena.arena.seats.rules import SEAT_RULES, drawn_opponent
from fraudarena.arena.seats.tasks import SeatTask
from fraudarena.arena.tasks import MATCH_TASKS, MatchTask
from fraudarena.arena.text.views import TEXT_VIEWS
from fraudarena.baselines.batched import batching_form
from fraudarena.rules import RULES_REVISION

# It writes whole replies, so it cannot be an opponent, which plays typed actions.
SEAT_ONLY = {"reference_batched": batching_form(investigator_reference)}


class SeatEpisode(Episode[MatchTask, Any, Any]):
    """A typed match as one role meets it: the other two move within its steps."""

    rules = RULES

    def __init__(self, task: SeatTask, split: str = "train") -> None:
        for role, pool in task.pools.items():
            for name in (who for who in pool if isinstance(who, str)):
                check_name(name, role)
        self.role, self.match = task.role, Match(task.as_match(), split)
        super().__init__(self.match.task, split)
        self.pools, self.lane = task.pools, self.match.lane

    def _begin(self) -> None:
        self.match.begin()
        self.mind = new_mind()
        self._play_opponents()

    def _play(self, action: Any) -> Payoff:
        self.match.step(self.role, action)
        return self._play_opponents()

    def refuse(self, reason: str) -> float:
        self._require_running()
        self.match.refuse(self.role, reason)
        return self._pay(self._play_opponents(), reason)

    def _pay(self, payoff: Payoff, error: str | None) -> float:
        # The match refuses an invalid action itself, so it holds the reason.
        return super()._pay(payoff, self.match.errors[self.role])

    def _play_opponents(self) -> Payoff:
        """Play on to this seat's next move, and return what the match has paid it meanwhile."""
        match, head = self.match, self.lane.head
        self.turn_ended = match.turn != self.role
        while (turn := match.turn) and turn != self.role:
            # A new player for each turn leaves only the mind to copy or pickle between steps.
            pool = self.pools[ROLES.index(turn)]
            who = pool[drawn_opponent(head, ROLES.index(turn), len(pool))]
            play = player(match, turn, who, int(head["world"]) + len(match.moves), self.mind)
            while match.turn == turn:
                match.step(turn, play())
        gain = match.scores[self.role] - self.score
        return Payoff(gain, gain)

    def _observe(self) -> Any:
        return self.match.observation(self.role)


def seat(role: str) -> Game:
    return SEATS[role_number(role)]


def seat_of(role: int) -> Game:
    name = ROLES[role]
    return Game(
        name="fraudarena",
        summary=f"Play the {name} of a three-agent match",
        numeric_id=ROLE_ID,
        text_id=ROLE_TEXT_ID,
        tasks=tuple(SeatTask(**task.model_dump(), role=name) for task in MATCH_TASKS),
        rules=SEAT_RULES[role],
        idle_action=ACTION_NAMES[role][IDLE_ACTIONS[role]],
        episode=SeatEpisode,
        text=TEXT_VIEWS[role],
        typed_action=typed_action,
        baselines=BASELINES[role] | (SEAT_ONLY if role == INVESTIGATOR else {}),
        panel=partial(panels.panel, role),
        debrief=panels.debrief,
        scorecard=lambda episode: scorecard(episode.match, name),
        rules_revision=RULES_REVISION,
        seat=seat,
        role=name,
    )


SEATS = tuple(map(seat_of, range(len(ROLES))))
