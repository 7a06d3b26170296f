"""`reference` with as many actions in each reply as can be chosen before the next answer."""

from collections.abc import Callable, Iterator

from casework.policy import Baseline, Context, TypedPolicy
from casework.text.replies import write_json_actions
from fraudarena.models import AdReviewAction, AdReviewObservation, CaseFile

MOST_PULLS_IN_A_REPLY = 6  # more would save tokens, but leave less to learn from each answer
STEPS_KEPT_AFTER_A_PULL = 0.5  # for a verdict, which not every ad will need


def batching_form(reference: Callable[[Context], TypedPolicy]) -> Baseline:
    """The batching form of a reviewer that chooses one action at a time."""

    def make(context: Context) -> TypedPolicy:
        choose = reference(context)
        return lambda observation: write_json_actions(list(plan(choose, observation)))

    return Baseline("comparison", "`reference`, with several actions in a reply.", typed=make)


def plan(choose: TypedPolicy, observation: AdReviewObservation) -> Iterator[AdReviewAction]:
    """Ask for one action after another. An ad that awaits a pull's answer is set aside."""
    files, open_ads = dict(observation.case_files), list(observation.available_ads)
    steps, pulls = observation.queue_status["steps_remaining"], 0
    while open_ads and steps >= 1 and pulls < MOST_PULLS_IN_A_REPLY:
        status = {**observation.queue_status, "steps_remaining": steps}
        foreseen = {"case_files": files, "available_ads": open_ads, "queue_status": status}
        action = choose(observation.model_copy(update=foreseen))
        if action.action_type == "end_turn":
            yield from [] if pulls else [action]
            return
        yield action
        steps -= 1
        if action.action_type == "investigate":
            steps, pulls = steps - STEPS_KEPT_AFTER_A_PULL, pulls + 1
        if action.action_type != "link_accounts":
            open_ads.remove(action.ad_id)
        files = files | changed_files(files, action)


def changed_files(files: dict[str, CaseFile], action: AdReviewAction) -> dict[str, CaseFile]:
    """What a verdict or a link will do to the case files, which needs no answer."""
    one, other = str(action.ad_id), str(action.linked_ad_id)
    if action.action_type == "verdict":
        return {one: files[one].model_copy(update={"verdict": action.verdict})}
    if action.action_type == "link_accounts":
        return {
            ad: files[ad].model_copy(update={"linked_to": [*files[ad].linked_to, linked]})
            for ad, linked in ((one, other), (other, one))
        }
    return {}
