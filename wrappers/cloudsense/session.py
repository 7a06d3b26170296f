"""A CloudSense episode on the wire."""

from typing import Any

from pydantic import Field

from casework.errors import InvalidActionError
from cloudsense import GAME
from cloudsense.episode.actions import (
    CHANGES,
    MOST_STORAGE_GB,
    RESIZING,
    config_choices,
    plan_of,
    suitable_actions,
)
from cloudsense.episode.episode import CloudEpisode
from cloudsense.models import ActionType, CloudAction, CloudObservation, CloudState
from cloudsense.prices import PriceList
from cloudsense.rules.changes import has_size
from cloudsense.rules.outcomes import billed_share, compute_cost
from cloudsense.rules.sizing import most_nodes
from cloudsense.state import Plan, Resource
from cloudsense.terms import Change
from wrappers.shared.messages import dumps, validate
from wrappers.shared.openenv import EpisodeHandler
from wrappers.shared.refusals import Cause, RefusalError, clipped
from wrappers.shared.resets import Worlds
from wrappers.shared.session import Session
from wrappers.shared.sockets import frame


class HttpAction(CloudAction):
    """Over HTTP an unknown `action_type` is an invalid move, as an unknown resource is."""

    action_type: ActionType | str = Field(union_mode="left_to_right")  # type: ignore[assignment]


class CloudSession(Session[CloudEpisode]):
    game = GAME
    observation_model = CloudObservation
    state_model = CloudState
    long_fields = ("resources", "actions_taken")

    def _play(self, action: CloudAction | HttpAction) -> None:
        if isinstance(action.action_type, ActionType):
            super()._play(action)
        else:
            known = ", ".join(kind.value for kind in ActionType)
            self.episode.refuse(f"Unknown action_type. Choose from: {known}.")

    def info(self) -> dict[str, Any]:
        return self.episode.step_info | super().info()

    def step_json(self) -> str:
        return self.reply("info")

    def state(self) -> CloudState:
        return self.episode.state

    def page_notes(self) -> dict[str, Any]:
        return {"first_bill": self.episode.original_cost}


class CloudHandler(EpisodeHandler[CloudSession]):
    def __init__(self, worlds: Worlds) -> None:
        super().__init__(CloudSession, worlds)
        self.handlers = {**self.handlers, "preview": self.preview}

    def preview(self, data: dict[str, Any]) -> str:
        """What an action could disturb and may be given. It uses only what is known, so is free."""
        action, episode = validate(CloudAction, data), self.session.episode
        if action.resource_id not in episode.row_of:
            message = f"No resource has the id {clipped(action.resource_id)!r}."
            raise RefusalError(Cause.INVALID, message)
        prices, row = episode.task.price_list, episode.rows[episode.row_of[action.resource_id]]
        preview: dict[str, Any] = {
            "blast_radius": episode.blast_radius(action),
            "action_types": suitable_actions(row),
            "new_config": config_choices(prices, row, action.action_type),
            "sizes": sizes_for(prices, row),
            "most": {"node_count": most_nodes(row), "storage_gb": MOST_STORAGE_GB},
        }
        if action.action_type in CHANGES:
            try:
                preview["cost"] = list_cost(episode, row, plan_of(prices, row, action))
            except InvalidActionError as error:
                preview["error"] = str(error)
        return frame("preview", dumps(preview))


def sizes_for(prices: PriceList, row: Resource) -> list[dict[str, Any]]:
    """The sizes that a resource could have, cheapest first, at its own price for one node."""
    sizes = (size for size in prices.sizes if has_size(row) and size.pool == row.pool)
    return [
        {
            "name": size.name,
            "vcpus": size.vcpus,
            "memory_gb": size.memory_gb,
            "price": size.monthly_price * row.price_factor,
        }
        for size in sorted(sizes, key=lambda size: size.monthly_price)
    ]


def list_cost(episode: CloudEpisode, row: Resource, plan: Plan) -> float | None:
    """A resized resource's monthly cost by the price list alone, which reveals nothing hidden."""
    if plan.change not in RESIZING or not has_size(row):
        return None
    task = episode.lane.task
    # What autoscaling saves depends on the load, so it is left out.
    share = 1.0 if plan.change == Change.AUTOSCALE else billed_share(row, row.seen, plan.change)
    compute = share * compute_cost(task, row, plan.size, plan.nodes)
    compute -= compute_cost(task, row, row.size, row.nodes)
    disk = (plan.storage_gb - int(row.storage_gb)) * row.storage_price * row.price_factor
    return float(row.cost + compute + disk)
