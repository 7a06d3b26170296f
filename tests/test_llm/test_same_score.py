"""The scripted model through chat, tool calls and TRL's adapter. Other files take it further."""

from functools import partial

import pytest

from casework.cli import main
from casework.llm.trl import ToolEnv, typed_tool_env
from tests.seats import role_of, words_for
from tests.test_llm.conftest import saved
from tests.test_llm.scripted import SHORT_ROLLOUT, every_run, scores, script, scripted_model


@every_run
@pytest.mark.parametrize("flags", [(), ("--tools",)], ids=["chat", "tools"])
def test_an_endpoint(seat, seeds, flags, server, folder):
    server.answer = scripted_model(seat, seeds)
    model = ["--model", "scripted", "--base-url", server.url, "--episodes", str(len(seeds))]
    assert main(["eval", *words_for(seat), *model, "--policy", "idle", *flags]) == 0
    by_seed = {record["seed"]: record["score"] for record in saved(folder)}
    assert [by_seed[seed] for seed in seeds] == scores(seat, seeds)


@every_run
@pytest.mark.parametrize("typed", [False, True], ids=["act", "typed"])
def test_trls_adapter(seat, seeds, typed):
    make = typed_tool_env if typed else partial(partial, ToolEnv)
    rollout = make(seat.env_id("text"), split="test", **role_of(seat))()

    def reward(seed, calls):
        rollout.reset(seed=seed, prompt=[])
        for name, arguments in calls:
            if typed:
                getattr(rollout, name)(**arguments)
            else:
                rollout.act(reply={"name": name, "arguments": arguments})
        return rollout.get_reward()

    for seed in seeds:
        _, calls, score, score_if_cut_short = script(seat, seed)
        assert reward(seed, calls) == score
        assert reward(seed, calls[:SHORT_ROLLOUT]) == score_if_cut_short
