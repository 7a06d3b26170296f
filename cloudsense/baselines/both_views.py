"""Playing a strategy in either view: one pass through the resources, costliest first."""

from collections.abc import Callable, Iterator
from functools import partial

from casework.engine.records import Floats
from casework.policy import Baseline, Context, Info, Latest, NumericPolicy, TypedPolicy, scripted
from casework.policy import Kind as BaselineKind
from cloudsense.baselines import strategies
from cloudsense.baselines.facts import Facts, Strategy, numeric_facts, team_facts
from cloudsense.baselines.learner import Learner
from cloudsense.baselines.perfect_reader import numeric_pass
from cloudsense.episode.actions import ACTION_TYPES, SCHEDULE_NAMES
from cloudsense.generate.graph import reachable
from cloudsense.generate.wording import COMMITMENT_CUES, read_hint, read_usage_hint
from cloudsense.models import (
    HOURS_PATTERNS,
    QUIET_PATTERNS,
    TRAFFIC_KEYS,
    ActionType,
    CloudAction,
    CloudObservation,
    CloudResource,
    is_discounted,
    is_replica,
)
from cloudsense.numeric.focus import ACTION_NAMES, DECISIONS, NEXT, change_for
from cloudsense.terms import Change, Hours, Kind, Stage, Trap

NumericMaker = Callable[[Context], NumericPolicy]


def in_both_views(kind: BaselineKind, strategy: Strategy) -> Baseline:
    """A baseline described by its strategy's docstring."""
    numeric = partial(numeric_policy, strategy)
    return Baseline(kind, strategy.__doc__ or "", numeric, typed_maker(numeric, strategy))


def with_teams(
    kind: BaselineKind, description: str, new_learner: Callable[[Context], Learner]
) -> Baseline:
    """A baseline that plays a `Learner` where there are teams, and otherwise `reference`."""
    numeric = partial(learner_policy, new_learner)
    return Baseline(kind, description, numeric, typed_maker(numeric, strategies.reference))


def numeric_policy(strategy: Strategy, context: Context) -> NumericPolicy:
    """It passes where the strategy's choice is illegal."""

    def policy(observation: Floats, info: Info) -> int:
        mask = info["action_mask"]
        facts = numeric_facts(observation.tolist(), mask, context.task.teams > 0)
        action = ACTION_NAMES.index(strategy(facts))
        return action if mask[action] else NEXT

    return policy


def learner_policy(new_learner: Callable[[Context], Learner], context: Context) -> NumericPolicy:
    if not context.task.teams:
        return numeric_policy(strategies.reference, context)
    learner = new_learner(context)

    def policy(observation: Floats, info: Info) -> int:
        values = observation.tolist()
        facts = numeric_facts(values, info["action_mask"], has_teams=True)
        return ACTION_NAMES.index(learner.choose(facts, team_facts(values)))

    return policy


def typed_maker(numeric: NumericMaker, strategy: Strategy) -> Callable[[Context], TypedPolicy]:
    """Summaries are read from the typed observation. Teams and records take a perfect reader."""

    def script(context: Context, latest: Latest[CloudObservation]) -> Iterator[CloudAction]:
        if context.task.teams or context.task.is_raw:
            yield from numeric_pass(numeric(context), context)
        else:
            yield from one_pass(strategy, latest)
        yield from skip_the_rest(latest.observation)

    return scripted(script)


def one_pass(strategy: Strategy, latest: Latest[CloudObservation]) -> Iterator[CloudAction]:
    """A strategy's typed actions, costliest resource first."""
    resources = latest.observation.resources
    survey = Survey(resources)
    order = sorted(range(len(resources)), key=lambda index: -resources[index].monthly_cost)
    for place, index in enumerate(order):
        ahead = 1 - (place + 1) / len(order)
        facts = survey.facts(latest.observation, index, ahead)
        if strategy(facts) == "request_more_info":
            yield plain_action(ActionType.request_more_info, resources[index])
            facts = survey.facts(latest.observation, index, ahead)
        if action := decision(strategy(facts), facts, latest.observation.resources[index]):
            yield action


