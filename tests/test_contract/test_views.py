import copy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.test_contract.play import episode, make, named


@settings(max_examples=20)
@given(seed=st.integers(0, 2**32), name=st.sampled_from(["random", "reference"]))
def test_numeric_actions_replayed_as_typed_ones_give_the_same_return(game_and_task, seed, name):
    game, task = game_and_task
    numeric, text = (make(game, view, task_id=task.id) for view in ("numeric", "text"))
    observation, info = numeric.reset(seed=seed)
    _, text_info = text.reset(seed=seed)
    policy, done, text_done = named(numeric, name, seed), False, False
    while not done:
        action = policy(observation, info)
        typed = game.typed_action(task, numeric.unwrapped.lane, action)
        observation, _, done, _, info = numeric.step(action)
        if typed is not None:
            _, _, text_done, _, text_info = text.step(typed)
            assert not text_info["invalid_action"]
    idle = named(text, "idle")
    while not text_done:  # `next` leaves cases undecided
        _, _, text_done, _, text_info = text.step(idle("", text_info))
    for key in ("score", *game.rules.measure_names):
        assert text_info[key] == pytest.approx(info[key], rel=1e-5, abs=1e-5)


def test_text_rewards_add_up_to_the_score(game_and_task):
    game, task = game_and_task
    env = make(game, "text", task_id=task.id)
    for seed in range(10):
        _, results = episode(env, seed=seed)
        assert sum(result[1] for result in results) == pytest.approx(results[-1][-1]["score"])


def test_a_reply_may_be_fenced_chatty_a_dict_or_typed(game):
    env = make(game, "text")
    reply = episode(env, seed=0)[0][0]
    env.reset(seed=0)
    typed = game.text.read(game.text.action, reply)
    forms = [typed, typed.model_dump()]
    if reply.startswith("{"):
        forms += [f"```json\n{reply}\n```", f'Not {{"this": 1}}, I think.\n{reply}\nDone.']
    results = [copy.deepcopy(env).step(form) for form in forms]
    assert results == [env.step(reply)] * len(forms)


def test_full_prompts_stand_alone_and_short_ones_are_shorter(game):
    full, short = make(game, "text", full_prompt=True), make(game, "text")
    instructions = full.reset(seed=0)[0].partition("\n\n")[0]
    full_results, short_results = episode(full, seed=0)[1], episode(short, seed=0)[1]
    for (whole, *rest), (update, *same_rest) in zip(full_results, short_results, strict=True):
        assert whole.startswith(instructions) and len(update) < len(whole)
        assert rest == same_rest
