"""An audit as a typed episode: any resource, in any order, with any size."""

from collections import OrderedDict
from typing import Any, NamedTuple

from casework.episode import Episode, Payoff
from casework.errors import InvalidActionError, echo
from cloudsense.episode import describe
from cloudsense.episode.actions import CHANGES, new_config_of, plan_of
from cloudsense.episode.blast_radius import HARMLESS, blast_radius, dependents_of
from cloudsense.episode.estimates import saving_by_the_sample
from cloudsense.episode.findings import findings_of, report_of
from cloudsense.episode.records import records_of
from cloudsense.episode.records.writer import Dates
from cloudsense.episode.visible_rows import visible_row, visible_rows
from cloudsense.generate.accounts import ONE_CENT
from cloudsense.generate.graph import reachable
from cloudsense.models import (
    ActionType,
    BlastRadius,
    CloudAction,
    CloudObservation,
    CloudResource,
    CloudState,
    Findings,
)
from cloudsense.numeric.focus import RULES
from cloudsense.rules.moves import ask
from cloudsense.rules.results import best_total, play, verdicts
from cloudsense.state import NOBODY, Plan
from cloudsense.tasks import AuditTask
from cloudsense.terms import KIND_NAMES, STAGE_NAMES, Change

LONGEST_REASONING = 2000  # characters kept in the history, which every observation repeats
BLANK_TAGS = {"team": "", "project": ""}  # the protocol promises these two keys


class PlayedAction(NamedTuple):
    """A valid action that has been played."""

    row: int
    action_type: ActionType
    plan: Plan | None  # None for a question
    reasoning: str
    reward: float  # as visible facts predict it
    saving: float  # likewise, in dollars a month