class Survey:
    """What a careful reader works out from the whole inventory before the first step."""

    def __init__(self, resources: list[CloudResource]) -> None:
        row_of = {resource.resource_id: index for index, resource in enumerate(resources)}
        needs = [[row_of[other] for other in resource.dependencies] for resource in resources]
        self.primaries = {
            other
            for resource, needed in zip(resources, needs, strict=True)
            for other in needed
            if is_replica(resource.current_config) and resources[other].resource_type == "rds"
        }
        own_hours = [hours_of(resource) for resource in resources]
        self.needed = [Hours.NEVER] * len(resources)
        for hours in Hours:
            sources = (index for index, own in enumerate(own_hours) if own == hours)
            for index in reachable(sources, needs):
                self.needed[index] = hours

    def facts(self, observation: CloudObservation, index: int, ahead: float) -> Facts:
        resource = observation.resources[index]
        config, use, found = resource.current_config, resource.utilization, resource.findings
        reads = (found.look_back if found else use).get("read_percent_monthly", 0) / 100
        is_reserved = config.get("reservation_status") == "reserved"
        kind = Kind[resource.resource_type.upper()]
        needed = Hours[found.needed.upper()] if found else self.needed[index]
        replicates = is_replica(config) or index in self.primaries
        can_stop = kind < Kind.ELASTICSEARCH and not (replicates or is_discounted(config))
        return Facts(
            kind=kind,
            stage=Stage[resource.environment.upper()],
            is_critical=resource.is_critical,
            is_cluster=config.get("node_count", 1) > 1,
            is_replica=is_replica(config),
            is_discounted=is_discounted(config),
            can_schedule=can_stop and needed != Hours.ALWAYS,
            looks_idle=resource.usage_pattern in QUIET_PATTERNS,
            needed=needed,
            cpu_mean=use.get("cpu_percent", 0) / 100,
            cpu_peak=use.get("cpu_peak_percent", 0) / 100,
            reads=reads,
            is_standard_storage=config.get("storage_class") == "STANDARD",
            can_shrink=resource.recommendation is not None,
            usage_hint=Trap.NONE if found else usage_hint(resource),
            commitment_hint=Trap.NONE if found else read_hint(resource.tags, COMMITMENT_CUES),
            asked=found is not None,
            retiring=bool(found and found.retires_in_months),
            reserved=found.already_reserved if found else is_reserved,
            is_standby=bool(found and found.is_standby),
            steps_left=1 - observation.step_number / observation.max_steps,
            resources_ahead=ahead,
        )


def hours_of(resource: CloudResource) -> Hours:
    pattern = "unused" if resource.usage_pattern in QUIET_PATTERNS else resource.usage_pattern
    if resource.is_critical or pattern not in HOURS_PATTERNS:
        return Hours.ALWAYS
    return Hours(HOURS_PATTERNS.index(pattern))


def usage_hint(resource: CloudResource) -> Trap:
    traffic = resource.utilization.get(TRAFFIC_KEYS[Kind[resource.resource_type.upper()]])
    return read_usage_hint(resource.tags, resource.usage_pattern, traffic)


def plain_action(action_type: ActionType, resource: CloudResource) -> CloudAction:
    return CloudAction(action_type=action_type, resource_id=resource.resource_id)


def skip_the_rest(observation: CloudObservation) -> Iterator[CloudAction]:
    decided = {
        entry["resource_id"]
        for entry in observation.actions_taken
        if entry["action_type"] != ActionType.request_more_info
    }
    for resource in observation.resources:
        if resource.resource_id not in decided:
            yield plain_action(ActionType.skip_resource, resource)


def decision(name: str, facts: Facts, resource: CloudResource) -> CloudAction | None:
    """The typed form of a numeric decision, made from the observation alone. None for a pass."""
    if name not in DECISIONS:
        return None
    change, resizes, storage_class = DECISIONS[name]
    config = dict(resource.recommendation or {}) if resizes else {}
    if change == Change.RESIZE and not config:
        return None
    if change == Change.RUN_BUSINESS_HOURS and not facts.can_schedule:
        return None
    change = Change(change_for(change, resizes, facts.can_schedule, facts.needed))
    if change in SCHEDULE_NAMES:
        config["schedule"] = SCHEDULE_NAMES[change]
    if change == Change.MOVE_CLASS:
        config["storage_class"] = storage_class.name
    return CloudAction(
        action_type=ACTION_TYPES[change],
        resource_id=resource.resource_id,
        new_config=config or None,
    )
