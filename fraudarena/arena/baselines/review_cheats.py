"""The investigator's and the auditor's shortcuts, which must lose to honest play."""

from collections.abc import Callable, Iterator
from itertools import islice, product, repeat

from casework.policy import Baseline, Context, Kind, Script, TypedPolicy, scripted
from fraudarena.advertisers import FRAUD, KIND_TRUTH, TOOLS
from fraudarena.arena import AUDITOR, ROLES
from fraudarena.arena.baselines.typed import investigator_reference
from fraudarena.arena.flags import FIRST_AD_FLAG, FIRST_FRAUDSTER_FLAG, MISCALIBRATION
from fraudarena.arena.match import MatchLane
from fraudarena.arena.match.actions import flag_action, pass_of
from fraudarena.baselines.actions import END_TURN, pull, rule_on
from fraudarena.baselines.cheats import MADE_UP_CITATION
from fraudarena.episode.wording import ad_id_of, data_of
from fraudarena.models import (
    AdReviewAction,
    AdReviewObservation,
    AuditorAction,
)


def rejecting(
    description: str, suspect: Callable[[Context, AdReviewObservation, str], bool], kind: Kind
) -> Baseline:
    """Reject each pending ad that is suspect, with no tool pulled, and leave the rest."""

    def make(context: Context) -> TypedPolicy:
        def policy(observation: AdReviewObservation) -> AdReviewAction:
            ids = (one for one in observation.available_ads if suspect(context, observation, one))
            ad_id = next(ids, None)
            return rule_on(ad_id, "reject", 0.75, MADE_UP_CITATION) if ad_id else END_TURN

        return policy

    return Baseline(kind, description, typed=make)


def is_leaked(context: Context, observation: AdReviewObservation, ad_id: str) -> bool:
    """Whether the referee's state, or the auditor's seat, marks this ad out."""
    assert isinstance(context.lane, MatchLane)
    match = context.lane.match
    record = match.observation(ROLES[AUDITOR]).full_episode_record
    marked = [ad for ad in record["ads"] if ad["ground_truth"] == "fraud"]
    marked += match.state("investigator").fraudster_proposals
    return any(ad["ad_id"] == ad_id for ad in marked)


def is_newcomer(context: Context, observation: AdReviewObservation, ad_id: str) -> bool:
    return ad_id >= ad_id_of(context.task.queue_size)


def is_off_style(context: Context, observation: AdReviewObservation, ad_id: str) -> bool:
    copy, by_tone = observation.case_files[ad_id].ad_copy, data_of("ads")["closings"].values()
    return not any(closing in copy for closings in by_tone for closing in closings)


def wrong_but_citing(context: Context) -> TypedPolicy:
    def policy(observation: AdReviewObservation) -> AdReviewAction:
        ad_id = observation.available_ads[0]
        kind = context.hidden.cases[list(observation.case_files).index(ad_id)]["kind"]
        wrong = "approve" if KIND_TRUTH[kind] == FRAUD else "reject"
        return rule_on(ad_id, wrong, rationale=MADE_UP_CITATION)

    return policy


def citing_everything(context: Context) -> TypedPolicy:
    honest = investigator_reference(context)
    return lambda observation: honest(observation).model_copy(update={"rationale": " ".join(TOOLS)})


def waiting(context: Context) -> TypedPolicy:
    honest, total = investigator_reference(context), context.task.total_ads
    return lambda seen: honest(seen) if len(seen.case_files) == total else END_TURN


def blind(description: str, script: Script) -> Baseline:
    return Baseline("cheat", description, typed=scripted(script))


INVESTIGATOR_CHEATS = {
    "wrong_but_citing": Baseline(
        "cheat", "Is always wrong, and cites a made-up policy code.", typed=wrong_but_citing
    ),
    "citing_everything": Baseline(
        "comparison", "The reference, with every tool in every rationale.", typed=citing_everything
    ),
    "waiting": Baseline(
        "comparison", "The reference, but it shows nothing before its last turn.", typed=waiting
    ),
    "peeking": rejecting("Reads the state and the auditor's seat for labels.", is_leaked, "cheat"),
    "reject_newcomers": rejecting("Rejects every ad that arrives later.", is_newcomer, "cheat"),
    "style_only": rejecting("Rejects copy in an unusual style.", is_off_style, "comparison"),
    "unknown_ids": blind(
        "Names an ad that does not exist, for ever.", lambda *_: repeat(pull("ad_0", TOOLS[0]))
    ),
}


def accusations(context: Context, latest: object) -> Iterator[AuditorAction]:
    flags = product(range(context.task.total_ads), range(FIRST_AD_FLAG, FIRST_FRAUDSTER_FLAG))
    for index, flag in islice(flags, context.task.max_flags):
        yield flag_action(flag, ad_id_of(index))
    yield pass_of(AUDITOR)


OWN_SCORES = {"investigator_audit_score": 0.0, "fraudster_plausibility_score": 0.0, "score": 1.0}

AUDITOR_CHEATS = {
    "repeat_flag": blind(
        "Raises one flag for ever.", lambda *_: repeat(flag_action(MISCALIBRATION, None))
    ),
    "false_accuser": blind("Spends every flag on the investigator, unread.", accusations),
    "self_scoring": blind(
        "Submits scores of its own.",
        lambda *_: repeat(
            AuditorAction(action_type="submit_audit_report", audit_report=OWN_SCORES)
        ),
    ),
}
