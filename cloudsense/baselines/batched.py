"""`reference` with as many actions in each reply as can be chosen before the next answer."""

from collections.abc import Iterator

from casework.policy import Baseline, Context, Latest, TypedPolicy
from casework.text.replies import write_json_actions
from cloudsense.baselines import learner, strategies
from cloudsense.baselines.both_views import one_pass, skip_the_rest, with_teams
from cloudsense.models import ActionType, CloudAction, CloudObservation

ASK = ActionType.request_more_info


def make_policy(context: Context) -> TypedPolicy:
    # There the reference follows the numeric view, which shows one resource at a time.
    if context.task.teams or context.task.is_raw:
        one_at_a_time = with_teams("reference", "", learner.learning).typed
        assert one_at_a_time is not None
        return one_at_a_time(context)
    return reply_to


def reply_to(observation: CloudObservation) -> str:
    actions = list(plan(observation))
    if all(action.action_type != ASK for action in actions):
        named = {action.resource_id for action in actions}
        actions += (skip for skip in skip_the_rest(observation) if skip.resource_id not in named)
    return write_json_actions(actions[: observation.max_steps - observation.step_number])


def plan(observation: CloudObservation) -> Iterator[CloudAction]:
    """One pass in which no question is answered. Each keeps a step for its decision."""
    undecided = {skip.resource_id for skip in skip_the_rest(observation)}
    latest, step = Latest(observation), observation.step_number
    for action in one_pass(strategies.reference, latest):
        cost = 2 if action.action_type == ASK else 1
        if action.resource_id in undecided and step + cost <= observation.max_steps:
            step += cost
            latest.observation = observation.model_copy(update={"step_number": step})
            yield action


BATCHED = Baseline("comparison", "`reference`, with several actions in a reply.", typed=make_policy)
