"""A typed client for `casework serve esc`."""

from esc.models import Action, ResetResult, State, StepResult, TaskInfo
from wrappers.shared.clients import HttpClient


class ESCClient(HttpClient):
    """Plays ESC on a server. It takes the arguments of `HttpClient`."""

    def reset(
        self, task_id: str | None = None, seed: int | None = None, split: str | None = None
    ) -> ResetResult:
        body = {"task_id": task_id, "seed": seed, "split": split}
        return ResetResult.model_validate_json(self._request("POST", "/reset", body).content)

    def step(self, action: Action | str) -> StepResult:
        message = action if isinstance(action, str) else action.message
        reply = self._request("POST", "/step", {"action": {"message": message}})
        return StepResult.model_validate_json(reply.content)

    def state(self) -> State:
        return State.model_validate_json(self._request("GET", "/state").content)

    def tasks(self) -> list[TaskInfo]:
        return [TaskInfo(**task) for task in self._request("GET", "/tasks").json()["tasks"]]
