"""The board view, for every game that has one."""

import copy
import pickle

import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium.utils.env_checker import check_env, data_equivalence
from hypothesis import given, settings
from hypothesis import strategies as st
from sb3_contrib import MaskablePPO

import casework
from casework.engine.board import UNRELATED
from casework.sb3.set_policy import SetPolicy
from cloudsense.episode.visible_rows import HIDDEN_FIELDS
from tests.test_contract.conftest import INSTALLED, with_tasks
from tests.test_contract.play import episode, make, random_legal

BOARD_GAMES = [game for game in INSTALLED if game.board]
seeds = st.integers(0, 2**32)


@pytest.fixture(scope="module", params=BOARD_GAMES, ids=lambda game: game.name)
def game(request):
    return request.param


@pytest.fixture(scope="module", **with_tasks(BOARD_GAMES))
def game_and_task(request):
    return request.param


def make_boards(game, count, **kwargs):
    return gym.make_vec(game.env_id("board"), count, **{"task_id": game.tasks[-1].id, **kwargs})


def mostly_moves(env, rng):
    """Legal actions in any order, with few enough links that verdicts and questions come too."""
    core = env.unwrapped
    is_link = np.arange(core.action_space.n) % core.moves_per_case >= len(core.action_names)
    weights = np.where(is_link, 0.02, 1.0)
    weights[core.finish_action] = 1e-6

    def policy(observation, info):
        chances = weights * info["action_mask"]
        return int(rng.choice(len(chances), p=chances / chances.sum()))

    return policy


def test_it_passes_gymnasiums_checks(game):
    check_env(make(game, "board").unwrapped, skip_render_check=True)


@pytest.mark.parametrize("name", ["reference", "oracle", "idle"])
def test_a_baseline_earns_what_it_does_in_the_focus_view(game_and_task, name):
    game, task = game_and_task
    focus, board = (
        casework.evaluate(game.env_id(view), name, 5, task_id=task.id)
        for view in ("numeric", "board")
    )
    assert board.scores == pytest.approx(focus.scores)
    assert data_equivalence(board.measures, focus.measures)
    assert not board.invalid_actions.any()


@settings(max_examples=10)
@given(seed=seeds)
def test_moves_in_any_order_score_as_they_do_in_text(game_and_task, seed):
    game, task = game_and_task
    board, text = (make(game, view, task_id=task.id) for view in ("board", "text"))
    (observation, info), (_, text_info) = board.reset(seed=seed), text.reset(seed=seed)
    policy, core = mostly_moves(board, np.random.default_rng(seed)), board.unwrapped
    done = text_done = False
    while not done and (action := policy(observation, info)) != core.finish_action:
        typed = typed_form(game, task, core, action)
        observation, _, done, _, info = board.step(action)
        _, _, text_done, _, text_info = text.step(typed)
        assert not info["invalid_action"] and not text_info["invalid_action"]
        assert done == text_done
    idle = text.unwrapped.baseline("idle")
    while not text_done:
        _, _, text_done, _, text_info = text.step(idle("", text_info))
    assert info["score"] == pytest.approx(text_info["score"], abs=1e-6)


def typed_form(game, task, core, action):
    """The focus view's translation, on a copy whose focus is the action's case."""
    case, move = divmod(action, core.moves_per_case)
    lane, names = copy.deepcopy(core.lane), core.action_names
    lane.head["focus"] = case
    if move >= len(names):
        lane.head["ties"]["match"] = move - len(names)
    name = names[move] if move < len(names) else "link"
    return game.typed_action(task, lane, game.rules.action_names.index(name))


