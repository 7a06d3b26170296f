"""FraudArena: ad review where evidence has to be bought."""

from casework.game import Game
from casework.registry import register
from fraudarena.arena import ROLES
from fraudarena.arena.entries import (
    env,
    extend_command,
    parallel_env,
    register_arena,
    seat,
    vector_env,
)
from fraudarena.baselines import BASELINES
from fraudarena.episode.episode import ReviewEpisode, typed_action
from fraudarena.episode.scorecard import scorecard
from fraudarena.numeric.board import BOARD
from fraudarena.numeric.focus import RULES
from fraudarena.panels import debrief, panel
from fraudarena.rules import RULES_REVISION
from fraudarena.tasks import TASKS
from fraudarena.text.prompts import TEXT

GAME = Game(
    name="fraudarena",
    summary="Review ads for fraud, with too few steps to check them all",
    numeric_id="Investigator-v0",
    text_id="InvestigatorText-v0",
    tasks=TASKS,
    rules=RULES,
    board=BOARD,
    idle_action="next",
    episode=ReviewEpisode,
    text=TEXT,
    typed_action=typed_action,
    baselines=BASELINES,
    panel=panel,
    debrief=debrief,
    scorecard=scorecard,
    rules_revision=RULES_REVISION,
    extend_command=extend_command,
    seat=seat,
    roles=ROLES,
)
register(GAME)
register_arena()

__all__ = ["GAME", "env", "parallel_env", "vector_env"]
