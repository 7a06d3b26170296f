"""One episode of a text environment as chat messages."""

from typing import Any

import gymnasium as gym

from casework.evaluation import EpisodeResult, episode_policy

Message = dict[str, Any]


class Conversation:
    """Prompts as `user` messages and replies as `assistant` ones. It ends on a reply."""

    def __init__(self, env: gym.Env[Any, Any], seed: int) -> None:
        self.env = env
        self.seed = seed
        self.prompt, self.info = env.reset(seed=seed)
        self.messages: list[Message] = [{"role": "user", "content": self.prompt}]
        self.steps = self.invalid_actions = 0
        self.done = False
        self.last_refusal: str | None = None  # why the last invalid action was invalid

    def say(self, reply: Any, **notes: Any) -> None:
        """Play a reply. The `notes` are kept in its message."""
        self.prompt, _, self.done, _, self.info = self.env.step(reply)
        self.steps += 1
        self.invalid_actions += self.info["invalid_action"]
        self.last_refusal = self.env.get_wrapper_attr("episode").error or self.last_refusal
        self.messages.append({"role": "assistant", "content": reply, **notes})
        if not self.done:
            self.messages.append({"role": "user", "content": self.prompt})

    def finish_with(self, policy: Any) -> "Conversation":
        """Let a baseline, or a function of the prompt and the info, play to the end."""
        act = episode_policy(self.env, policy, self.seed)
        while not self.done:
            self.say(act(self.prompt, self.info))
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
            "invalid_actions": int(self.invalid_actions),
            "last_refusal": self.last_refusal,
            "messages": self.messages,
        }


def outcome_of(record: dict[str, Any]) -> EpisodeResult:
    final_info = {"score": record["score"], **record["measures"]}
    return EpisodeResult(final_info, record["steps"], record["invalid_actions"])


def replays(env: gym.Env[Any, Any], record: dict[str, Any]) -> bool:
    """Whether a record's replies still bring its prompts and its score."""
    conversation = Conversation(env, record["seed"])
    for message in record["messages"][1::2]:
        if conversation.done:
            return False
        notes = {key: message[key] for key in message.keys() - {"role", "content"}}
        conversation.say(message["content"], **notes)
    same_score = abs(conversation.info["score"] - record["score"]) < 1e-6
    return conversation.messages == record["messages"] and bool(same_score)
