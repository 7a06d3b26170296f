"""One scripted model, which every adapter must give the same score.

It plays as `reference` does, but its second move is a bad call.
"""

import json
from functools import cache
from typing import NamedTuple

import pytest

from casework.llm.conversation import text_env, tool_call
from tests.seats import SEATS
from tests.test_llm.conftest import completion

SHORT_ROLLOUT = 4

QUICK = [pytest.param(seat, range(3), id=seat.address) for seat in SEATS]
FIFTY_SEEDS = pytest.param(SEATS[0], range(50), id="50 seeds", marks=pytest.mark.slow)
every_run = pytest.mark.parametrize(("seat", "seeds"), [*QUICK, FIFTY_SEEDS])


class Script(NamedTuple):
    first_prompt: str
    calls: list[tuple[str, dict]]
    score: float
    score_if_cut_short: float  # with `idle` after the first moves


def as_call(action):
    arguments = dict(action)
    return arguments.pop("action_type", "send_message"), arguments


def played(seat, seed, most_moves):
    """The model's calls and its score, worked out on the plain environment with no adapter."""
    env = text_env(seat.name, seat.role, split="test")
    core, calls, done = env.unwrapped, [], False
    first_prompt, info = env.reset(seed=seed)
    reference = core.baseline("reference", seed)
    while not done and len(calls) < most_moves:
        if len(calls) == 1:
            calls.append((calls[0][0], {"no_such_field": 1}))
            reply = ""
        else:
            reply = reference("", info)
            action = seat.text.read(seat.text.action, reply)
            calls.append(as_call(action.model_dump(mode="json", exclude_defaults=True)))
        _, _, done, _, info = env.step(reply)
    idle = core.baseline("idle", seed)
    while not done:
        _, _, done, _, info = env.step(idle("", info))
    return first_prompt, calls, info["score"]


@cache
def script(seat, seed):
    return Script(*played(seat, seed, float("inf")), played(seat, seed, SHORT_ROLLOUT)[-1])


def scores(seat, seeds):
    return [script(seat, seed).score for seed in seeds]


def scripted_model(seat, seeds):
    """Answers chat requests. It knows its world by the first prompt, and its move by counting."""
    scripts = [script(seat, seed) for seed in seeds]

    def answer(request):
        messages = request["messages"]
        (own,) = (each for each in scripts if messages[0]["content"].startswith(each.first_prompt))
        move = sum(message["role"] == "assistant" for message in messages)
        name, arguments = own.calls[move]
        if not request.get("tools"):
            written = json.dumps({"name": name, "arguments": arguments})
            return completion(f"<think>Hm.</think><tool_call>{written}</tool_call>")
        status, body = completion(None, "tool_calls")
        call = tool_call(f"call_{move}", name, json.dumps(arguments))
        body["choices"][0]["message"]["tool_calls"] = [call]
        return status, body

    return answer
