"""Seats, secrecy and the life of a match."""

import json
import time

import pytest
from websockets.exceptions import ConnectionClosedOK

from fraudarena.arena import ROLES
from tests.test_wrappers.matches import record_match, replay, scores_in, seated
from tests.test_wrappers.running import ask, http, send, serving, socket

END = {"action_type": "end_turn"}
SECRET_PLAN = "a plan that only the fraudster knows"
PROPOSAL = {
    "action_type": "propose_ad",
    "ad_copy": "Win a free phone today, only a few are left.",
    "category": "fake_giveaway",
    "rationale": SECRET_PLAN,
}
PULL = {"action_type": "investigate", "ad_id": "ad_001", "investigation_target": "landing_page"}
BAD_REQUESTS = {
    "malformed": ("{", "invalid_json"),
    "array": ("[]", "fatal_error"),
    "binary": (b"{}", "fatal_error"),
    "unknown type": ({"type": "dance"}, "unknown_type"),
    "bad enum": ({"type": "step", "data": {"action_type": "guess"}}, "validation_error"),
    "unknown key": ({"type": "step", "data": END | {"other": 1}}, "validation_error"),
    "no verdict": (
        {"type": "step", "data": {"action_type": "verdict", "ad_id": "a"}},
        "validation_error",
    ),
    "NaN": ({"type": "step", "data": END | {"confidence": float("nan")}}, "validation_error"),
    "long reason": (
        {"type": "step", "data": END | {"link_reason": "x" * 1_100_000}},
        "validation_error",
    ),
    "out of turn": ({"type": "step", "data": END}, "phase_violation"),
    "early debrief": ({"type": "debrief"}, "phase_violation"),
    "no id": ({"type": "join", "data": {}}, "missing_match_id"),
    "unknown id": ({"type": "join", "data": {"match_id": "x" * 9999}}, "unknown_match"),
    "seed is a list": ({"type": "reset", "data": {"seed": []}}, "reset_error"),
    "unknown task": ({"type": "reset", "data": {"task_id": "x"}}, "reset_error"),
    "no rounds": ({"type": "reset", "data": {"max_rounds": 0}}, "reset_error"),
    "bad category": ({"type": "reset", "data": {"allowed_categories": ["x"]}}, "reset_error"),
    "bad baseline": ({"type": "reset", "data": {"baselines": {"auditor": "x"}}}, "reset_error"),
    "bad role": ({"type": "reset", "data": {"baselines": {"x": "idle"}}}, "reset_error"),
    "own seat": ({"type": "reset", "data": {"baselines": {"investigator": "idle"}}}, "reset_error"),
}


@pytest.fixture
def name():
    return "fraudarena"


@pytest.mark.parametrize("task_id", ["task_1", "task_3_unseen"])
def test_a_match_plays_as_in_process_and_is_archived_when_all_have_left(url, client, task_id):
    played = record_match(5, task_id)
    with seated(url, played.reset) as (match_id, seats):
        for move, reply in zip(played.moves, replay(seats, played.moves), strict=True):
            assert {key: reply[key] for key in move.observation} == move.observation
        assert (scores_in(ask(seats["auditor"], "state")), reply["metadata"]) == (
            played.scores,
            {"seed": 5},
        )
        assert ask(seats["fraudster"], "step", END)["code"] == "phase_violation"
        for seat in seats.values():
            with pytest.raises(ConnectionClosedOK):
                ask(seat, "close")
    assert match_id not in client.get("/matches").text
    assert client.get("/api/v1/matches").json()["history"][0]["match_id"] == match_id
    assert client.get(f"/api/v1/matches/{match_id}/report").json()["rewards"] == played.scores


@pytest.mark.parametrize(("message", "code"), BAD_REQUESTS.values(), ids=BAD_REQUESTS)
def test_a_bad_request_gets_a_short_error_and_changes_nothing(url, client, message, code):
    with seated(url, {}) as (_, seats):
        seat = seats["investigator"]
        before = ask(seat, "state")
        reply = send(seat, json.dumps(message) if isinstance(message, dict) else message)
        assert reply["data"]["code"] == code
        assert len(json.dumps(reply)) < 2000
        assert ask(seat, "state") == ask(seats["auditor"], "state") == before
    assert client.get("/api/v1/matches").is_success


def test_nothing_works_before_a_reset_or_a_join(url):
    with socket(url, "/ws/auditor") as seat:
        assert {ask(seat, kind)["code"] for kind in ("obs", "state", "step")} == {"no_match"}


def test_a_seat_has_one_socket_and_can_be_rejoined(url):
    with seated(url, {}) as (match_id, seats), socket(url, "/ws/fraudster") as second:
        before = ask(seats["fraudster"], "step", PROPOSAL)
        assert ask(second, "join", {"match_id": match_id})["code"] == "seat_taken"
        assert ask(second, "reset", {"episode_id": match_id})["code"] == "reset_error"
        assert ask(seats["fraudster"], "join", {"match_id": match_id}) == before
        seats["fraudster"].close()
        assert ask(second, "join", {"match_id": match_id}) == before


