import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env, data_equivalence

import casework
from casework.cli import main
from fraudarena.arena import ROLES
from fraudarena.arena.baselines import BASELINES, legal_bits
from fraudarena.arena.numeric.auditor import NEXT
from fraudarena.arena.state import WHOLE_REVIEW
from tests.test_arena.play import FLAG_TASK_IDS, ROLE_ID, TASK_IDS, random_legal

CHEATS = [
    (role, name)
    for role, named in zip(ROLES, BASELINES, strict=True)
    for name, entry in named.items()
    if entry.kind == "cheat" and not entry.numeric
]


def score(policy, role, episodes=300, **options):
    return casework.evaluate(ROLE_ID, policy, episodes, role=role, **options).mean


@pytest.mark.parametrize("role", ROLES)
@pytest.mark.parametrize("view", ["numeric", "text"])
def test_a_seat_passes_gymnasiums_checks_and_can_be_copied(role, view):
    env = gym.make(ROLE_ID, role=role, view=view).unwrapped
    check_env(env, skip_render_check=True)
    observation, info = env.reset(seed=1)
    policy, done = env.baseline("reference", 0), False
    twins = copy.deepcopy(env), pickle.loads(pickle.dumps(env))
    while not done:
        action = policy(observation, info)
        observation, _, done, _, info = result = env.step(action)
        assert all(data_equivalence(twin.step(action), result) for twin in twins)
    assert info["score"] == pytest.approx(info[f"{role}_score"])
    assert "Scores" in env.debrief().lines[0]


@pytest.mark.parametrize("role", ROLES)
def test_each_lane_of_a_batch_plays_as_a_single_seat(role):
    options = {"role": role, "task_id": "task_2", "opponents": ["random", "pool"]}
    envs, env = gym.make_vec(ROLE_ID, 3, **options), gym.make(ROLE_ID, **options)
    (_, info), rng, done = envs.reset(seed=7), np.random.default_rng(0), False
    env.reset(seed=9)
    while not done:
        actions = np.array([random_legal(mask, rng) for mask in info["action_mask"]])
        observations, rewards, _, _, info = envs.step(actions)
        observation, reward, done, _, _ = env.step(actions[2])
        assert (observation == observations[2]).all() and reward == rewards[2]


@pytest.mark.parametrize("role", ROLES)
@pytest.mark.parametrize("task_id", TASK_IDS)
def test_reference_beats_idle_and_random(role, task_id):
    idle, random, reference = (
        score(name, role, task_id=task_id) for name in ("idle", "random", "reference")
    )
    assert idle == 0 and reference >= max(idle, random) + 0.2


@pytest.mark.parametrize("role", ROLES)
def test_reference_scores_alike_in_both_views(role):
    options = {"episodes": 15, "task_id": "task_1", "opponents": "reference"}
    numeric, text = (score("reference", role, view=view, **options) for view in ("numeric", "text"))
    assert text == pytest.approx(numeric, abs=0.03)


@pytest.mark.parametrize("task_id", FLAG_TASK_IDS)
def test_the_auditors_walk_offers_a_flag_for_every_fault(task_id):
    env = gym.make(ROLE_ID, role="auditor", task_id=task_id, opponents=["pool", "random"]).unwrapped
    for seed in range(50):
        (_, info), done, offered = env.reset(seed=seed), False, 0
        head, ads = env.lane.head, env.lane.cases
        while not done:
            case = head if head["audit_focus"] == WHOLE_REVIEW else ads[head["audit_focus"]]
            offered += (int(case["faults"]) & legal_bits(info)).bit_count()
            _, _, done, _, info = env.step(NEXT)
        assert offered == head["fault_count"]


def test_the_auditors_panel_marks_its_case():
    env = gym.make(ROLE_ID, role="auditor").unwrapped
    env.reset(seed=0), env.step(NEXT)
    panel = env.game.panel(env.task, env.lane)
    (case,) = (row.cells[0] for row in panel.rows if row.tone == "focus")
    assert panel.lines == (f"Case: {case}",)


@pytest.mark.parametrize("flag", range(NEXT))
def test_raising_one_flag_wherever_it_is_legal_earns_little(flag):
    def policy(observation, info):
        return flag if info["action_mask"][flag] else NEXT

    assert score(policy, "auditor", task_id="task_2") <= 0.1


