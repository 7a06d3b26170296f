"""`/api/v1`: health, tasks, schemas, metrics, and matches as an onlooker may know them."""

import time
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException, Query, Request, Response
from fastapi.responses import PlainTextResponse

from fraudarena import GAME
from fraudarena.arena import ROLES
from fraudarena.models import ACTION_MODELS, OBSERVATION_MODELS
from wrappers.fraudarena.matches import ARCHIVE_SIZE, HostedMatch, Lobby, MatchRequest
from wrappers.shared.callers import Callers
from wrappers.shared.http import json_response
from wrappers.shared.messages import dumps
from wrappers.shared.session import require_end
from wrappers.shared.sockets import Sockets

MATCHES = "/api/v1/matches"
TASK_FIELDS = ("id", "name", "difficulty", "queue_size", "action_budget", "description")
CREATED_FIELDS = ("match_id", "task_id", "phase", "round_number", "max_rounds")
RESULT_FIELDS = ("match_id", "task_id", "grader_score", "end_reason", "rewards")
ARCHIVED_FIELDS = {"audit_report", "fraudster_proposals", "investigator_action_log"}
PROMETHEUS_TEXT = "text/plain; version=0.0.4"
USUAL_MATCH = MatchRequest()

Data = dict[str, Any]


def add_service_routes(app: FastAPI, lobby: Lobby, sockets: Sockets) -> None:
    started_at = time.monotonic()

    @app.get("/api/v1/health")
    async def service_health() -> Data:
        return {
            "status": "healthy",
            "uptime_seconds": time.monotonic() - started_at,
            "active_matches": len(lobby.live.values()),
            "archived_matches": len(lobby.archive),
            "env_name": GAME.name,
        }

    @app.get("/api/v1/tasks")
    async def service_tasks() -> Data:
        return {"tasks": lobby.worlds.listing(TASK_FIELDS)}

    @app.get("/api/v1/schema/{role}")
    async def role_schema(role: str) -> Data:
        if role not in ROLES:
            raise HTTPException(404, f"Unknown role. Choose from: {', '.join(ROLES)}.")
        return {
            "action": ACTION_MODELS[role].model_json_schema(),
            "observation": OBSERVATION_MODELS[role].model_json_schema(),
        }

    @app.get("/api/v1/metrics", response_class=PlainTextResponse)
    async def metrics() -> Response:
        values = (
            ("uptime_seconds", "gauge", time.monotonic() - started_at),
            ("open_sockets", "gauge", sockets.count),
            ("active_matches", "gauge", len(lobby.live.values())),
            ("archived_matches", "gauge", len(lobby.archive)),
            ("matches_created_total", "counter", lobby.created),
            ("matches_finished_total", "counter", lobby.finished),
        )
        lines = (
            f"# TYPE {GAME.name}_{name} {kind}\n{GAME.name}_{name} {value}\n"
            for name, kind, value in values
        )
        return Response("".join(lines), media_type=PROMETHEUS_TEXT)


def add_match_routes(app: FastAPI, lobby: Lobby, callers: Callers[Any]) -> None:
    @app.post(MATCHES, status_code=201)
    async def create_match(request: Request, body: MatchRequest = USUAL_MATCH) -> Response:
        # The server picks the id here, as the protocol has it.
        hosted = lobby.create(body.model_copy(update={"episode_id": None}), callers.caller(request))
        summary, url = hosted.summary(hosted.id), f"{MATCHES}/{hosted.id}"
        links = {
            "websocket": {role: f"/ws/{role}?match_id={hosted.id}" for role in ROLES},
            "rest": {"summary": url, "events": f"{url}/events", "report": f"{url}/report"},
        }
        return json_response(dumps({name: summary[name] for name in CREATED_FIELDS} | links), 201)

    @app.get(MATCHES)
    async def list_matches(
        history_limit: Annotated[int, Query(ge=0, le=ARCHIVE_SIZE)] = 25,
    ) -> Data:
        newest = list(lobby.archive.values())[::-1][:history_limit]
        return {
            "active": [hosted.listing() for hosted in lobby.live.values()],
            "history": [archived(hosted) for hosted in newest],
        }

    @app.get(MATCHES + "/{match_id}")
    async def match_summary(match_id: str) -> Data:
        return lobby.find(match_id, archived=True).summary(match_id)

    @app.get(MATCHES + "/{match_id}/events")
    async def match_events(match_id: str) -> Data:
        events = lobby.find(match_id, archived=True).match.events(None)
        return {"match_id": match_id, "count": len(events), "events": events}

    @app.get(MATCHES + "/{match_id}/report")
    async def match_report(match_id: str) -> Data:
        hosted = lobby.find(match_id, archived=True)
        require_end(hosted.done)
        summary = hosted.summary(match_id)
        return {name: summary[name] for name in RESULT_FIELDS} | {
            "audit_report": hosted.match.report,
            "generated_at": time.time(),
            "seed": hosted.world.seed,
        }

    @app.delete(MATCHES + "/{match_id}", status_code=204)
    async def delete_match(match_id: str) -> None:
        lobby.live.drop(lobby.find(match_id).id)


def archived(hosted: HostedMatch) -> Data:
    logs = hosted.match.state(None).model_dump(include=ARCHIVED_FIELDS)
    return hosted.summary(hosted.id) | logs | {"archived_at": hosted.archived_at}
