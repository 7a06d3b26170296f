"""Several actions in one reply, and the typed tools, in every seat."""

import json
import re

import jsonschema
import pytest

import fraudarena
from casework.game import SEVERAL_ACTIONS
from casework.llm.conversation import Conversation, text_env
from casework.text.tools import TYPE_FIELD
from tests.seats import every_seat, make
from tests.test_llm.scripted import as_call

SEED = 4
STATUS = re.compile(r"(Steps|Flags) left: |Round \d+ of |Your next ad ")


def one_by_one(seat, policy="reference"):
    """A baseline's actions as dicts, with the prompt and the reward that follow each."""
    env = make(seat, "text")
    prompt, info = env.reset(seed=SEED)
    act, done, steps = env.unwrapped.baseline(policy, SEED), False, []
    while not done:
        reply = act(prompt, info)
        prompt, reward, done, _, info = env.step(reply)
        action = seat.text.read(seat.text.action, reply)
        steps.append((action.model_dump(mode="json", exclude_defaults=True), prompt, reward))
    return steps


@every_seat
def test_an_array_plays_as_its_actions_would_and_says_what_is_left(seat):
    steps, env = one_by_one(seat), make(seat, "text")
    first, _ = env.reset(seed=SEED)
    assert (SEVERAL_ACTIONS in first) == (seat.name != "esc")
    replies = 0
    while steps:
        prompt, reward, done, _, _ = env.step(json.dumps([action for action, _, _ in steps]))
        replies, count = replies + 1, env.unwrapped.played.valid_actions
        played, steps = steps[:count], steps[count:]
        assert reward == pytest.approx(sum(reward for _, _, reward in played))
        assert played[-1][1] in prompt
        for line in "\n".join(update for _, update, _ in played).splitlines():
            assert line in prompt or STATUS.match(line)
        assert ("Not played, because your turn ended: action" in prompt) == bool(steps)
    assert done
    assert (replies > 1) == (seat.name == "esc" or seat.role in ("fraudster", "investigator"))


@every_seat
@pytest.mark.parametrize("full_prompt", [False, True])
def test_play_stops_at_an_invalid_action(seat, full_prompt):
    good, bad = one_by_one(seat)[0][0], {"name": "fly", "arguments": {}}
    batched, single = (make(seat, "text", full_prompt=full_prompt) for _ in range(2))
    for env in (batched, single):
        env.reset(seed=SEED)
    prompt, *outcome = batched.step([bad, good, good])
    expected, *expected_outcome = single.step(bad)
    assert outcome == expected_outcome
    assert outcome[-1]["invalid_action"]
    assert prompt == f"{expected}\nNot played, because action 1 was invalid: actions 2 to 3."


def test_actions_after_the_end_and_in_earlier_prose_are_named():
    env = make(fraudarena.GAME, "text")
    env.reset(seed=SEED)
    end, pull = '{"action_type": "end_turn"}', json.dumps(one_by_one(fraudarena.GAME)[0][0])
    prompt, _, done, _, _ = env.step(f"I could {pull}, but no. [{end}, {end}]")
    assert done
    assert "Not played, because the episode is over: action 2." in prompt
    assert "Not played: 1 that you wrote before other words." in prompt


def test_the_arena_plays_an_array_to_the_end_of_the_turn():
    env = fraudarena.env(view="text")
    env.reset(seed=SEED)
    propose = {"action_type": "propose_ad", "ad_copy": "Fresh bread, baked daily. Order a loaf."}
    assert SEVERAL_ACTIONS in env.last()[0]
    env.step(json.dumps([propose, {"action_type": "end_turn"}, propose]))
    assert env.agent_selection == "investigator_0"
    assert len(env.unwrapped.match.review.proposed) == 1
    pull = {"ad_id": "ad_001", "investigation_target": "landing_page"}
    assert "investigate" in [tool["function"]["name"] for tool in env.tools["investigator_0"]]
    env.step([{"name": "investigate", "arguments": pull}, {"name": "end_turn"}])
    assert "[ad_001 / landing_page]" in env.observe("investigator_0")
    assert env.last()[0].endswith("Not played, because your turn ended: action 3.")


@every_seat
def test_each_kind_of_action_is_a_described_tool_with_its_own_fields(seat):
    model = seat.text.action
    tools = [tool["function"] for tool in make(seat, "text").unwrapped.tools]
    assert {tool["name"] for tool in tools} == model.kinds.keys()
    assert len({tool["description"] for tool in tools}) == len(tools)
    for tool in tools:
        jsonschema.Draft202012Validator.check_schema(tool["parameters"])
        assert TYPE_FIELD not in tool["parameters"]["properties"]
        assert not re.search(r"\$ref|anyOf", json.dumps(tool))


@every_seat
@pytest.mark.parametrize("policy", ["reference", "random"])
def test_a_baselines_actions_fit_the_tools_and_score_the_same_as_calls(seat, policy):
    steps, conversation = one_by_one(seat, policy), Conversation(make(seat, "text"), SEED)
    tools = {tool["function"]["name"]: tool["function"] for tool in conversation.core.tools}
    for action, prompt, _ in steps:
        name, arguments = as_call(action)
        if policy == "reference":
            jsonschema.validate(
                arguments, tools[name]["parameters"] | {"additionalProperties": False}
            )
        assert conversation.call(name, arguments) == prompt
    assert conversation.info["score"] == pytest.approx(sum(reward for _, _, reward in steps))


with_a_token_limit = pytest.mark.parametrize(
    ("name", "role", "task_id", "episodes"),
    [
        ("cloudsense", None, "enterprise-finops", 100),
        ("fraudarena", None, "task_3", 1000),
        ("fraudarena", "investigator", "task_3", 200),
    ],
)


@with_a_token_limit
def test_the_batching_reference_needs_few_replies_and_no_invalid_move(
    name, role, task_id, episodes
):
    env = text_env(name, role, task_id=task_id)
    plain = Conversation(env, SEED).finish_with("reference")
    batched = Conversation(env, SEED).finish_with("reference_batched")
    assert batched.invalid_actions == 0
    assert batched.steps < plain.steps / 4


@pytest.mark.slow
@with_a_token_limit
def test_the_batching_reference_keeps_the_score(name, role, task_id, episodes):
    env = text_env(name, role, task_id=task_id, split="test")
    plain, batched = (
        sum(Conversation(env, seed).finish_with(policy).info["score"] for seed in range(episodes))
        for policy in ("reference", "reference_batched")
    )
    assert batched >= 0.97 * plain
