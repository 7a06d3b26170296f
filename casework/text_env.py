"""The text view as a Gymnasium `Env`: prompts out, a model's raw replies in."""

from collections.abc import Mapping
from typing import Any

from casework.base_env import BaseEnv
from casework.errors import InvalidActionError
from casework.game import load_game
from casework.policy import Info
from casework.spaces import AnyText
from casework.text.replies import read_action


class WorldId(int):
    """Goes into JSON as any int does, but Gymnasium's batches do not squeeze it into an int64."""


class TextEnv(BaseEnv[str, Any]):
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
        self.observation_space, self.action_space = AnyText(), AnyText()

    @property
    def observation(self) -> Any:
        """The typed observation behind the current prompt."""
        return self.episode.observation

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[str, Info]:
        self._prepare_reset(seed, options)
        self.episode.reset(seed)
        return self._whole_prompt(), self._info()

    def step(self, action: Any) -> tuple[str, float, bool, bool, Info]:
        episode = self.episode
        try:
            typed_action = read_action(self.game.text.action, action, self.game.text.read)
        except InvalidActionError as error:
            reward = episode.refuse(str(error))
        else:
            reward = episode.step(typed_action)
        prompt = self._whole_prompt() if self.full_prompt else self.game.text.update(episode)
        return prompt, reward, episode.done, False, self._info()

    def _whole_prompt(self) -> str:
        text = self.game.text
        return f"{text.instructions(self.episode)}\n\n{text.situation(self.episode)}"

    def _info(self) -> Info:
        episode = self.episode
        invalid = episode.error is not None
        world = WorldId(self.lane.world_id() if episode.done else 0)
        shared = {"invalid_action": invalid, "score": episode.score, "world": world}
        return shared | episode.measures()
