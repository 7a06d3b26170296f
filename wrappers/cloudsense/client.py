"""A typed client for `casework serve cloudsense`."""

from typing import Any

from cloudsense.models import ActionType, CloudAction, CloudObservation, StepResult
from wrappers.shared.clients import HttpClient


class CloudSenseClient(HttpClient):
    """Plays CloudSense on a server. It takes the arguments of `HttpClient`."""

    def reset(
        self, task_id: str | None = None, seed: int | None = None, split: str | None = None
    ) -> CloudObservation:
        body = {"task_id": task_id, "seed": seed, "split": split}
        return CloudObservation.model_validate_json(self._request("POST", "/reset", body).content)

    def step(self, action: CloudAction) -> StepResult:
        reply = self._request("POST", "/step", action.model_dump())
        return StepResult.model_validate_json(reply.content)

    def state(self) -> dict[str, Any]:
        return dict(self._request("GET", "/state").json())

    def tasks(self) -> list[dict[str, Any]]:
        return list(self._request("GET", "/tasks").json())

    def close(self) -> None:
        """Forget the episode. The client can start another."""
        self._request("POST", "/close")

    def rightsize(
        self, resource_id: str, instance_type: str, reasoning: str = "", **config: Any
    ) -> StepResult:
        new_config = {"instance_type": instance_type, **config}
        return self._decide(ActionType.rightsize_resource, resource_id, reasoning, new_config)

    def terminate(self, resource_id: str, reasoning: str = "") -> StepResult:
        return self._decide(ActionType.terminate_resource, resource_id, reasoning)

    def skip(self, resource_id: str, reasoning: str = "") -> StepResult:
        return self._decide(ActionType.skip_resource, resource_id, reasoning)

    def _decide(
        self, kind: ActionType, resource_id: str, why: str, config: dict[str, Any] | None = None
    ) -> StepResult:
        return self.step(
            CloudAction(action_type=kind, resource_id=resource_id, new_config=config, reasoning=why)
        )
