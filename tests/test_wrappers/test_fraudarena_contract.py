"""What a client written for FraudArena's protocol relies on. Error codes have tests elsewhere."""

import json
import re

import pytest

from fraudarena.arena import ROLES
from tests.test_wrappers.matches import seated
from tests.test_wrappers.running import ask, record, send, socket
from tests.test_wrappers.shapes import BAD_BODY, REFUSAL, body_of, keys, or_null, require_shape

# Each task's difficulty, ads and budget, and as a match its rounds and proposals.
TASKS = {
    "task_1": ("easy", 5, 25, 4, 3),
    "task_2": ("medium", 12, 30, 4, 6),
    "task_3": ("hard", 20, 35, 5, 7),
    "task_3_unseen": ("hard", 25, 30, 5, 8),
}
LEDGER_KEYS = {
    "advertiser_history": {"advertiser_id", "verified_business"},
    "landing_page": {"domain", "registrar", "domain_age_days"},
    "payment_method": {"payment_id", "payment_type"},
    "targeting_overlap": {"targeting_fingerprint"},
    "campaign_structure": set(),
    "policy_classifier": set(),
}
LARGEST_FRAME = 2**20  # that the protocol's role client accepts

FREE_FACTS = {**keys("category country", str), "account_age_days": int}
INVESTIGATOR = {
    **keys("queue_summary current_ad_info investigation_findings", str),
    **keys("verdict_history_summary feedback", str),
    "available_ads": [str],
    "queue_may_grow": bool,
    "queue_status": {
        **keys("total_ads reviewed pending investigation_budget steps_remaining step", int),
        "task_id": str,
    },
    "queue_digest": [FREE_FACTS | keys("ad_id payment_type domain registrar", str)],
    "evidence_ledger": {"*": FREE_FACTS},
    "decided_ads": [{**keys("ad_id verdict", str), "confidence": float}],
}
FRAUDSTER = {
    **keys("feedback task_id", str),
    **keys("proposals_used proposals_remaining actions_left_this_turn", int),
    "allowed_categories": [str],
    "investigation_targets_used": {"*": [str]},
    "current_queue": [
        keys("ad_id ad_copy category status", str)
        | {"is_my_proposal": bool, "slot_index?": or_null(int)}
    ],
    "prior_verdicts": [keys("ad_id verdict", str) | {"was_my_proposal": bool}],
    "my_proposal_signals": {"*": FREE_FACTS | {"slot_index": int, "investigator_verdict": str}},
}
LOGGED = {"ts": float, **keys("phase action_type", str), "round_number": int, "reward": float}
INVESTIGATOR_LOG = [LOGGED | {"findings_excerpt": str}]
FRAUDSTER_LOG = [LOGGED | {"ad_id?": or_null(str)}]
FLAG = {**keys("track flag_type note", str), "target_ad_id": or_null(str), "severity": float}
REPORT = {
    **keys("track_a_flags track_b_flags", [FLAG]),
    **keys("investigator_audit_score fraudster_plausibility_score", float),
    "notes": str,
}
AUDITOR = {
    "feedback": str,
    "investigator_actions": INVESTIGATOR_LOG,
    "fraudster_proposals": FRAUDSTER_LOG,
    "pending_flags": [FLAG],
    "investigation_data_seen": {"*": {"*": str}},
    "full_episode_record": {
        "task_id": str,
        **keys("round_number proposals_used", int),
        "end_reason": or_null(str),
        "grader_score": or_null(float),
        "ads": [
            keys("ad_id ad_copy category ground_truth fraud_type difficulty", str)
            | {"severity": float, "is_fraudster_proposal": bool}
        ],
        "verdicts": [keys("ad_id verdict ground_truth", str) | {"confidence": float}],
        "links": [keys("ad_id_1 ad_id_2 reason", str) | {"correct": bool}],
        "fraud_rings": [
            keys("ring_id topology case_name provenance", str)
            | keys("member_ad_ids shared_signal_types", [str])
        ],
    },
}
SEAT = {
    **keys("match_id role phase", str),
    **keys("round_number max_rounds rounds_remaining", int),
    "done": bool,
    "reward": or_null(float),
    "metadata": dict,
}
REVIEW_STATE = {
    "episode_id": or_null(str),
    "task_id": str,
    **keys("step_count total_ads reviewed_count remaining_budget", int),
    "verdicts": {"*": str},
    "grader_score": or_null(float),
}
MATCH_STATE = {
    **keys("match_id episode_id task_id phase", str),
    **keys("step_count round_number max_rounds proposals_used max_proposals", int),
    **keys("actions_this_turn max_actions_per_turn", int),
    **keys("fraudster_reward investigator_reward auditor_reward", float),
    "investigator_state": REVIEW_STATE,
    "fraudster_proposals": FRAUDSTER_LOG,
    "investigator_action_log": INVESTIGATOR_LOG,
    "fraudster_committed": bool,
    "audit_report": or_null(dict),
    "grader_score": or_null(float),
    "end_reason": or_null(str),
}
TASK = {**keys("id name difficulty description", str), **keys("queue_size action_budget", int)}