@settings(max_examples=5)
@given(seed=seeds)
def test_every_row_is_up_to_date_after_every_step(game_and_task, seed):
    game, task = game_and_task
    env, rng = make(game, "board", task_id=task.id), np.random.default_rng(seed)
    observation, info = env.reset(seed=seed)
    policy, core, done = mostly_moves(env, rng), env.unwrapped, False
    while not done:
        action = env.action_space.sample() if rng.random() < 0.1 else policy(observation, info)
        observation, _, done, _, info = env.step(action)
        assert observation in env.observation_space
        lane, relations = core.lane, observation["relations"].copy()
        features = np.zeros(observation["cases"].shape, np.float32)
        masks = info["action_mask"][:-1].reshape(len(features), -1)[:, : len(core.action_names)]
        for row in range(len(features)):
            lane.call(game.board.describe, row, features[row], relations[row])
            assert masks[row] @ (1 << np.arange(masks.shape[1])) == lane.call(game.board.legal, row)
        assert np.abs(observation["cases"] / 255 - features.clip(0, 1))[:, 1:].max() < 0.003
        assert (relations == observation["relations"]).all()


def test_only_cases_that_no_links_join_can_be_linked():
    env = gym.make("fraudarena:InvestigatorBoard-v0", task_id="task_2")
    core = env.unwrapped
    env.reset(seed=0)
    for pair in ((7, 3), (1, 9), (9, 7)):
        observation, _, _, _, info = env.step(core.action_for(*pair))
    joined = np.isin(np.arange(12), (1, 3, 7, 9))
    assert (observation["links"] == np.where(joined, 1, UNRELATED)).all()
    partners = info["action_mask"][:-1].reshape(12, -1)[:, len(core.action_names) :]
    assert (partners == ~(np.outer(joined, joined) | np.eye(12, dtype=bool))).all()
    assert env.step(core.action_for(3, 1))[-1]["invalid_action"]


@pytest.mark.parametrize("task_id", ["enterprise-finops", "merger-audit", "own account"])
def test_relations_are_the_dependencies_and_teams_that_text_shows(task_id):
    own = task_id == "own account"
    task = {"account": "examples/account/inventory.csv"} if own else {"task_id": task_id}
    board, text = (
        gym.make(f"cloudsense:CloudSense{view}-v0", **task) for view in ("Board", "Text")
    )
    relations = board.reset(seed=1)[0]["relations"]
    text.reset(seed=1)
    resources = text.unwrapped.observation.resources
    assert any(resource.dependencies for resource in resources)
    for resource, (team, _, *needs) in zip(resources, relations.tolist(), strict=True):
        named = {resources[row].resource_id for row in needs if row != UNRELATED}
        assert named == set(resource.dependencies)
        assert (team != UNRELATED) == (task_id == "merger-audit")
        assert team == UNRELATED or resources[team].tags["team"] == resource.tags["team"]


@pytest.mark.parametrize(
    ("env_id", "hidden"),
    [
        ("cloudsense:CloudSenseBoard-v0", HIDDEN_FIELDS),
        ("fraudarena:InvestigatorBoard-v0", ("kind", "ring", "sharer")),
    ],
)
def test_a_case_that_was_not_looked_into_shows_nothing_hidden(env_id, hidden):
    game = casework.registry.find_game(env_id)[0]
    env, other = make(game, "board"), make(game, "board")
    env.reset(seed=0), other.reset(seed=1)
    lane = env.unwrapped.lane

    def shown():
        rows = range(len(lane.cases))
        features = np.zeros((len(rows), len(game.board.feature_names)), np.float32)
        relations = np.zeros((len(rows), len(game.board.relation_names)), np.int16)
        for row in rows:
            lane.call(game.board.describe, row, features[row], relations[row])
        return features, relations, np.array([lane.call(game.board.legal, row) for row in rows])

    before, truth = shown(), lane.cases.copy()
    for field in hidden:
        lane.cases[field] = other.unwrapped.lane.cases[field]
    assert (lane.cases != truth).any()
    assert data_equivalence(shown(), before, exact=True)


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_the_native_batch_equals_single_environments(game, mode):
    native = make_boards(game, 3, autoreset_mode=mode, num_threads=2, num_worlds=50)
    singles = make_boards(
        game, 3, vectorization_mode="sync", vector_kwargs={"autoreset_mode": mode}, num_worlds=50
    )
    rng, ends = np.random.default_rng(0), 0
    got, expected = native.reset(seed=5), singles.reset(seed=5)
    for _ in range(200):
        assert data_equivalence(got[:-1], expected[:-1])
        for key, values in expected[-1].items():
            if key in ("final_obs", "action_mask", "cost", "score", "world"):
                assert data_equivalence(got[-1][key], values), key
        actions = random_legal(got[-1]["action_mask"], rng)
        got, expected = native.step(actions), singles.step(actions)
        ends += got[2].sum()
    assert ends >= 3


