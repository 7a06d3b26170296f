"""The text view as a Gymnasium `Env`: prompts out, a model's raw replies in."""

from collections.abc import Mapping
from typing import Any

from casework.base_env import BaseEnv
from casework.game import load_game
from casework.policy import Info
from casework.spaces import AnyText
from casework.text.tools import Schema, tools_of
from casework.text.turns import Played, play_reply


class WorldId(int):
    """Goes into JSON as any int does, but Gymnasium's batches do not squeeze it into an int64."""


class TextEnv(BaseEnv[str, Any]):
    """Prompts out, replies in. A reply may hold several actions, or tool calls.

    Args:
        game: The environment's package, which `gym.make` fills in.
        task_id: The task. The default is the easiest.
        split: "train" or "test", which share no world.
        config: Settings that override the task's.
        full_prompt: Whether each prompt stands alone, or gives only what has changed.
        render_mode: How `render` draws the episode.
        num_worlds: Play only the worlds of the seeds 0 to `num_worlds - 1`. By default, any.
        **settings: More settings that override the task's.
    """

    view = "text"

    def __init__(
        self,
        game: str,
        task_id: str | None = None,
        split: str = "train",
        config: Mapping[str, Any] | None = None,
        full_prompt: bool = False,
        render_mode: str | None = None,
        num_worlds: int | None = None,
        **settings: Any,
    ) -> None:
        loaded = load_game(game)
        super().__init__(loaded, loaded.task(task_id, config, **settings), render_mode)
        self.episode = loaded.episode(self.task, split)
        self.lane = self.episode.lane
        self.lane.limit_worlds(num_worlds)
        self.full_prompt = full_prompt
        self.played = Played()  # what came of the last reply
        self.observation_space, self.action_space = AnyText(), AnyText()

    @property
    def observation(self) -> Any:
        """The typed observation behind the current prompt."""
        return self.episode.observation

    @property
    def tools(self) -> list[Schema]:
        """A tool for each kind of action, in OpenAI's format. `step` takes their calls."""
        return tools_of(self.game.text.action)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, Info]:
        self._prepare_reset(seed, options)
        self.episode.reset(seed)
        self.played = Played()
        return self.game.text.whole_prompt(self.episode), self._info()

    def step(self, action: Any) -> tuple[str, float, bool, bool, Info]:
        episode, text = self.episode, self.game.text
        played = self.played = play_reply(text, episode, action)
        prompt = played.prompt(text, episode, self.full_prompt)
        return prompt, played.reward, episode.done, False, self._info()

    def _info(self) -> Info:
        episode = self.episode
        invalid = episode.error is not None
        world = WorldId(self.lane.world_id() if episode.done else 0)
        shared = {"invalid_action": invalid, "score": episode.score, "world": world}
        return shared | episode.measures()