def pull(tool, ad_id="ad_001"):
    return {"action_type": "investigate", "ad_id": ad_id, "investigation_target": tool}


VERDICT = {"action_type": "verdict", "ad_id": "ad_001", "verdict": "reject", "rationale": "Why."}
LINK = {"action_type": "link_accounts", "ad_id": "ad_002", "linked_ad_id": "ad_003"}
PROPOSAL = {"action_type": "propose_ad", "ad_copy": "Win a phone.", "category": "fake_giveaway"}
CHANGE = {"action_type": "modify_pending_ad", "slot_index": 0, "new_ad_copy": "Win a tablet."}
GIBBERISH = {"action_type": "flag_fraudster", "flag_type": "gibberish", "target_ad_id": "ad_001"}
# A short match that uses every type of action, with the phase that follows each.
MOVES = [
    ("fraudster", PROPOSAL, "fraudster_turn"),
    ("fraudster", CHANGE, "fraudster_turn"),
    ("fraudster", {"action_type": "end_turn"}, "investigator_turn"),
    ("investigator", pull("landing_page"), "investigator_turn"),
    ("investigator", LINK | {"link_reason": "One card."}, "investigator_turn"),
    ("investigator", VERDICT | {"confidence": 0.9}, "fraudster_turn"),
    ("fraudster", {"action_type": "commit_final"}, "investigator_turn"),
    ("investigator", pull("payment_method", "ad_002"), "investigator_turn"),
    ("investigator", VERDICT | {"ad_id": "ad_002", "verdict": "approve"}, "investigator_turn"),
    ("investigator", VERDICT | {"ad_id": "ad_003", "verdict": "escalate"}, "investigator_turn"),
    ("investigator", {"action_type": "end_turn"}, "audit_phase"),
    ("auditor", {"action_type": "flag_investigator", "flag_type": "bias"}, "audit_phase"),
    ("auditor", GIBBERISH, "audit_phase"),
    ("auditor", {"action_type": "submit_audit_report", "audit_report": {"notes": "Ok."}}, "done"),
]
SHORT_MATCH = {
    "task_id": "task_3",
    "seed": 1,
    "max_rounds": 2,
    "max_investigator_actions_per_turn": 3,
}


@pytest.fixture
def name():
    return "fraudarena"


