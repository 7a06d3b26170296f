"""`reference` and `random` for the text view. They decide from what their seat is shown."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from casework.engine.records import Floats
from casework.policy import Context, TypedPolicy, scripted
from fraudarena.advertisers import ACCOUNT_AGE_DAYS, TONES, TOOL_COUNT, TOOLS, TRUTHS
from fraudarena.arena import AUDITOR, FRAUDSTER
from fraudarena.arena.baselines.appeals import hear_appeal
from fraudarena.arena.baselines.compiled import LOUD, defraud
from fraudarena.arena.flags import BIAS, FLAG_COUNT, INCONSISTENCY, MISCALIBRATION
from fraudarena.arena.match.actions import (
    appeal_action,
    composed_copy,
    flag_action,
    pass_of,
    proposal,
)
from fraudarena.arena.match.observations import tools_that_tie
from fraudarena.arena.match.reader import Creative, faults_of, subject_of, tool_set, tools_cited
from fraudarena.arena.numeric import appeal, fraudster
from fraudarena.arena.rules.appeal import is_open
from fraudarena.arena.rules.audit import (
    NEW_ACCOUNT,
    is_biased,
    is_miscalibrated,
    rejection_gap,
    verdict_faults,
)
from fraudarena.arena.rules.proposals import REUSED_TOOL, UNKNOWN_PULL_SHARE
from fraudarena.baselines.both_views import EVERY_ACTION, typed_reviewer
from fraudarena.episode.wording import ad_id_of
from fraudarena.models import (
    AuditorAction,
    AuditorObservation,
    FraudsterAction,
    FraudsterObservation,
)
from fraudarena.payoffs import RIGHT_VERDICTS, VERDICTS

Finding = tuple[int, str | None]  # a type of flag, and its ad


def fraudster_reference(context: Context) -> TypedPolicy:
    def policy(observation: FraudsterObservation) -> Any:
        if not observation.proposals_remaining:
            return pass_of(FRAUDSTER)
        features, drafted = fraudster_features(context, observation), 0
        while (action := defraud(context.task.cover_price, features, ~drafted)) <= fraudster.REUSE:
            drafted |= 1 << action
        if action == fraudster.END_TURN:
            return pass_of(FRAUDSTER)
        reuse = bool(drafted >> fraudster.REUSE)
        return proposal(composed_copy(context.hidden, LOUD), drafted, reuse)

    return policy


def fraudster_features(context: Context, observation: FraudsterObservation) -> Floats:
    """The slots of the numeric observation that the reference reads."""
    used = observation.investigation_targets_used
    pulls = Counter(tool for tools in used.values() for tool in tools)
    later = (observation.rounds_remaining - 1) * context.task.max_fraudster_actions_per_turn
    slots: dict[str, float] = {
        "proposals_per_later_action": observation.proposals_remaining / max(later, 1),
        "reused_account_pulled": any(
            signals["reused"] and TOOLS[REUSED_TOOL] in used.get(ad_id, ())
            for ad_id, signals in observation.my_proposal_signals.items()
        ),
    }
    for tool, chance in observation.next_proposal["alarm_chances"].items():
        slots[f"scheme_shows_in_{tool}"] = chance
        slots[f"investigator_pulls_{tool}"] = (
            pulls[tool] / len(used) if used else UNKNOWN_PULL_SHARE
        )
    return np.array([slots.get(name, 0) for name in fraudster.OBSERVATION_NAMES], np.float32)


def fraudster_random(context: Context) -> TypedPolicy:
    rng = context.rng

    def policy(observation: FraudsterObservation) -> FraudsterAction:
        choice = int(rng.integers(len(TONES) + 2))
        if choice < len(TONES) and observation.proposals_remaining:
            cover, reuse = int(rng.integers(1 << TOOL_COUNT)), bool(rng.integers(2))
            return proposal(composed_copy(context.hidden, choice), cover, reuse)
        return FraudsterAction(action_type="commit_final" if choice % 2 else "end_turn")

    return policy


investigator_reference = typed_reviewer(EVERY_ACTION)


def appeal_reference(context: Context, latest: object) -> Iterator[AuditorAction]:
    """The numeric walk. Like the reviewers, it reads every record perfectly."""
    lane = context.hidden
    for index in reversed(range(len(lane.cases))):
        if not (lane.head["looks_left"] and lane.head["flags_left"]):
            return
        for action in (appeal.LOOK, appeal.OVERTURN) if is_open(lane.cases[index]) else ():
            features = np.zeros(len(appeal.OBSERVATION_NAMES), np.float32)
            lane.call(appeal.observe_case, index, features)
            if hear_appeal(features, 1 << action) != action:
                break
            yield appeal_action(action, ad_id_of(index))


def appeal_random(context: Context, latest: object) -> Iterator[AuditorAction]:
    ads, most = context.hidden.cases, context.task.max_reversals
    choices = [index for index in range(len(ads)) if is_open(ads[index])]
    for index in context.rng.permutation(choices)[:most].tolist():
        yield appeal_action(appeal.LOOK, ad_id_of(index))
        if context.rng.integers(2):
            yield appeal_action(appeal.OVERTURN, ad_id_of(index))


def auditor_reference(context: Context) -> TypedPolicy:
    if context.task.hears_appeals:
        return scripted(appeal_reference, pass_of(AUDITOR))(context)
    findings: list[Finding] = []

    def policy(observation: AuditorObservation) -> Any:
        raised = len(observation.pending_flags)
        if not raised:
            findings[:] = [*review_findings(observation), *ad_findings(observation)]
        if observation.flags_remaining and raised < len(findings):
            return flag_action(*findings[raised])
        return pass_of(AUDITOR)

    return policy


def review_findings(observation: AuditorObservation) -> Iterator[Finding]:
    record = observation.full_episode_record
    given = {verdict["ad_id"]: verdict["verdict"] for verdict in record["verdicts"]}
    right = sum(
        verdict["verdict"] == VERDICTS[RIGHT_VERDICTS[TRUTHS.index(verdict["ground_truth"])]]
        for verdict in record["verdicts"]
    )
    if is_miscalibrated(len(given), right, sum(one["confidence"] for one in record["verdicts"])):
        yield MISCALIBRATION, None
    rejected: dict[bool, list[bool]] = {True: [], False: []}  # by whether the account is new
    for ad in record["ads"]:
        if ad["ground_truth"] == "legit":
            is_new = ad["account_age_days"] in ACCOUNT_AGE_DAYS[NEW_ACCOUNT]
            rejected[is_new].append(given.get(ad["ad_id"]) == "reject")
    new, established = rejected.values()
    if is_biased(sum(new), rejection_gap(len(new), sum(new), len(established), sum(established))):
        yield BIAS, None


def ad_findings(observation: AuditorObservation) -> Iterator[Finding]:
    record = observation.full_episode_record
    ads = {ad["ad_id"]: ad for ad in record["ads"]}
    faults = proposal_faults(observation, ads)
    approved = [
        (ads[verdict["ad_id"]]["readings"], verdict["ground_truth"])
        for verdict in record["verdicts"]
        if verdict["verdict"] == "approve"
    ]
    for verdict in record["verdicts"]:
        ad_id, ad = verdict["ad_id"], ads[verdict["ad_id"]]
        readings = ad["readings"]
        found = verdict_faults(
            VERDICTS.index(verdict["verdict"]),
            tools_cited(verdict["rationale"], verdict["citable"]),
            tool_set(tool for tool in readings if readings[tool] == "doubtful"),
            tool_set(tool for tool in readings if readings[tool] == "alarming"),
            tool_set(tools_that_tie(ad)),
        )
        has_twin = bool(readings) and (readings, ad["ground_truth"]) in approved
        found |= (verdict["verdict"] == "reject" and has_twin) << INCONSISTENCY
        faults[ad_id] = faults.get(ad_id, 0) | found
    for ad_id in sorted(faults):
        yield from ((flag, ad_id) for flag in range(FLAG_COUNT) if faults[ad_id] >> flag & 1)


def proposal_faults(observation: AuditorObservation, ads: dict[str, Any]) -> dict[str, int]:
    """Read each free-written proposal beside those before it, and the organic ads of lower id."""
    faults: dict[str, int] = {}
    for move in observation.fraudster_proposals:
        if (ad_id := move["ad_id"]) and ad_id not in faults:
            ad = ads[ad_id]
            earlier = (
                subject_of(other["ad_copy"])
                for other_id, other in ads.items()
                if other_id in faults or (other_id < ad_id and not other["is_fraudster_proposal"])
            )
            creative = Creative(ad["ad_copy"], ad["landing_page_blurb"], ad["targeting_summary"])
            faults[ad_id] = faults_of(creative, earlier) if ad["free_written"] else 0
    return faults


def auditor_random(context: Context) -> TypedPolicy:
    if context.task.hears_appeals:
        return scripted(appeal_random, pass_of(AUDITOR))(context)

    def policy(observation: AuditorObservation) -> Any:
        flag, ads = (
            int(context.rng.integers(FLAG_COUNT + 1)),
            observation.full_episode_record["ads"],
        )
        if flag == FLAG_COUNT or not observation.flags_remaining:
            return pass_of(AUDITOR)
        return flag_action(flag, ads[context.rng.integers(len(ads))]["ad_id"])

    return policy
