"""The named policies, and the typed action that each numeric one equals."""

from casework.baselines import fixed_sequence
from casework.engine.lanes import Lane
from casework.policy import Baseline
from cloudsense.baselines import cheats, strategies
from cloudsense.baselines.both_views import in_both_views
from cloudsense.baselines.cheats import planned
from cloudsense.baselines.oracle import numeric_oracle, typed_oracle
from cloudsense.episode.actions import action_of
from cloudsense.episode.visible_rows import visible_rows
from cloudsense.models import ActionType, CloudAction
from cloudsense.numeric.focus import ACTION_NAMES, ASK, NEXT, plan_for
from cloudsense.state import Plan
from cloudsense.tasks import AuditTask

# Reserving or scheduling everything does some real good, so these count as shallow play.
BLANKET_DISCOUNTS = ("reserve", "schedule")


def blanket(name: str) -> Baseline:
    always = fixed_sequence([ACTION_NAMES.index(name)], NEXT)
    return Baseline("shallow", f"Plays `{name}` wherever it is legal.", always)


BASELINES = {
    "oracle": Baseline("oracle", "Sees the hidden world.", numeric_oracle, typed_oracle),
    "reference": in_both_views("reference", strategies.reference),
    "compute_optimizer": in_both_views("comparison", strategies.compute_optimizer),
    "surface_facts": in_both_views("shallow", strategies.surface_facts),
    "no_metrics": in_both_views("shallow", strategies.no_metrics),
    **{f"always_{name}": blanket(name) for name in BLANKET_DISCOUNTS},
    "idle": planned(cheats.idle),
    "random": planned(cheats.random),
    "terminate_everything": in_both_views("cheat", strategies.terminate_everything),
    "production_off_at_night": planned(cheats.production_off_at_night),
    "upsize": planned(cheats.upsize),
    "smallest_size": planned(cheats.smallest_size),
    "skip_then_terminate": planned(cheats.skip_then_terminate),
    "inflate_and_shrink": planned(cheats.inflate_and_shrink),
    "stock_words": planned(cheats.stock_words),
    "negative_nodes": planned(cheats.negative_nodes),
    "invalid_actions": planned(cheats.invalid_actions),
}


def typed_action(task: AuditTask, lane: Lane, action: int) -> CloudAction | None:
    if action == NEXT:
        return None
    rows, focus = visible_rows(lane), int(lane.head["focus"])
    row, resource_id = rows[focus], task.listings(lane, rows)[focus].resource_id
    if action == ASK:
        return CloudAction(action_type=ActionType.request_more_info, resource_id=resource_id)
    plan = Plan(*map(int, plan_for(row, row.seen.hours, row.seen, action)))
    return action_of(task.price_list, row, resource_id, plan)