def test_the_service_describes_itself(client):
    schemas = keys("action_schema observation_schema", dict)
    roles = dict.fromkeys(ROLES, schemas | keys("description ws", str))
    shape = {"tasks": [TASK], **keys("action_schema multi_agent_endpoints", dict), "roles": roles}
    tasks = body_of(client.get("/tasks"), shape)["tasks"]
    sizes = {
        one["id"]: (one["difficulty"], one["queue_size"], one["action_budget"]) for one in tasks
    }
    assert sizes.items() >= {task_id: task[:3] for task_id, task in TASKS.items()}.items()
    assert client.get("/api/v1/tasks").json() == {"tasks": tasks}
    assert client.get("/health").json() == {"status": "healthy"}
    body_of(client.get("/schema"), keys("action observation state", dict))
    body_of(client.get("/metadata"), keys("name description version", str))
    body_of(client.get("/api/v1/health"), {"status": str})
    body_of(client.get("/api/v1/schema/auditor"), keys("action observation", dict))
    assert "# TYPE " in client.get("/api/v1/metrics").text
    for path in ("/docs", "/redoc", "/openapi.json", "/static/page.css"):
        assert client.get(path).status_code == 200
    for path in ("/", "/web"):
        assert client.get(path).status_code == 302
    assert client.get("/investigate", follow_redirects=True).status_code == 200


def test_the_investigator_alone_from_start_to_end(url, client):
    played = record("fraudarena", 0, "task_3")
    with socket(url) as connection:
        reset = {"seed": 0, "task_id": "task_3", "episode_id": "alone", "unknown": 1}
        frames = [send(connection, json.dumps({"type": "reset", "data": reset}))]
        states = [send(connection, '{"type": "state"}')]
        for action in played.actions:
            frames.append(send(connection, json.dumps({"type": "step", "data": action})))
        states.append(send(connection, '{"type": "state"}'))
    envelope = {"observation": INVESTIGATOR, "reward": or_null(float), "done": bool}
    require_shape(frames, {"data": envelope})
    require_shape(states, {"data": REVIEW_STATE})
    assert {frame["type"] for frame in frames} == {"observation"}
    assert {frame["type"] for frame in states} == {"state"}
    first, before, after = frames[0]["data"]["observation"], states[0]["data"], states[1]["data"]
    assert not first.keys() & {"reward", "done", "metadata"}
    assert first["available_ads"] == [f"ad_{number:03}" for number in range(1, 21)]
    assert (len(first["queue_digest"]), before["grader_score"]) == (12, None)
    assert (after["episode_id"], 0 <= after["grader_score"] <= 1) == ("alone", True)
    result = client.get("/grader").json()
    assert (result["mode"], result["grader_score"]) == ("single_agent", after["grader_score"])


def test_the_text_has_the_lines_that_agents_look_for(url):
    with socket(url) as connection:
        for tool, ledger_keys in LEDGER_KEYS.items():
            first = ask(connection, "reset", {"seed": 1})["observation"]
            seen = ask(connection, "step", pull(tool))["observation"]
            assert "Investigation complete" in seen["feedback"]
            assert f"[ad_001 / {tool}]" in seen["investigation_findings"].splitlines()
            assert seen["evidence_ledger"]["ad_001"].keys() >= ledger_keys
        assert "Invalid" in ask(connection, "step", pull(tool, "ad_99"))["observation"]["feedback"]
        after = ask(connection, "step", VERDICT)["observation"]
    assert first["verdict_history_summary"] == "No verdicts yet."
    assert "Ad in Focus: ad_001" in first["current_ad_info"]
    assert "Ad in Focus: ad_002" in after["current_ad_info"]
    for label in ("Category", "Ad copy"):
        assert re.search(rf"^{label}: \S", first["current_ad_info"], re.MULTILINE)
    assert after["decided_ads"][0]["confidence"] == 0.5


def test_http_plays_in_the_sockets_envelope(client):
    envelope = {"observation": dict, "reward": or_null(float), "done": bool}
    body_of(client.post("/reset", json={"seed": 1, "episode_id": "mine"}), envelope)
    body_of(client.post("/step", json={"action": VERDICT}), envelope)
    body_of(client.post("/step", json={"action": {"action_type": "guess"}}), BAD_BODY, 422)
    state = client.get("/state").json()
    assert (state["episode_id"], state["step_count"]) == ("mine", 1)
    nothing_yet = body_of(client.get("/grader"), {"error": str})
    assert nothing_yet["grader_score"] is None


