"""What is told once an episode or a match is over."""

from collections import OrderedDict
from typing import Any

from wrappers.shared.session import Debrief

NO_RESULT = {"error": "You have finished no episode or match yet.", "grader_score": None}


class RingDebrief(Debrief):
    rings: list[list[str]]  # the ad ids of each true ring


class LastResults:
    """Each caller's latest result, for `/grader`. The longest-standing makes room."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self._results: OrderedDict[str, dict[str, Any]] = OrderedDict()

    def record(self, caller: str, result: dict[str, Any]) -> None:
        self._results[caller] = result
        self._results.move_to_end(caller)
        if len(self._results) > self.capacity:
            self._results.popitem(last=False)

    def of(self, caller: str) -> dict[str, Any]:
        return self._results.get(caller, NO_RESULT)
