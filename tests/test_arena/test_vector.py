import numpy as np
import pytest

import fraudarena
from fraudarena.arena import ROLES
from tests.test_arena.play import random_legal


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_every_match_of_a_batch_plays_as_the_aec_environment(mode):
    task_ids, rng = ["task_1", "task_3", "task_4"], np.random.default_rng(0)
    envs = fraudarena.vector_env(3, task_ids, autoreset_mode=mode, num_threads=2)
    singles = [fraudarena.env(task_id) for task_id in task_ids]
    (observations, info), ends = envs.reset(seed=5), np.zeros(3)
    for lane, single in enumerate(singles):
        single.reset(5 + lane)
    for _ in range(600):
        # One action in twenty may be illegal.
        actions = [random_legal(mask | (rng.random() < 0.05), rng) for mask in info["action_mask"]]
        movers = info["to_move"]
        observations, rewards, terminated, _, info = envs.step(actions)
        ends += terminated
        for lane, single in enumerate(singles):
            if all(single.terminations.values()):
                single.reset()
            else:
                single.step(actions[lane])
            paid = list(single.rewards.values())
            assert info["rewards"][lane] == pytest.approx(paid)
            assert rewards[lane] == pytest.approx(paid[movers[lane]])
            assert terminated[lane] == all(single.terminations.values())
            if terminated[lane]:
                final = info.get("final_info", info)
                for role in ROLES:
                    assert final[f"{role}_score"][lane] == single.infos[f"{role}_0"]["score"]
                if mode == "NextStep":
                    continue
                single.reset()
            seen = single.observe(single.agent_selection)
            assert single.agent_selection == single.possible_agents[info["to_move"][lane]]
            assert (observations[lane] == seen["observation"]).all()
            assert (info["action_mask"][lane] == seen["action_mask"]).all()
    assert ends.min() >= 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"task_id": "task_9"}, "Unknown task"),
        ({"opponents": "reference"}, "Unknown setting"),
        ({"render_mode": "ansi"}, "does not render"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        fraudarena.vector_env(2, **options)