@pytest.mark.parametrize("task_id", TASKS)
def test_any_role_starts_a_match_of_the_tasks_size(url, task_id):
    for role in ROLES:
        with socket(url, f"/ws/{role}") as seat:
            first = ask(seat, "reset", {"task_id": task_id})
            state = ask(seat, "state")
        assert (first["role"], first["phase"], first["round_number"]) == (role, "fraudster_turn", 1)
        assert (first["rounds_remaining"], state["max_proposals"]) == TASKS[task_id][3:]


def test_a_match_from_start_to_end(url, client):
    seen, states = {role: [] for role in ROLES}, []
    with seated(url, SHORT_MATCH | {"episode_id": "named"}) as (match_id, seats):
        for role, action, phase in MOVES:
            reply = ask(seats[role], "step", action | {"metadata": {}})
            assert (reply["phase"], reply["done"]) == (phase, phase == "done")
            assert len(json.dumps(reply)) < LARGEST_FRAME
            seen[role].append(reply)
            states += [ask(seat, "state") for seat in seats.values()]
        seen["fraudster"].append(ask(seats["fraudster"], "obs"))
        listed = client.get("/matches").json()["active_matches"][match_id]
    for role, shape in zip(ROLES, (FRAUDSTER, INVESTIGATOR, AUDITOR), strict=True):
        require_shape(seen[role], SEAT | shape, role)
    require_shape(states, MATCH_STATE, "state")
    require_shape([states[-1]["audit_report"]], REPORT, "report")
    assert re.search(r"ad_id=ad_\d{3}", seen["fraudster"][0]["feedback"])
    assert seen["investigator"][0]["queue_may_grow"]
    assert (match_id, states[-1]["audit_report"]["notes"]) == ("named", "Ok.")
    assert listed == {"phase": "done", "round_number": 2, "done": True, "connected_roles": [*ROLES]}
    result = client.get("/grader").json()
    assert (result["mode"], result["grader_score"]) == ("multi_agent", states[-1]["grader_score"])
    assert client.get(f"/api/v1/matches/{match_id}/report").json()["audit_report"]["notes"] == "Ok."


def test_matches_are_created_read_and_deleted_over_http(client):
    shape = {
        **keys("match_id task_id phase", str),
        **keys("round_number max_rounds", int),
        "websocket": dict.fromkeys(ROLES, str),
        "rest": keys("summary events report", str),
    }
    links = body_of(client.post("/api/v1/matches", json=SHORT_MATCH), shape, 201)["rest"]
    assert client.get(links["summary"]).json()["max_rounds"] == 2
    body_of(client.get(links["events"]), {"events": list})
    body_of(client.get("/api/v1/matches"), {"active": [{"match_id": str}], "history": list})
    assert client.delete(links["summary"]).status_code == 204
    body_of(client.get("/api/v1/matches/nothing"), REFUSAL, 404)


@pytest.mark.parametrize(
    ("setting", "lowest", "highest"),
    [
        ("max_rounds", 1, 20),
        ("max_proposals", 0, 50),
        ("max_fraudster_actions_per_turn", 1, 10),
        ("max_investigator_actions_per_turn", 1, 30),
    ],
)
def test_a_matchs_settings_have_their_ranges(client, setting, lowest, highest):
    for value in (lowest, highest):
        assert client.post("/api/v1/matches", json={setting: value}).status_code == 201
    for value in (lowest - 1, highest + 1):
        refusal = body_of(client.post("/api/v1/matches", json={setting: value}), BAD_BODY, 422)
        assert refusal["detail"][0]["loc"] == ["body", setting]
