"""The text view as a verifiers environment, for training and evaluation."""

import ssl
from collections.abc import Iterator
from itertools import count
from typing import Any

import gymnasium as gym

from casework.extras import require_extra
from casework.llm.conversation import Conversation, Reply, text_env

require_extra("verifiers")

import openai  # noqa: E402
import verifiers.v1 as vf  # noqa: E402
from verifiers.v1.dialects.chat import message_to_wire  # noqa: E402
from verifiers.v1.runtimes import ProgramResult  # noqa: E402

TLS = ssl.create_default_context()  # slow to make, so every turn's client shares one


class CaseworkConfig(vf.TasksetConfig):
    environment: str = "cloudsense"
    """A name from `casework list`."""
    task_id: str | None = None
    """The environment's task. The default is the easiest."""
    role: str | None = None
    """The seat, in a game of several agents."""
    split: str = "train"
    """"train", or "test" for an evaluation."""
    seed: int = 0
    """The first world."""
    settings: dict[str, Any] = {}  # noqa: RUF012
    """Settings that override the task's."""

    def make_env(self) -> gym.Env[Any, Any]:
        return text_env(
            self.environment,
            self.role,
            task_id=self.task_id,
            split=self.split,
            config=self.settings,
        )


class World(vf.TaskData):
    seed: int


class WorldTask(vf.Task[World]):
    """All the rollouts of a group get one task, so they meet the same world."""


class CaseworkTaskset(vf.Taskset[WorldTask, CaseworkConfig]):
    INFINITE = True

    def load(self) -> Iterator[WorldTask]:
        env = self.config.make_env()
        core: Any = env.unwrapped
        for seed in count(self.config.seed):
            name = f"{core.game.address}/{core.task.id}/{self.config.split}/{seed}"
            world = World(name=name, prompt=Conversation(env, seed).prompt, seed=seed)
            yield WorldTask(world, self.config.task)


class ChatHarness(vf.Harness[vf.HarnessConfig]):
    """Asks the model from this process. The stock harnesses start a program for every turn."""

    APPENDS_SYSTEM_PROMPT = SUPPORTS_RESUME = True
    EXECUTES_CODE = NEEDS_CONTAINER = False

    async def launch(
        self,
        ctx: vf.ModelContext,
        trace: vf.Trace,
        runtime: vf.Runtime,
        endpoint: str,
        secret: str,
        mcp_urls: dict[str, str],
        data: vf.TaskData,
    ) -> ProgramResult:
        system, prompt = self.resolve_prompt(data)
        messages: Any = [{"role": "system", "content": system}] if system else []
        history = [vf.UserMessage(content=prompt)] if isinstance(prompt, str) else prompt
        messages += map(message_to_wire, history)
        # The endpoint is verifiers' own, which records the call and applies its time-outs.
        http = openai.DefaultAsyncHttpxClient(verify=TLS)
        client = openai.AsyncOpenAI(
            base_url=endpoint, api_key=secret, timeout=None, http_client=http
        )
        async with client:
            try:
                await client.chat.completions.create(model=ctx.model, messages=messages)
            except openai.APIError as error:  # verifiers refuses a call to end a rollout at a limit
                return ProgramResult(exit_code=1, stdout="", stderr=str(error))
        return ProgramResult(exit_code=0, stdout="", stderr="")


class CaseworkEnvConfig(vf.EnvConfig):
    # The model runs no code, so it needs none of the remote sandboxes that are the default.
    player: vf.AgentConfig = vf.AgentConfig(runtime=vf.SubprocessConfig())


class CaseworkEnv(vf.Env[CaseworkEnvConfig]):
    async def run(self, task: WorldTask, agents: vf.Agents) -> None:
        conversation = Conversation(self.taskset.config.make_env(), task.data.seed)
        async with agents.player.interaction(task) as interaction:
            segment = await interaction.turn()
            while not segment.terminated:
                await conversation.hear_soon(reply_in(segment, interaction.trace))
                if conversation.done:
                    break
                segment = await interaction.turn(conversation.prompt)
        if interaction.trace.ok:  # a failed request is no fault of the model's, and has no score
            metrics = conversation.finish().metrics()
            interaction.trace.record_reward("score", metrics.pop("score"))
            interaction.trace.record_metrics(metrics)


def reply_in(segment: vf.Segment, trace: vf.Trace) -> Reply:
    return Reply(
        segment.last_reply,
        cut_off=trace.calls[-1].finish_reason == "length",
        reasoned_apart=bool(segment.messages[-1].reasoning_content),
    )