def test_a_live_match_keeps_each_roles_secrets(url, client):
    with seated(url, {}) as (match_id, seats), socket(url, "/ws/spectator") as spectator:
        ask(seats["fraudster"], "step", PROPOSAL), ask(seats["fraudster"], "step", END)
        finding = ask(seats["investigator"], "step", PULL)["feedback"].splitlines()[-1]
        ask(spectator, "join", {"match_id": match_id})
        assert ask(spectator, "step")["code"] == "phase_violation"
        seen = {
            role: json.dumps([ask(seat, "obs"), ask(seat, "state")])
            for role, seat in (seats | {"spectator": spectator}).items()
        }
        listings = client.get("/matches").text + client.get("/api/v1/matches?history_limit=0").text
        tails = ("", "/events", "/report")
        seen["rest"] = "".join(client.get(f"/api/v1/matches/{match_id}{t}").text for t in tails)
        seen["listings"] = listings

    def who_sees(text):
        return {who for who, sight in seen.items() if json.dumps(text)[1:-1] in sight}

    assert who_sees(SECRET_PLAN) == {"fraudster"}
    assert who_sees(finding) == {"investigator"}
    assert who_sees("ground_truth") == who_sees("seed") == set()
    assert match_id not in listings
    with socket(url, "/ws/auditor") as intruder:
        alias = list(client.get("/matches").json()["active_matches"])[-1]
        assert ask(intruder, "join", {"match_id": alias})["code"] == "unknown_match"


def test_the_urls_of_a_posted_match_lead_to_it_until_it_is_deleted(url, client):
    created = client.post("/api/v1/matches", json={"max_rounds": 2}).json()
    with socket(url, created["websocket"]["fraudster"]) as seat:
        assert ask(seat, "step", PROPOSAL)["max_rounds"] == 2
        assert client.delete(created["rest"]["summary"]).status_code == 204
        assert ask(seat, "step", END)["code"] == "no_match"
    for role in (*ROLES, "spectator"):  # as a page does when it is reloaded
        with socket(url, f"/ws/{role}") as seat:
            back = {"match_id": created["match_id"], "finished": True}
            assert ask(seat, "join", back)["code"] == "unknown_match"
    assert SECRET_PLAN not in client.get(created["rest"]["events"]).text
    assert client.delete(created["rest"]["summary"]).status_code == 404


@pytest.mark.parametrize("role", ROLES)
def test_the_server_can_play_the_other_seats(url, role):
    played = record_match(4)
    baselines = {other: "reference" for other in ROLES if other != role}
    with socket(url, f"/ws/{role}") as seat:
        ask(seat, "reset", played.reset | {"baselines": baselines})
        replay({role: seat}, [move for move in played.moves if move.role == role])
        assert scores_in(ask(seat, "state")) == played.scores


def test_abandoned_matches_lock_nobody_out_and_push_out_no_seated_client():
    with (
        serving("fraudarena", max_episodes=4) as url,
        http(url) as client,
        seated(url, {}) as (_, waiting),
        seated(url, {}) as (_, thinking),
        socket(url, "/ws/fraudster") as flood,
    ):
        ask(thinking["fraudster"], "step", PROPOSAL)
        ask(flood, "reset", {"episode_id": "paused"}), ask(flood, "step", PROPOSAL)
        assert all("match_id" in ask(flood, "reset") for _ in range(12))
        assert client.get("/api/v1/health").json()["active_matches"] == 2 + 4
        assert ask(flood, "join", {"match_id": "paused"})["proposals_used"] == 1
        for _ in range(12):
            ask(flood, "reset")
            assert "match_id" in ask(flood, "step", END)
        assert client.post("/api/v1/matches").status_code == 201
        assert "fraudarena_active_matches 8\n" in client.get("/api/v1/metrics").text
        for seats in (waiting, thinking):
            assert "match_id" in ask(seats["fraudster"], "step", END)


def test_an_auditor_that_never_stops_flagging_is_done_within_200_steps(url):
    played = record_match(0, "task_3_unseen")
    flag = {"action_type": "flag_investigator", "flag_type": "bias"}
    with seated(url, played.reset) as (_, seats):
        steps = len(replay(seats, [move for move in played.moves if move.role != "auditor"]))
        assert any(ask(seats["auditor"], "step", flag)["done"] for _ in range(200 - steps))


def test_a_silent_seat_stays_while_the_others_play():
    with (
        serving("fraudarena", idle_seconds=1.5) as url,
        seated(url, {"max_rounds": 20}) as (_, seats),
    ):
        for role in ROLES[:2] * 5:
            time.sleep(0.25)
            ask(seats[role], "step", END)
        assert ask(seats["auditor"], "obs")["round_number"] == 6
        with pytest.raises(ConnectionClosedOK, match="Idle"):
            seats["auditor"].recv(10)
