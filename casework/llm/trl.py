"""The text view for TRL's `GRPOTrainer`, through its `environment_factory`. Imports no TRL."""

import asyncio
import json
import logging
from collections.abc import Callable, Iterable
from functools import cache, partial, wraps
from inspect import Parameter, Signature, getmembers, isfunction
from typing import Any, Literal

import gymnasium as gym

from casework.errors import RequestFailedError
from casework.llm.conversation import Conversation, Message
from casework.llm.threads import in_thread
from casework.text.tools import Schema

HOW_TO_REPLY = "Give each reply by calling a tool, until a result says that the episode is over."
EPISODE_OVER = "The episode is over."
PYTHON_TYPES = {"string": str, "integer": int, "number": float, "boolean": bool, "object": dict}


class Rollout:
    """TRL offers the model every public method but `reset` and `get_reward` as a tool."""

    def __init__(self, env_id: str, **env_kwargs: Any) -> None:
        self._env = gym.make(env_id, **env_kwargs)
        if not isinstance(self._env.action_space, gym.spaces.Text):
            raise ValueError(f"A language model plays the text view, which {env_id} is not.")
        if self._env.get_wrapper_attr("task").calls_models:
            own_class: Any = type(self)
            self.__class__ = with_async_tools(own_class)
            self._one_at_a_time = asyncio.Lock()

    def reset(self, seed: int | None = None, **row: Any) -> str:
        """Start the world of a dataset row, and return the words that TRL adds to its prompt."""
        if seed is None:
            raise ValueError("Each row needs a `seed`, or a group's rollouts meet unequal worlds.")
        self._conversation = Conversation(self._env, seed)
        return f"\n\n{self._conversation.prompt}"

    def get_reward(self) -> float | None:
        """The true score. A rollout that stops early does nothing for the rest of its episode.

        If a judge or a voice failed, there is no score, and TRL learns nothing from the rollout.
        """
        try:
            return float(self._conversation.finish().info["score"])
        except RequestFailedError as error:
            logging.getLogger(__name__).warning("A rollout has no score. %s", error)
            return None

    def _play(self, reply: Any) -> str:
        """Whatever the model sends costs a step, as it does in an evaluation."""
        conversation = self._conversation
        if not conversation.done:
            try:
                conversation.say(reply)
            except RequestFailedError:
                return EPISODE_OVER
        return EPISODE_OVER if conversation.done else conversation.prompt


@cache
def with_async_tools(rollout: type[Rollout]) -> type[Rollout]:
    """TRL calls plain tools one after another, but awaits those of all rollouts together."""

    def awaitable(tool: Callable[..., str]) -> Callable[..., Any]:
        @wraps(tool)
        async def method(self: Rollout, /, *args: Any, **arguments: Any) -> str:
            async with self._one_at_a_time:  # a reply may hold several calls
                return await in_thread(partial(tool, self, *args, **arguments))

        return method

    tools = {
        name: tool for name, tool in getmembers(rollout, isfunction) if name not in dir(Rollout)
    }
    return type(rollout.__name__, (rollout,), {name: awaitable(tools[name]) for name in tools})


class ToolEnv(Rollout):
    """One tool, `act`. Pass `partial(ToolEnv, text_id, task_id=...)` as the factory.

    Args:
        env_id: A text id, such as "cloudsense:CloudSenseText-v0".
        **env_kwargs: Keywords for `gym.make`, such as `task_id` or `role`.
    """

    def act(self, reply: dict | list | str = "", **stray: Any) -> str:  # type: ignore[type-arg]
        """Make your next move, and see what follows.

        Args:
            reply: One reply, in the format that the task asks for.
        """
        given = reply or stray  # models often put the action's fields in place of `reply`
        if isinstance(given, list):
            given = json.dumps(given)  # as text, an array may hold anything
        return self._play(given if isinstance(given, dict) else str(given))

    act.__signature__ = Signature(  # type: ignore[attr-defined]
        [
            Parameter("self", Parameter.POSITIONAL_OR_KEYWORD),
            Parameter("reply", Parameter.POSITIONAL_OR_KEYWORD, annotation=dict | list | str),
        ]
    )


def typed_tool_env(env_id: str, **env_kwargs: Any) -> Callable[[], Rollout]:
    """A factory whose environments have one tool for each kind of action.

    Args:
        env_id: A text id, such as "cloudsense:CloudSenseText-v0".
        **env_kwargs: Keywords for `gym.make`, such as `task_id` or `role`.
    """
    tools = Rollout(env_id, **env_kwargs)._env.get_wrapper_attr("tools")
    methods = {tool["function"]["name"]: as_method(**tool["function"]) for tool in tools}
    # TRL looks for the tools on the class.
    rollout = type("TypedToolEnv", (Rollout,), methods)
    return partial(rollout, env_id, **env_kwargs)


def as_method(name: str, description: str, parameters: Schema) -> Callable[..., str]:
    """Transformers reads a schema back from this signature and docstring. Nothing enforces them."""

    def method(self: Rollout, /, **arguments: Any) -> str:
        return self._play({"name": name, "arguments": arguments})

    fields = parameters["properties"]
    hints = {key: type_hint(schema) for key, schema in fields.items()}
    declared = [Parameter("self", Parameter.POSITIONAL_ONLY)]
    for key, hint in hints.items():
        default = Parameter.empty if key in parameters["required"] else None
        declared.append(Parameter(key, Parameter.KEYWORD_ONLY, default=default, annotation=hint))
    lines = "".join(f"\n    {key}: {explained(key, schema)}" for key, schema in fields.items())
    method.__name__, method.__annotations__ = name, hints
    method.__doc__ = f"{description}\n\nArgs:{lines}" if fields else description
    method.__signature__ = Signature(declared)  # type: ignore[attr-defined]
    return method


def type_hint(schema: Schema) -> Any:
    if "enum" in schema:
        return Literal[tuple(schema["enum"])]
    if schema.get("type") == "array":
        return list[type_hint(schema.get("items", {}))]  # type: ignore[misc]
    return PYTHON_TYPES.get(schema.get("type", ""), Any)


def explained(key: str, schema: Schema) -> str:
    """A type hint cannot give an object's keys, so they go in its description."""
    words = schema.get("description", f"The {key.replace('_', ' ')}.")
    keys = schema.get("properties")
    return f"{words} Its keys are {json.dumps(keys)}" if keys else str(words)


def rows(seeds: Iterable[int]) -> list[dict[str, Any]]:
    """Dataset rows. TRL repeats a row for each rollout of a group, so they share its world.

    Args:
        seeds: One for each row, which picks its world.
    """
    return [{"prompt": [{"role": "user", "content": HOW_TO_REPLY}], "seed": seed} for seed in seeds]


def as_tool_calls(messages: list[Message]) -> list[Message]:
    """A baseline's chat episode as a rollout of `ToolEnv` would read, for a warm start.

    Args:
        messages: The `messages` of a line that `casework eval --save-dataset` wrote.
    """
    first, *later = (message["content"] for message in messages)
    rollout: list[Message] = [{"role": "user", "content": f"{HOW_TO_REPLY}\n\n{first}"}]
    for reply, result in zip(later[::2], [*later[1::2], EPISODE_OVER], strict=True):
        arguments = {"reply": json.loads(reply) if reply.startswith(("{", "[{")) else reply}
        call = {"type": "function", "function": {"name": "act", "arguments": arguments}}
        rollout.append({"role": "assistant", "content": "", "tool_calls": [call]})
        rollout.append({"role": "tool", "name": "act", "content": result})
    return [*rollout, {"role": "assistant", "content": "Done."}]
