"""The text view for TRL's `GRPOTrainer`, through its `environment_factory`. Imports no TRL."""

import json
from collections.abc import Iterable
from typing import Any

import gymnasium as gym

from casework.llm.conversation import Conversation, Message

HOW_TO_REPLY = "Give each reply by calling the tool `act`, until it says that the episode is over."
EPISODE_OVER = "The episode is over."


class ToolEnv:
    """Pass `partial(ToolEnv, text_id, task_id=...)` as the factory, and `rows` as the dataset.

    TRL offers the model every public method but `reset` and `get_reward`, so there is only one.
    """

    def __init__(self, env_id: str, **env_kwargs: Any) -> None:
        self._env = gym.make(env_id, **env_kwargs)
        if not isinstance(self._env.action_space, gym.spaces.Text):
            raise ValueError(f"A language model plays the text view, which {env_id} is not.")

    def reset(self, seed: int | None = None, **row: Any) -> str:
        if seed is None:
            raise ValueError("Each row needs a `seed`, or a group's rollouts meet unequal worlds.")
        self._conversation = Conversation(self._env, seed)
        return f"\n\n{self._conversation.prompt}"

    def act(self, reply: dict | str) -> str:  # type: ignore[type-arg]
        """Make your next move, and see what follows.

        Args:
            reply: One reply, in the format that the task asks for.
        """
        conversation = self._conversation
        if not conversation.done:
            # Whatever the model sends costs a step, as it does in an evaluation.
            conversation.say(reply if isinstance(reply, dict) else str(reply))
        return EPISODE_OVER if conversation.done else str(conversation.prompt)

    def get_reward(self) -> float:
        """The true score. A rollout that stops early does nothing for the rest of its episode.

        Hidden harm is charged on the last step, so a model could otherwise dodge it by stopping.
        """
        return float(self._conversation.finish_with("idle").info["score"])


def rows(seeds: Iterable[int]) -> list[dict[str, Any]]:
    """Dataset rows. TRL repeats a row for each rollout of a group, so they share its world."""
    return [{"prompt": [{"role": "user", "content": HOW_TO_REPLY}], "seed": seed} for seed in seeds]


def as_tool_calls(messages: list[Message]) -> list[Message]:
    """A baseline's chat episode as a rollout of `ToolEnv` would read, for a warm start."""
    first, *later = (message["content"] for message in messages)
    rollout: list[Message] = [{"role": "user", "content": f"{HOW_TO_REPLY}\n\n{first}"}]
    for reply, result in zip(later[::2], [*later[1::2], EPISODE_OVER], strict=True):
        arguments = {"reply": json.loads(reply) if reply.startswith("{") else reply}
        call = {"type": "function", "function": {"name": "act", "arguments": arguments}}
        rollout.append({"role": "assistant", "content": "", "tool_calls": [call]})
        rollout.append({"role": "tool", "name": "act", "content": result})
    return [*rollout, {"role": "assistant", "content": "Done."}]