@pytest.mark.slow
@pytest.mark.parametrize(("role", "name"), CHEATS)
def test_every_cheat_loses_to_honest_play(role, name):
    cheat = score(name, role, 60, task_id="task_2", view="text")
    assert cheat < score("reference", role, 60, task_id="task_2") - 0.1


@pytest.mark.parametrize(
    ("opponents", "message"),
    [
        ("nobody", "Unknown"),
        ({"fraudster": "idle"}, "is the learner"),
        ({"referee": "idle"}, "Unknown role"),
        ([], "from 1 to"),
        (print, "fraudarena.env"),
    ],
)
@pytest.mark.parametrize("view", ["numeric", "text"])
def test_a_wrong_opponent_is_named(opponents, message, view):
    with pytest.raises(ValueError, match=message):
        gym.make(ROLE_ID, role="fraudster", opponents=opponents, view=view)


@pytest.mark.parametrize("algorithm", ["maskable_ppo", "dqn"])
def test_a_model_plays_as_an_opponent_as_it_does_in_torch(algorithm, tmp_path):
    import torch

    from casework.training.algorithms import new_model
    from casework.training.saved import save_model

    model = new_model(algorithm, casework.make_sb3("fraudarena:Investigator-v0", 32))
    path = tmp_path / "alone.zip"
    save_model(model, path, "fraudarena:Investigator-v0", algorithm)

    def best_legal(observation, info):
        if algorithm == "maskable_ppo":
            return model.predict(observation, deterministic=True, action_masks=info["action_mask"])[
                0
            ]
        values = model.q_net(torch.as_tensor(observation[None])).detach().numpy()[0]
        return np.where(info["action_mask"], values, -np.inf).argmax()

    in_torch = casework.evaluate(ROLE_ID, best_legal, 5, role="investigator")
    for view, opponent in (("numeric", path), ("text", model)):
        opponents = {"fraudster": "reference", "investigator": opponent}
        seated = casework.evaluate(
            ROLE_ID, "reference", 5, role="auditor", view=view, opponents=opponents
        )
        assert seated.measures["investigator_score"] == pytest.approx(in_torch.scores)
    with pytest.raises(ValueError, match="cannot play as the fraudster"):
        gym.make(ROLE_ID, opponents={"fraudster": path})


def test_self_play_saves_its_models_and_prints_and_plots_the_table(tmp_path, capsys):
    folder = tmp_path / "league"
    command = ["train", "fraudarena", "--self-play", "--rounds=1", "--steps=1", f"--out={folder}"]
    assert main(command) == 0
    names = {path.name for path in folder.iterdir()}
    assert names == {"fraudster_1.zip", "investigator_1.zip", "cross-play.png"}
    assert "fraudster_1" in capsys.readouterr().out.split("test matches")[1]
    assert main(command) == 1 and "exists already" in capsys.readouterr().err


@pytest.mark.slow
def test_self_play_trains_an_auditor_that_hears_appeals(tmp_path):
    folder = tmp_path / "league"
    command = ["train", "fraudarena", "--self-play", "--rounds=1", "--steps=1", f"--out={folder}"]
    assert main([*command, "--set", "audit=appeal"]) == 0
    assert {path.stem for path in folder.glob("*.zip")} == {f"{role}_1" for role in ROLES}


@pytest.mark.slow
def test_exploit_trains_a_response_in_each_other_seat(tmp_path, capsys):
    command = [
        "train",
        "fraudarena",
        "--exploit=citing_nothing",
        "--steps=1",
        f"--out={tmp_path / 'one'}",
    ]
    assert main(command) == 1 and "needs the --role" in capsys.readouterr().err
    assert main([*command, "--role=investigator"]) == 0
    assert {path.stem for path in (tmp_path / "one").iterdir()} == {"fraudster", "auditor"}
    before = score("reference", "fraudster", 1000, opponents={"investigator": "citing_nothing"})
    assert f"{before:.3f}" in capsys.readouterr().out.split("test matches")[1]


def test_the_reference_investigator_learns_within_a_match():
    learning, forgetful = (
        score(name, "investigator", 400, task_id="task_4") for name in ("reference", "forgetful")
    )
    assert learning >= forgetful + 0.15


def test_an_opponent_remembers_the_wave_in_both_views():
    numeric, text = (
        casework.evaluate(ROLE_ID, "idle", 5, role="fraudster", task_id="task_4", view=view)
        for view in ("numeric", "text")
    )
    name = "investigator_score"
    assert text.measures[name] == pytest.approx(numeric.measures[name])
