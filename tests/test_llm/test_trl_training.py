"""The example against the real `GRPOTrainer`. `make interop-trl` installs it and runs this."""

import pytest

from casework.llm.trl import ToolEnv

pytest.importorskip("trl", reason="run by `make interop-trl`")

STEPS = 3


def test_grpo_learns_from_groups_that_share_a_world(folder, monkeypatch):
    import torch
    from tiny_chat_model import make_tiny_model
    from transformers import AutoModelForCausalLM
    from trl_grpo import GROUP_SIZE, train

    prompts, reset = [], ToolEnv.reset

    def recording_reset(self, **row):
        prompts.append(reset(self, **row))
        return prompts[-1]

    monkeypatch.setattr(ToolEnv, "reset", recording_reset)
    make_tiny_model("tiny")
    trainer = train("tiny", STEPS, "trained")

    assert [tool.__name__ for tool in trainer.tools] == ["act"]
    worlds = prompts[::GROUP_SIZE]
    assert prompts == [world for world in worlds for _ in range(GROUP_SIZE)]
    assert len(set(worlds)) == STEPS
    logs = [entry for entry in trainer.state.log_history if "grad_norm" in entry]
    assert len(logs) == STEPS
    assert all(entry["tools/call_frequency"] > 1 for entry in logs)
    assert any(entry["reward_std"] > 0 and entry["grad_norm"] > 0 for entry in logs)
    before = AutoModelForCausalLM.from_pretrained("tiny")
    assert not torch.equal(before.lm_head.weight, trainer.model.lm_head.weight)
