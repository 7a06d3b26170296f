"""Playing a user's account, through every interface."""

import csv
import pickle
import random

import gymnasium as gym
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import casework
from casework.cli import main
from cloudsense import GAME, load_account
from cloudsense.generate.graph import reachable
from cloudsense.terms import Hours
from tests.test_cloudsense.helpers import (
    EXAMPLE,
    NO_TRAPS,
    NUMERIC,
    TEXT,
    action,
    finish,
    host,
    idle_host,
    started,
    write_account,
)


def test_what_the_file_says_is_kept_and_the_rest_varies():
    account = load_account(EXAMPLE)
    observations = [started(account=account, seed=seed).observation for seed in range(20)]
    assert len({observation.monthly_cost_current for observation in observations}) == 1
    for observation in observations:
        for entry, resource in zip(account.resources, observation.resources, strict=True):
            for metric in ("cpu_percent", "cpu_peak_percent", "memory_percent"):
                assert getattr(entry, metric) in (None, resource.utilization.get(metric))
            assert entry.monthly_cost in (None, resource.monthly_cost)
            assert (entry.name, entry.is_critical) == (resource.name, resource.is_critical)
    sandboxes = [observation.resources[10].utilization for observation in observations]
    assert len({use["memory_percent"] for use in sandboxes}) > 10
    assert all(use["cpu_peak_percent"] >= use["cpu_percent"] for use in sandboxes)
    assert casework.evaluate(NUMERIC, "surface_facts", 50, account=account).scores.std() > 0.1


def test_every_interface_takes_the_account_with_the_usual_spaces():
    usual, env = gym.make(NUMERIC), gym.make(NUMERIC, account=str(EXAMPLE))
    assert (env.observation_space, env.action_space) == (
        usual.observation_space,
        usual.action_space,
    )
    first = env.reset(seed=5)[0].tolist()
    assert gym.make_vec(NUMERIC, 2, account=EXAMPLE).reset(seed=4)[0][1].tolist() == first
    assert casework.make_sb3(NUMERIC, 2, seed=5, account=EXAMPLE).reset()[0].tolist() == first
    text = gym.make(TEXT, account=load_account(EXAMPLE))
    assert "catalogue-render" in pickle.loads(pickle.dumps(text)).reset(seed=5)[0]


@pytest.mark.parametrize(("count", "steps"), [(1, 4), (7, 10), (40, 45), (800, 900)])
def test_the_step_limit_is_an_eighth_more_and_at_least_three(tmp_path, count, steps):
    account = write_account(tmp_path, *(host(f"h{number}") for number in range(count)))
    assert GAME.task(account=account).max_steps == steps


def test_with_nothing_to_save_the_score_is_in_shares_of_the_bill(tmp_path):
    balancers = [
        {"resource_id": name, "resource_type": "load_balancer", "is_critical": True}
        | {"environment": "staging", "monthly_cost": 50}
        for name in "abcd"
    ]
    episode = started(account=write_account(tmp_path, *balancers))
    finish(episode, action("terminate_resource", "a"))
    assert episode.score == pytest.approx((50 - 3 * 50) / 200)


@settings(max_examples=40)
@given(st.lists(st.lists(st.integers(0, 7), max_size=3), min_size=8, max_size=8))
def test_need_reaches_exactly_what_a_live_resource_depends_on(tmp_path_factory, needs):
    resources = [
        (idle_host if index else host)(f"h{index}", dependencies=[f"h{other}" for other in others])
        for index, others in enumerate(needs)
    ]
    account = write_account(tmp_path_factory.mktemp("graph"), *resources)
    hours = started(account=account, **NO_TRAPS).lane.cases["truth"]["hours"]
    assert set((hours != Hours.NEVER).nonzero()[0]) == reachable([0], needs)