class CloudEpisode(Episode[AuditTask, CloudAction, CloudObservation]):
    rules = RULES

    def _begin(self) -> None:
        self.rows = visible_rows(self.lane)
        self.listings = self.task.listings(self.lane, self.rows)
        self.row_of = {listing.resource_id: index for index, listing in enumerate(self.listings)}
        costs = [row.cost for row in self.rows]
        # Costliest first. Unlike a plain dict, this finds its first entries at once after removals.
        self.undecided = OrderedDict.fromkeys(
            sorted(range(len(costs)), key=costs.__getitem__, reverse=True)
        )
        self.moves: list[PlayedAction] = []
        self.decisions: dict[int, PlayedAction] = {}
        self.findings: dict[int, Findings] = {}
        self.records: dict[int, dict[str, str]] = {}  # in place of findings, with raw evidence
        self.dates = Dates(self.lane) if self.task.is_raw else None
        self.reports: list[str] = []
        self.new_report: str | None = None  # the one that came with the last move
        self.original_cost = self.current_cost = sum(costs)
        self.possible_savings = best_total(verdicts(self.lane, by_truth=False), self.task.max_steps)
        # The true scale of the score is hidden, so visible rewards have their own.
        has_savings = self.possible_savings >= ONE_CENT
        self._scale = self.possible_savings if has_savings else max(self.original_cost, ONE_CENT)
        self._dependents = dependents_of(self.listings)
        self._resources: list[CloudResource] = []
        self._history: list[dict[str, Any]] = []

    def _play(self, action: CloudAction) -> Payoff:
        index = self._undecided_row(action.resource_id)
        reasoning = action.reasoning[:LONGEST_REASONING]
        if action.action_type is ActionType.request_more_info:
            self._ask(index)
            self.moves.append(PlayedAction(index, action.action_type, None, reasoning, 0.0, 0.0))
            return Payoff(0.0, 0.0)
        plan = plan_of(self.task.price_list, self.rows[index], action)
        true_reward, saving, waste, damage = self.lane.call(play, index, *plan)
        if self.task.is_raw:  # an estimate that knew better would read the records for the agent
            waste = damage = 0.0
            if self.rows[index].asked:
                saving = saving_by_the_sample(self.lane, self.rows[index], plan)
        saving -= waste
        gain = saving - damage
        move = PlayedAction(index, action.action_type, plan, reasoning, gain / self._scale, saving)
        self.moves.append(move)
        self.decisions[index] = move
        del self.undecided[index]
        self.current_cost -= saving
        return Payoff(true_reward, move.reward)

    def _pay(self, payoff: Payoff, error: str | None) -> float:
        # Every move comes by here, the invalid ones too, and any may bring a report.
        index, self.new_report = int(self.lane.fields["reported"]), None
        if index != NOBODY:
            self.new_report = report_of(visible_row(self.lane, index), self.listings[index])
            self.reports.append(self.new_report)
        return super()._pay(payoff, error)

    def _undecided_row(self, resource_id: str) -> int:
        index = self.row_of.get(resource_id)
        if index is None:
            example = self.listings[next(iter(self.undecided))].resource_id
            raise InvalidActionError(
                f"No resource has the id {echo(resource_id)}. Use one such as {example!r}."
            )
        if index in self.decisions:
            raise InvalidActionError(f"{echo(resource_id)} has its final decision already.")
        return index

    def _ask(self, index: int) -> None:
        if self.rows[index].asked:
            raise InvalidActionError("All that can be found out about it is known already.")
        self.lane.call(ask, index)
        row = self.rows[index] = visible_row(self.lane, index)
        if self.task.is_raw:
            self.records[index] = records_of(
                self.task, self.lane, index, self.rows, self.listings, self._dependents[index]
            )
            return
        found = findings_of(self.task.price_list, self.lane, index, row, self.listings)
        self.findings[index] = found
        for caller in self.row_of.keys() & found.undeclared_dependents:
            self._dependents[index].append(self.row_of[caller])

    @property
    def steps_left(self) -> int:
        return int(self.lane.fields["steps_left"])

    def blast_radius(self, action: CloudAction) -> BlastRadius:
        """What an action on a resource of this account could disturb, by what is known."""
        return self._blast_radius(self.row_of[action.resource_id], action.action_type)

    def _blast_radius(self, index: int, action_type: ActionType) -> BlastRadius:
        change = CHANGES.get(action_type, Change.KEEP)
        if change in HARMLESS:
            return BlastRadius(explanation="This action disturbs nothing.")
        affected = sorted(reachable([index], self._dependents) - {index})
        return blast_radius(self.rows, self.listings, affected, change)

    def _observe(self) -> CloudObservation:
        self._catch_up()
        info = {}
        if self.moves and self.error is None:
            last = self.moves[-1]
            info["blast_radius"] = self._blast_radius(last.row, last.action_type).model_dump()
        return CloudObservation(
            task_id=self.task.id,
            goal=self.task.description,
            account_id=f"account-{self.task.id}",
            today=self.dates.day() if self.dates else None,
            resources=self._resources,
            monthly_cost_current=round(self.current_cost, 2),
            monthly_cost_optimized=round(self.original_cost - self.possible_savings, 2),
            total_possible_savings=round(self.possible_savings, 2),
            actions_taken=self._history.copy(),
            warnings=self.reports,
            step_number=self.task.max_steps - self.steps_left,
            max_steps=self.task.max_steps,
            question_steps=self.task.question_steps,
            last_reward=self.last_reward,
            last_action_error=self.error,
            info=info,
        )

    @property
    def step_info(self) -> dict[str, Any]:
        """What the protocol reports beside the observation."""
        info = dict(self.observation.info) or {"blast_radius": BlastRadius().model_dump()}
        if self.done:
            info["task_score"] = self.clipped_score
        return info

    @property
    def state(self) -> CloudState:
        observation = self.observation
        return CloudState.model_construct(
            task_id=observation.task_id,
            resources=observation.resources,
            original_cost=round(self.original_cost, 2),
            current_cost=observation.monthly_cost_current,
            step_count=observation.step_number,
            max_steps=observation.max_steps,
            done=self.done,
            actions_history=observation.actions_taken,
        )

    def _catch_up(self) -> None:
        """Build only what the moves since the last observation changed. Nothing is mutated."""
        if not self._resources:
            self._resources = [self._resource(index) for index in range(len(self.rows))]
        for move in self.moves[len(self._history) :]:
            row = self.rows[move.row]
            self._resources[move.row] = self._resource(move.row)
            self._history.append(
                {
                    "action_type": move.action_type.value,
                    "resource_id": self.listings[move.row].resource_id,
                    "new_config": move.plan and new_config_of(self.task.price_list, row, move.plan),
                    "reasoning": move.reasoning,
                    "_raw_reward": move.reward,
                }
            )

    def _resource(self, index: int) -> CloudResource:
        prices, row, listing = self.task.price_list, self.rows[index], self.listings[index]
        config, cost = describe.config_of(prices, row, listing), row.cost
        decision = self.decisions.get(index)
        if decision and decision.plan:
            config |= describe.config_changes(prices, row, decision.plan)
            cost -= decision.saving
        fields = {
            "resource_id": listing.resource_id,
            "resource_type": KIND_NAMES[row.kind],
            "name": listing.name,
            "environment": STAGE_NAMES[row.stage],
            "region": listing.region,
            "current_config": config,
            "utilization": describe.utilization_of(row, listing),
            "monthly_cost": round(cost, 2),
            "tags": listing.tags if self.task.account else {**BLANK_TAGS, **listing.tags},
            "has_backups": row.has_backups,
            "is_critical": row.is_critical,
            "dependencies": [self.listings[other].resource_id for other in listing.dependencies],
            "usage_pattern": describe.usage_pattern(row, listing),
            "subnet": listing.subnet,
            "simulated": listing.simulated,
            "recommendation": None if decision else describe.recommendation(prices, row),
            "findings": self.findings.get(index),
        }
        if self.dates:
            fields |= {
                "utilization": describe.raw_utilization_of(row, listing, self.dates.style.hours),
                "usage_pattern": "unknown",
                "recommendation": None,
                "records": self.records.get(index),
            }
        return CloudResource.model_validate(fields)
