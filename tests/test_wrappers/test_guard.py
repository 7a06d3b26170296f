"""Origins, host names, the access token and the size limit, on every server."""

import pytest
from websockets.exceptions import ConnectionClosedError, InvalidStatus

from tests.test_wrappers.running import ask, curl, http, send, serving, socket
from wrappers.shared.messages import LARGEST_MESSAGE

ELSEWHERE = "https://elsewhere.example"


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": ELSEWHERE},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
        {"Host": "rebound.example", "Origin": "http://rebound.example"},
        {"Host": "127.0.0.1.rebound.example"},
    ],
)
def test_other_sites_are_refused(client, headers):
    reply = client.post("/reset", headers=headers)
    assert reply.status_code == 403
    assert "--allow-origin" in reply.json()["detail"]


def test_other_sites_get_no_socket(url):
    with pytest.raises(InvalidStatus, match="403"), socket(url, origin=ELSEWHERE):
        pass


def test_own_pages_and_links_to_them_pass(url, client):
    assert client.post("/reset", headers={"Origin": url}).is_success
    link = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    assert client.get("/ui", headers=link).is_success
    for host in ("localhost:1", "[::1]:1"):
        assert client.get("/health", headers={"Host": host}).is_success


def test_an_allowed_origin_may_call_and_may_be_the_host():
    with serving("cloudsense", origins=(ELSEWHERE,)) as url, http(url) as client:
        reply = client.post("/reset", headers={"Origin": ELSEWHERE})
        assert reply.is_success
        assert reply.headers["Access-Control-Allow-Origin"] == ELSEWHERE
        assert client.get("/tasks", headers={"Host": "elsewhere.example"}).is_success
        assert client.post("/reset", headers={"Origin": "https://a.example"}).status_code == 403


def test_the_token_guards_everything_but_health(name):
    with serving(name, token="sesame") as url, http(url) as client:
        for header in ("", "Bearer sesam", "Basic !", "Basic c2VzYW1l"):
            assert client.post("/reset", headers={"Authorization": header}).status_code == 401
        assert client.get("/ui").status_code == 401
        with pytest.raises(InvalidStatus, match="401"), socket(url):
            pass
        assert client.get("/health").is_success
        assert client.post("/reset", headers={"Authorization": "Bearer sesame"}).is_success
        with_password = url.replace("//", "//anyone:sesame@")
        assert curl("POST", f"{with_password}/reset").is_success
        with socket(with_password) as connection:
            assert "observation" in ask(connection, "reset")


def test_a_body_past_the_limit_is_refused_with_or_without_a_length(client):
    body = b" " * (LARGEST_MESSAGE + 1)
    assert client.post("/reset", content=body).status_code == 413
    assert client.post("/reset", content=iter([body[:9], body[9:]])).status_code == 413
    assert client.post("/reset", content=b"{}".ljust(LARGEST_MESSAGE)).is_success


def test_a_frame_past_the_limit_closes_its_own_socket_only(url):
    with socket(url) as bystander, socket(url) as connection:
        with pytest.raises(ConnectionClosedError):
            send(connection, " " * (LARGEST_MESSAGE + 1))
        assert "observation" in ask(bystander, "reset")
