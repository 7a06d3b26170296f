"""What the numeric and text Gymnasium environments have in common."""

from typing import Any, TypeVar

import gymnasium as gym

from casework.baselines import baseline, baselines_of
from casework.engine.lanes import Lane, checked_seed
from casework.errors import NotRunningError
from casework.game import Game, View
from casework.panel import Panel
from casework.policy import Policy
from casework.render import RENDER_MODES, check_render_mode, render_panel

ObservationT = TypeVar("ObservationT")
ActionT = TypeVar("ActionT")

RENDER_METADATA: dict[str, Any] = {"render_modes": list(RENDER_MODES), "render_fps": 2}


class BaseEnv(gym.Env[ObservationT, ActionT]):
    metadata = RENDER_METADATA  # `gym.make` reads this from the class
    lane: Lane
    view: View

    def __init__(self, game: Game, task: Any, render_mode: str | None) -> None:
        if self.view == "numeric":
            refuse_models(task)
        self.metadata = metadata_of(game)
        self.render_mode = check_render_mode(render_mode)
        self.game = game
        self.task = task

    def render(self) -> Any:
        return render_panel(self.panel(), self.render_mode) if self.render_mode else None

    def panel(self) -> Panel:
        """What a player may see now."""
        if not self.lane.started:
            raise NotRunningError
        return self.game.panel(self.task.for_view(self.view), self.lane)

    def debrief(self) -> Panel:
        """The finished episode with its hidden truth."""
        if not self.lane.head["done"]:
            raise RuntimeError("The debrief shows the hidden truth, so it waits for the end.")
        return self.game.debrief(self.task, self.lane)

    @property
    def baseline_names(self) -> list[str]:
        return list(baselines_of(self.game, self.view))

    def baseline(self, name: str, seed: int | None = None) -> Policy:
        """A named strategy's policy for the episode that has just begun."""
        return baseline(self.game.env_id(self.view), name, env=self, seed=seed)

    def _prepare_reset(self, seed: int | None, options: dict[str, Any] | None) -> None:
        refuse_options(options)
        if seed is not None:
            super().reset(seed=checked_seed(seed))


def metadata_of(game: Game) -> dict[str, Any]:
    """A new dict for each environment, because some vector environments write into it."""
    return {**RENDER_METADATA, "rules_revision": game.rules_revision}


def refuse_models(task: Any) -> None:
    if task.calls_models:
        raise ValueError("A judge or a voice needs the text view: the numeric one has no words.")


def refuse_options(options: dict[str, Any] | None) -> None:
    # An option would silently lapse at the next autoreset, so there are none.
    if options:
        raise ValueError("reset() takes no options. Pass task_id, split and config to gym.make.")
