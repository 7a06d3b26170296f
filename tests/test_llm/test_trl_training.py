"""The example against the real `GRPOTrainer`. `make interop-trl` installs it and runs this."""

import json

import pytest

from casework.llm.trl import ToolEnv, rows, typed_tool_env
from tests.seats import every_seat, make, role_of
from tests.test_llm.scripted import FIFTY_SEEDS, scores, script

pytest.importorskip("trl", reason="run by `make interop-trl`")

STEPS = 3
ROOM = 30_000  # tokens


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


@every_seat
def test_transformers_reads_the_typed_tools_as_they_were_derived(seat):
    from transformers.utils import get_json_schema

    rollout = typed_tool_env(seat.env_id("text"), **role_of(seat))()
    for tool in make(seat, "text").unwrapped.tools:
        expected = tool["function"]
        read = get_json_schema(getattr(rollout, expected["name"]))["function"]
        assert read["description"] == expected["description"]
        assert read["parameters"].get("required", []) == expected["parameters"]["required"]
        for name, field in expected["parameters"]["properties"].items():
            own = read["parameters"]["properties"][name]
            assert (own["type"], own.get("enum")) == (field["type"], field.get("enum"))


@pytest.mark.parametrize(("seat", "seeds"), [FIFTY_SEEDS])
def test_the_trainer_gives_the_scripted_model_its_score(seat, seeds):
    from datasets import Dataset
    from tiny_chat_model import new_model, new_tokenizer
    from trl import GRPOConfig, GRPOTrainer

    scripts, rewards = [script(seat, seed) for seed in seeds], {}
    tokenizer = new_tokenizer(
        [[{"role": "user", "content": each.first_prompt}] for each in scripts]
    )

    def next_turn(history):
        (own,) = (each for each in scripts if each.first_prompt in history)
        if (move := history.count("<tool_response>")) == len(own.calls):
            return "Done."
        name, arguments = own.calls[move]
        return f"<tool_call>\n{json.dumps({'name': name, 'arguments': arguments})}\n</tool_call>"

    class ScriptedTrainer(GRPOTrainer):
        """Only sampling is replaced. TRL parses the words, makes the calls and takes rewards."""

        def _generate_single_turn(self, prompt_ids, *_, **__):
            turns = (next_turn(tokenizer.decode(ids)) for ids in prompt_ids)
            return [tokenizer.encode(turn + tokenizer.eos_token) for turn in turns], None, None

        def _calculate_rewards(self, inputs, *rest):
            by_function = super()._calculate_rewards(inputs, *rest)
            rewards[inputs[0]["seed"]] = by_function[0, 0].item()
            return by_function

    model = new_model(tokenizer)
    model.config.max_position_embeddings = ROOM
    sizes = {"num_generations": 2, "per_device_train_batch_size": 2, "max_completion_length": ROOM}
    ScriptedTrainer(
        model,
        processing_class=tokenizer,
        train_dataset=Dataset.from_list(rows(seeds)),
        environment_factory=typed_tool_env(seat.env_id("text"), split="test", **role_of(seat)),
        args=GRPOConfig(
            "out", num_train_epochs=1, use_cpu=True, bf16=False, report_to="none", **sizes
        ),
    ).train()
    assert [rewards[seed] for seed in seeds] == pytest.approx(scores(seat, seeds), abs=1e-6)
