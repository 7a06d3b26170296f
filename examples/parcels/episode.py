"""The customs desk as a typed episode."""

from typing import Literal

from pydantic import BaseModel, Field

from casework.engine.records import new_record
from casework.engine.rules import Layout
from casework.episode import Episode, Payoff
from casework.errors import InvalidActionError
from casework.task import Task
from parcels.rules import RULES, Settings, act, legal


class Shift(Task):
    parcels: int = Field(ge=1, le=1000)
    scans: int = Field(ge=1, le=1000)

    def lay_out(self) -> Layout:
        return Layout(new_record(Settings, scans=self.scans), self.parcels)


class Order(BaseModel):
    do: Literal["next", "investigate_scan", "seize"]


class Sight(BaseModel):
    suspicion: float
    contraband: bool | None  # None until scanned
    scans_left: int


class DeskEpisode(Episode[Shift, Order, Sight]):
    rules = RULES

    def _begin(self) -> None:
        """The lane holds everything."""

    def _play(self, order: Order) -> Payoff:
        action = RULES.action_names.index(order.do)
        if not self.lane.call(legal) >> action & 1:
            raise InvalidActionError("The parcel is scanned already, or no scan is left.")
        # Nothing is paid before the end: the reward would tell what the parcel held.
        return Payoff(true=self.lane.call(act, action), visible=0.0)

    def _observe(self) -> Sight:
        head = self.lane.head
        parcel = self.lane.cases[head.focus]
        contraband = bool(parcel.contraband) if parcel.scanned else None
        return Sight(suspicion=parcel.suspicion, contraband=contraband, scans_left=head.scans_left)
