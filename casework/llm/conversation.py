"""One episode of a text environment as chat messages. Every adapter plays through this."""

import json
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import gymnasium as gym

from casework.evaluation import EpisodeResult, episode_policy
from casework.llm.threads import in_thread
from casework.registry import find_game
from casework.text.reasoning import MARK

Message = dict[str, Any]

USE_TOOLS = (
    "You have a tool for each kind of action. Call the tools in place of writing a reply, "
    "until the episode is over."
)


class Reply(NamedTuple):
    """A model's turn, as a server reports it."""

    text: str
    tool_calls: Sequence[Message] = ()  # in OpenAI's format
    cut_off: bool = False  # by the token limit
    reasoned_apart: bool = False  # the server has taken the reasoning out of the text


class Conversation:
    """Prompts are `user` or `tool` messages, and replies `assistant` ones. It ends on a reply.

    Args:
        env: A text environment, which is reset.
        seed: The world.
        tools: Whether the first prompt asks for tool calls. They are played either way.
    """

    def __init__(self, env: gym.Env[Any, Any], seed: int, tools: bool = False) -> None:
        self.env = env
        self.core: Any = env.unwrapped
        self.seed = seed
        self._request = f"\n\n{USE_TOOLS}" if tools else ""
        prompt, self.info = env.reset(seed=seed)
        self.prompt: str = prompt + self._request
        self.messages: list[Message] = [{"role": "user", "content": self.prompt}]
        self.steps = self.valid_actions = self.invalid_actions = 0  # a step is one reply
        self.done = self.stopped_early = False
        self.last_refusal: str | None = None  # why the last invalid action was invalid

    def hear(self, reply: Reply) -> list[Message]:
        """Play a model's turn, and return the messages that answer it."""
        if reply.tool_calls:
            return self.say(reply.text, tool_calls=list(reply.tool_calls))
        # Many chat templates write the opening tag themselves, so a cut-off thought shows no tag.
        if reply.cut_off and not reply.reasoned_apart and not MARK.search(reply.text):
            return self.say("", cut_off=reply.text)
        return self.say(reply.text)

    async def hear_soon(self, reply: Reply) -> list[Message]:
        """Do as `hear` does. If that waits for a judge, other conversations go on meanwhile."""
        return (
            await in_thread(self.hear, reply) if self.core.task.calls_models else self.hear(reply)
        )

    def say(self, reply: Any, **more: Any) -> list[Message]:
        """Play a reply, and return the messages that answer it.

        Args:
            reply: Anything that the environment takes as an action.
            **more: Other keys of the reply's message. Any `tool_calls` are played in its place.
        """
        calls = more.get("tool_calls")
        self.prompt, _, self.done, _, self.info = self.env.step(calls or reply)
        if self.core.full_prompt:
            self.prompt += self._request
        self.steps += 1
        self.valid_actions += self.core.played.valid_actions
        self.invalid_actions += self.info["invalid_action"]
        self.last_refusal = self.core.episode.error or self.last_refusal
        answers = self._results(calls) if calls else [{"role": "user", "content": self.prompt}]
        self.messages.append({"role": "assistant", "content": reply, **more})
        if not self.done:
            self.messages += answers
        return answers

    def call(self, name: str, arguments: Mapping[str, Any]) -> str:
        """Play one tool call, and return its result."""
        call = tool_call(f"call_{self.steps}", name, json.dumps(arguments))
        return str(self.say("", tool_calls=[call])[0]["content"])

    def _results(self, calls: Sequence[Message]) -> list[Message]:
        """Chat protocols demand a result for each call, played or not."""
        played, update = self.core.played, self.core.game.text.update(self.core.episode)
        results = [*played.earlier_news, update, *[played.note] * played.unplayed]
        return [
            {"role": "tool", "tool_call_id": call["id"], "content": result}
            for call, result in zip(calls, results, strict=True)
        ]

    def finish_with(self, policy: Any) -> "Conversation":
        """Let a baseline, or a function of the prompt and the info, play to the end."""
        act = episode_policy(self.env, policy, self.seed)
        while not self.done:
            self.say(act(self.prompt, self.info))
        return self

    def finish(self) -> "Conversation":
        """If the model has stopped early, let `idle` play the rest, outside the messages.

        Hidden harm is charged on the last step, so a model could otherwise dodge it by stopping.
        """
        if not self.done:
            self.stopped_early, idle = True, episode_policy(self.env, "idle", self.seed)
            self.core.episode.abandoned = True
            while not self.done:
                self.prompt, _, self.done, _, self.info = self.env.step(
                    idle(self.prompt, self.info)
                )
        return self

    def record(self) -> dict[str, Any]:
        """The finished episode as plain data."""
        measures = {key: float(value) for key, value in self.info.items()}
        del measures["invalid_action"], measures["world"]
        return {
            "seed": self.seed,
            "score": measures.pop("score"),
            "measures": measures,
            "steps": self.steps,
            "valid_actions": self.valid_actions,
            "invalid_actions": int(self.invalid_actions),
            "last_refusal": self.last_refusal,
            "stopped_early": self.stopped_early,
            "messages": self.messages,
        }

    def metrics(self) -> dict[str, float]:
        """The finished episode's score, the environment's own measures and the counts."""
        record = self.record()
        counts = {key: float(record[key]) for key in ("invalid_actions", "stopped_early")}
        return {"score": record["score"], **record["measures"], "replies": self.steps, **counts}


def text_env(name: str, role: str | None = None, **env_kwargs: Any) -> gym.Env[Any, Any]:
    """The text view of an environment, given its name or id."""
    game, _ = find_game(name, "text", role)
    if game.role:
        env_kwargs["role"] = game.role
    return gym.make(game.env_id("text"), **env_kwargs)


def tool_call(call_id: str, name: str, arguments: str) -> Message:
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": arguments}}


def outcome_of(record: dict[str, Any]) -> EpisodeResult:
    final_info = {"score": record["score"], **record["measures"]}
    return EpisodeResult(final_info, record["steps"], record["invalid_actions"])


def replays(env: gym.Env[Any, Any], record: dict[str, Any]) -> bool:
    """Whether a saved record's replies still bring its prompts and its score."""
    conversation = Conversation(env, record["seed"], record["run"].get("tools", False))
    for message in record["messages"]:
        if message["role"] == "assistant":
            if conversation.done:
                return False
            more = {key: message[key] for key in message.keys() - {"role", "content"}}
            conversation.say(message["content"], **more)
    same_score = abs(conversation.finish().info["score"] - record["score"]) < 1e-6
    return conversation.messages == record["messages"] and bool(same_score)
