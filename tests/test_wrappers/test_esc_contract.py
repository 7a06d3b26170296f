"""What a client written for ESC's protocol relies on."""

import pytest

from tests.test_wrappers.running import record
from tests.test_wrappers.shapes import BAD_BODY, REFUSAL, body_of, keys, require_shape

COOKIE = "esc_session_id"
# Each task's difficulty and turns.
TASKS = {
    "work_stress_venting": ("easy", 10),
    "guarded_relationship": ("medium", 12),
    "crisis_fragile_trust": ("hard", 14),
}
STAGES = {"opening", "exploring", "reflecting", "planning", "closing"}

LIMITS = {"difficulty": str, "max_turns": int, "success_threshold": float}
OBSERVATION = {
    **keys("seeker_utterance stage_hint task_id scenario_brief", str),
    **keys("turn remaining_turns", int),
}
COMPONENTS = {
    **keys("stage_fit trust_delta distress_delta", float),
    **keys("resolution_score_post pre_oracle_ceiling post_oracle_ceiling", float),
}
INFO = {
    "features": {
        **keys("empathy validation open_question advice dismissive interrogative safety", int),
        **keys("length closed_question", int),
        "bare": bool,
    },
    "flags": {
        **keys("dismissed advice_too_early bare_reply empathic interrogated", bool),
        **keys("revealed_this_turn repetitive", bool),
    },
    "reward_components": COMPONENTS,
    "stage": str,
    "resolution_score": float,
    **keys("natural_done repetitive had_safety_reference trust_collapse budget_exhausted", bool),
    **keys("meets_trust_target meets_distress_target", bool),
    **keys("revealed_if_required safety_if_required", bool),
    "final?": keys("score avg_reward final_resolution efficiency completion success", float),
}
STEP = {
    "observation": OBSERVATION,
    "reward": float,
    "reward_detail": {
        **keys("value immediate future_oriented penalties", float),
        "components": COMPONENTS,
    },
    "done": bool,
    "info": INFO,
}
STATE = {
    "task_id": str,
    **keys("turn max_turns", int),
    "done": bool,
    "cumulative_reward": float,
    "transcript": [keys("role text", str)],
}
HELLO = {"action": {"message": "Hello."}}


@pytest.fixture
def name():
    return "esc"


def test_the_service_describes_itself(client):
    about = body_of(client.get("/"), {"version": str})
    assert about["name"] == "emotional-support-conversations"
    assert set(about["endpoints"]) == {"/reset", "/step", "/state", "/tasks", "/ui"}
    assert about["tasks"][: len(TASKS)] == list(TASKS)
    for page in (client.get("/ui"), client.get("/", headers={"Accept": "text/html"})):
        assert page.headers["Content-Type"].startswith("text/html")
    listing = body_of(client.get("/tasks"), {"tasks": [LIMITS | keys("id scenario_brief", str)]})
    limits = {task["id"]: (task["difficulty"], task["max_turns"]) for task in listing["tasks"]}
    assert limits.items() >= TASKS.items()


@pytest.mark.parametrize("task_id", TASKS)
def test_a_conversation_from_start_to_end(client, task_id):
    played = record("esc", task_id=task_id)
    start = client.post("/reset", json=played.reset)
    first = body_of(start, {"observation": OBSERVATION, "info": LIMITS})
    assert first.keys() == {"observation", "info"}
    assert first["observation"]["turn"] == 0
    assert first["observation"]["remaining_turns"] == TASKS[task_id][1]

    replies = [client.post("/step", json={"action": action}) for action in played.actions]
    assert all(COOKIE in reply.cookies for reply in (start, *replies))
    steps = [reply.json() for reply in replies]
    require_shape(steps, STEP)
    for turn, step in enumerate(steps, 1):
        detail, info = step["reward_detail"], step["info"]
        assert step["observation"]["turn"] == turn
        assert {step["observation"]["stage_hint"], info["stage"]} <= STAGES
        assert detail["value"] == step["reward"]
        assert detail["components"] == info["reward_components"]
        assert detail["penalties"] >= 0
        assert step["done"] == ("final" in info) == (turn == len(steps))
    final = steps[-1]["info"]["final"]
    assert 0 <= final["score"] <= 1
    assert {final["completion"], final["success"]} <= {0, 1}

    state = body_of(client.get("/state"), STATE)
    roles = ["seeker", *["agent", "seeker"] * len(steps)]
    assert [line["role"] for line in state["transcript"]] == roles
    assert state["cumulative_reward"] == pytest.approx(sum(step["reward"] for step in steps))
    body_of(client.post("/step", json=HELLO), REFUSAL, 409)


@pytest.mark.parametrize("body", [None, {"task_id": None, "seed": None}, {"task_id": "", "a": 1}])
def test_a_reset_that_names_no_task_starts_the_easy_one(client, body):
    reply = client.post("/reset", json=body)
    assert reply.json()["observation"]["task_id"] == "work_stress_venting"
    assert set(reply.headers["set-cookie"].split("; ")[1:]) == {
        "HttpOnly",
        "Path=/",
        "SameSite=lax",
    }
    assert client.post("/step", json={"action": {"message": "", "a": 1}}).is_success


def test_faults_have_their_statuses(client):
    for headers in ({}, {"Cookie": f"{COOKIE}=made-up"}):
        body_of(client.post("/step", json=HELLO, headers=headers), REFUSAL, 409)
        body_of(client.get("/state", headers=headers), REFUSAL, 409)
    body_of(client.post("/reset", json={"task_id": "nothing"}), REFUSAL, 400)
    body_of(client.post("/reset", json={"seed": "soon"}), BAD_BODY, 422)
    assert client.post("/reset", headers=headers).is_success
    body_of(client.post("/step", json=HELLO["action"]), BAD_BODY, 422)