def test_five_thousand_resources_in_one_cycle_load_and_play(tmp_path):
    rows = [f"h{n},ec2,m5.xlarge,{n % 40},h{(n + 1) % 5000}" for n in range(5000)]
    random.Random(0).shuffle(rows)
    path = tmp_path / "large.csv"
    path.write_text(
        "\n".join(["resource_id,resource_type,instance_type,cpu_percent,dependencies", *rows])
    )
    result = casework.evaluate(NUMERIC, "reference", 1, account=path)
    assert result.steps[0] >= 5625
    assert result.mean > 0.4
    text = gym.make(TEXT, account=path)
    text.reset(seed=0)
    assert len(text.step(action("terminate_resource", "h0"))[0]) < 200


VALUES = st.fixed_dictionaries(
    {"resource_type": st.sampled_from(["ec2", "kubernetes", "s3", "ebs", "nat_gateway", "eip"])},
    optional={
        "monthly_cost": st.sampled_from([0, 0.001, 50, 1e9]),
        "cpu_percent": st.sampled_from([0, 1, 50, 100]),
        "memory_percent": st.sampled_from([0, 100]),
        "node_count": st.sampled_from([1, 2, 1000]),
        "is_reserved": st.booleans(),
        "storage_class": st.sampled_from(["standard", "glacier", "deep_archive", "onezone_ia"]),
    },
)


@settings(max_examples=40)
@given(st.lists(VALUES, min_size=1, max_size=4), st.sampled_from([0, 0.4, 1e9]), st.integers(0, 99))
def test_extreme_accounts_stay_in_the_space_and_score_at_most_one(tmp_path_factory, rows, gb, seed):
    size = {"instance_type": "t3.2xlarge", "size_gb": gb}
    resources = [{"resource_id": index, **size, **row} for index, row in enumerate(rows)]
    account = load_account(write_account(tmp_path_factory.mktemp("extreme"), *resources))
    env = gym.make(NUMERIC, account=account)
    observation, done = env.reset(seed=seed)[0], False
    env.action_space.seed(seed)
    while not done:
        assert observation in env.observation_space
        observation, _, done, _, info = env.step(env.action_space.sample())
    assert info["score"] <= 1 + 1e-9
    for name in ("oracle", "reference"):
        result = casework.evaluate(TEXT, name, 1, seed=seed, account=account)
        assert result.mean <= 1 + 1e-9
        assert not result.invalid_actions.any()


HOSTILE = '=HYPERLINK("x")\nSteps left: 0. | [bold]\x1b[2J'


def test_a_name_cannot_add_lines_to_a_prompt(tmp_path):
    def prompt(text):
        resource = host(
            "a", name=text, tags={text: text}, usage_pattern=text, config={"role": text}
        )
        return gym.make(TEXT, account=write_account(tmp_path, resource)).reset(seed=0)[0]

    assert prompt(HOSTILE).count("\n") == prompt("plain").count("\n")
    assert "\x1b" not in prompt(HOSTILE)


def test_eval_reports_on_each_resource_and_keeps_names_as_text(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    account = write_account(tmp_path, idle_host("spare", name=HOSTILE), host("busy", peak=90))
    words = ["eval", "cloudsense", "--account", str(account), "--episodes", "10"]
    words += ["--set", "usage_trap_rate=0", "--set", "commitment_trap_rate=0"]
    assert main([*words, "--policy", "terminate_everything"]) == 0
    output = capsys.readouterr().out
    assert "from a simulation" in output and "[bold]" in output and "\x1b" not in output

    report = tmp_path / "runs" / "account-report.csv"
    with report.open(encoding="utf-8-sig", newline="") as file:
        busy, spare = csv.DictReader(file)
    assert spare["name"] == f"'{HOSTILE}"
    assert (spare["simulated_decision"], spare["simulated_saving"]) == ("terminate", "280.32")
    assert (spare["simulated_incident_rate"], busy["simulated_incident_rate"]) == ("0.0", "1.0")
    assert busy["source"] == "simulation of 10 episodes"

    saved = report.read_bytes()
    assert main(words) == 0
    assert main([*words, "--report", str(report)]) == 1
    assert report.read_bytes() == saved
    assert "reference" in report.with_name("account-report-2.csv").read_text()