def test_smaller_tasks_of_a_mixed_batch_are_padded(game):
    small, large = game.tasks[0], game.tasks[-1]
    envs = make_boards(game, 2, task_id=[small.id, large.id])
    observations, info = envs.reset(seed=0)
    count, alone = small.layout.case_count, make(game, "board", task_id=small.id).reset(seed=0)[0]
    assert (observations["cases"][0, :count] == alone["cases"]).all()
    assert not observations["cases"][0, count:].any()
    assert not info["action_mask"][0, count * envs.get_attr("moves_per_case")[0] : -1].any()
    with pytest.raises(ValueError, match="too few"):
        make_boards(game, 2, task_id=small.id).set_tasks(large.id)


def test_an_observation_is_the_callers_own_and_a_copy_continues_apart(game):
    env = make(game, "board")
    actions, results = episode(env, seed=3)
    observation, info = env.reset(seed=3)
    for array in (*observation.values(), info["action_mask"]):
        array[:] = 0
    for other in (copy.deepcopy(env), pickle.loads(pickle.dumps(env)), env):
        assert data_equivalence([other.step(action) for action in actions], results)


def test_a_wrong_action_is_refused_and_changes_nothing(game):
    env, envs = make(game, "board"), make_boards(game, 2)
    env.reset(seed=0), envs.reset(seed=0)
    before = env.unwrapped.lane.heads.copy(), envs.batch.heads.copy()
    with pytest.raises(ValueError, match="outside"):
        env.step(env.action_space.n)
    with pytest.raises(ValueError, match="lane 1 is outside"):
        envs.step([0, env.action_space.n])
    with pytest.raises(ValueError, match="none of"):
        env.unwrapped.action_for(0, "dance")
    assert (env.unwrapped.lane.heads == before[0]).all() and (envs.batch.heads == before[1]).all()


@pytest.fixture(scope="module")
def set_model(game):
    venv = casework.make_sb3(game.env_id("board"), 16, task_id=game.tasks[0].id)
    return MaskablePPO(SetPolicy, venv, n_steps=8, batch_size=64, n_epochs=1, seed=0).learn(512)


def test_a_set_policy_plays_any_size_also_after_saving(game, set_model, tmp_path):
    set_model.save(tmp_path / "model.zip")
    results = [
        casework.evaluate(game.env_id("board"), model, 8, task_id=game.tasks[-1].id)
        for model in (set_model, MaskablePPO.load(tmp_path / "model.zip"))
    ]
    assert (results[0].scores == results[1].scores).all()
    assert not results[0].invalid_actions.any()


def test_a_set_policy_ignores_the_order_of_cases_and_padding(game, set_model):
    env = make(game, "board", task_id=game.tasks[2].id)
    results = episode(env, seed=0)[1]
    board = results[len(results) // 2][0]
    rows, moves = len(board["cases"]), len(env.unwrapped.action_names)
    order = np.random.default_rng(0).permutation(rows)
    new_row = np.append(order.argsort(), UNRELATED)  # so that UNRELATED maps to itself
    shuffled = {
        "summary": board["summary"],
        "cases": np.pad(board["cases"][order], ((0, 3), (0, 0))),
    }
    for part in board.keys() - shuffled.keys():
        padding = np.full((3, *board[part].shape[1:]), UNRELATED)
        shuffled[part] = np.concatenate([new_row[board[part][order]], padding])
    policy = set_model.policy
    with torch.no_grad():
        (logits, value), (new_logits, new_value) = (
            policy.network(policy.obs_to_tensor(one)[0]) for one in (board, shuffled)
        )
    ratings = logits[0, :-1].reshape(rows, -1)[order, :moves]
    assert torch.allclose(
        new_logits[0, :-1].reshape(rows + 3, -1)[:rows, :moves], ratings, atol=1e-5
    )
    assert torch.allclose(value, new_value, atol=1e-5)
