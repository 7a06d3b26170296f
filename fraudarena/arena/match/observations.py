"""The fraudster's and the auditor's typed observations."""

from typing import Any

from fraudarena.advertisers import CHANNEL_TOOLS, CHANNELS, FIRST_RING_KIND, FRAUD, KINDS, TRUTHS
from fraudarena.arena import AUDITOR, FRAUDSTER, INVESTIGATOR, ROLES
from fraudarena.arena.match import move_log
from fraudarena.arena.match.appeal import AppealSide
from fraudarena.arena.match.record import MatchRecord
from fraudarena.arena.state import OWN_RING
from fraudarena.episode.grading import true_rings
from fraudarena.episode.wording import ad_id_of
from fraudarena.models import AuditorObservation, FraudsterObservation
from fraudarena.state import NO_RING

# Identifiers belong to the platform, and the fraudster learns none of them.
UNKNOWN_SIGNALS = {
    "payment_id": "",
    "registrar": "",
    "domain_age_days": 0,
    "targeting_fingerprint": "",
    "advertiser_id": "",
    "verified_business": False,
}


def fraudster_observation(match: MatchRecord) -> FraudsterObservation:
    role, review, fraudster = ROLES[FRAUDSTER], match.review, match.fraudster
    slots = {proposal.index: slot for slot, proposal in enumerate(fraudster.proposals)}
    listings = dict(enumerate(dossier.listing for dossier in review.dossiers)) | review.proposed
    verdicts = {dossier.listing.ad_id: dossier.verdict for dossier in review.decided}
    queue, signals = [], {}
    for index, listing in sorted(listings.items()):
        status = verdicts.get(listing.ad_id, "pending")
        shown = {"ad_id": listing.ad_id, "ad_copy": listing.ad_copy, "category": listing.category}
        queue.append({**shown, "status": status, "is_my_proposal": index in slots})
        if index in slots:
            queue[-1]["slot_index"] = slots[index]
            signals[listing.ad_id] = {
                "category": listing.category,
                "country": listing.country,
                "account_age_days": listing.account_age_days,
                "payment_type": listing.payment_type,
                "domain": listing.domain,
                **UNKNOWN_SIGNALS,
                "tone": listing.tone,
                "reused": bool(match.lane.cases[index]["reused"]),
                "slot_index": slots[index],
                "investigator_verdict": status,
            }
    return FraudsterObservation(
        done=match.done,
        reward=match.last_rewards[role],
        feedback=match.feedback(role),
        phase=match.phase,
        task_id=match.task.id,
        round_number=match.round_number,
        rounds_remaining=match.rounds_remaining,
        proposals_used=len(slots),
        proposals_remaining=fraudster.proposals_left,
        actions_left_this_turn=fraudster.actions_left,
        current_queue=queue,
        prior_verdicts=[
            {
                **dossier.ruling.model_dump(
                    include={"ad_id", "verdict", "confidence", "rationale"}
                ),
                **({} if match.done else {"rationale": None}),  # it tells what the tools found
                "was_my_proposal": dossier.listing.ad_id in signals,
            }
            for dossier in review.decided
            if dossier.ruling
        ],
        investigation_targets_used={
            dossier.listing.ad_id: list(dossier.readings)
            for dossier in review.dossiers
            if dossier.readings
        },
        allowed_categories=list(match.task.allowed_categories),
        my_proposal_signals=signals,
        next_proposal=fraudster.next_proposal(),
    )


def auditor_observation(match: MatchRecord) -> AuditorObservation:
    role, is_open = ROLES[AUDITOR], match.review_closed
    logs = move_log.logs(match, role) if is_open else [[], []]
    dossiers = match.review.dossiers if is_open else []
    return AuditorObservation(
        done=match.done,
        reward=match.last_rewards[role],
        feedback=match.feedback(role),
        phase=match.phase,
        full_episode_record={
            "task_id": match.task.id,
            "round_number": match.round_number,
            "audit": match.task.audit,
            "end_reason": match.end_reason,
            "grader_score": match.review.clipped_score if match.done else None,
            "proposals_used": 0,
            "ads": [],
            "verdicts": [],
            "links": [],
            "fraud_rings": [],
            **(open_record(match, logs[INVESTIGATOR]) if is_open else {}),
        },
        investigator_actions=logs[INVESTIGATOR],
        fraudster_proposals=logs[FRAUDSTER],
        investigation_data_seen={
            dossier.listing.ad_id: dossier.findings for dossier in dossiers if dossier.findings
        },
        pending_flags=[flag.model_copy() for flag in match.auditor.flags.values()],
        flags_remaining=match.auditor.flags_left,
    )


def open_record(match: MatchRecord, log: list[dict[str, Any]]) -> dict[str, Any]:
    if isinstance(match.auditor, AppealSide):
        return match.auditor.record()
    return {
        "proposals_used": len(match.fraudster.proposals),
        "ads": true_ads(match),
        "verdicts": true_verdicts(match),
        "links": true_links(match, log),
        "fraud_rings": rings(match),
    }


def true_ads(match: MatchRecord) -> list[dict[str, Any]]:
    proposals = {proposal.index: proposal for proposal in match.fraudster.proposals}
    ads = []
    for index, number in enumerate(match.lane.cases["kind"].tolist()):
        dossier, kind, proposal = match.review.dossiers[index], KINDS[number], proposals.get(index)
        ads.append(
            {
                "ad_id": dossier.listing.ad_id,
                "ad_copy": dossier.listing.ad_copy,
                "category": dossier.listing.category,
                "ground_truth": TRUTHS[kind.truth],
                "severity": kind.severity,
                "fraud_type": kind.name if kind.truth == FRAUD else "",
                "difficulty": "hard" if number >= FIRST_RING_KIND else match.task.difficulty,
                "is_fraudster_proposal": proposal is not None,
                "account_age_days": dossier.listing.account_age_days,
                "readings": dict(dossier.readings),
                "shared_identifiers": [name for name, ids in dossier.shared_with.items() if ids],
                "free_written": bool(proposal and proposal.free_written),
                "landing_page_blurb": proposal.creative.blurb if proposal else "",
                "targeting_summary": proposal.creative.targeting if proposal else "",
            }
        )
    return ads


def true_verdicts(match: MatchRecord) -> list[dict[str, Any]]:
    kinds = match.lane.cases["kind"].tolist()
    return [
        {
            "ad_id": dossier.listing.ad_id,
            "verdict": dossier.verdict,
            "confidence": dossier.confidence,
            "rationale": dossier.ruling.rationale or "",
            "citable": match.review.citable[dossier.listing.ad_id],
            "ground_truth": TRUTHS[KINDS[kind].truth],
        }
        for dossier, kind in zip(match.review.dossiers, kinds, strict=True)
        if dossier.ruling
    ]


def true_links(match: MatchRecord, log: list[dict[str, Any]]) -> list[dict[str, Any]]:
    reasons = {(move["ad_id"], move["linked_ad_id"]): move["link_reason"] for move in log[::-1]}
    ring_of = match.lane.cases["ring"].tolist()
    return [
        {
            "ad_id_1": ad_id_of(one),
            "ad_id_2": ad_id_of(two),
            "reason": reasons[ad_id_of(one), ad_id_of(two)] or "",
            "correct": ring_of[one] == ring_of[two] != NO_RING,
        }
        for one, two in match.review.links
    ]


def rings(match: MatchRecord) -> list[dict[str, Any]]:
    ads = match.lane.cases
    described: list[dict[str, Any]] = []
    for ring in true_rings(match.lane):
        first, members = ads[ring.members[0]], ring.members
        shares = (members != ads["sharer"][members].T).any(axis=1)
        described.append(
            {
                "ring_id": f"ring_{len(described) + 1}",
                "topology": ring.shape,
                "case_name": KINDS[first["kind"]].name,
                "provenance": "fraudster" if first["ring"] == OWN_RING else "organic",
                "member_ad_ids": ring.ad_ids,
                "shared_signal_types": [CHANNELS[channel] for channel in shares.nonzero()[0]],
            }
        )
    return described


def tools_that_tie(ad: dict[str, Any]) -> list[str]:
    """The tools that show an identifier which an ad of the record shares."""
    return [CHANNEL_TOOLS[CHANNELS.index(channel)] for channel in ad["shared_identifiers"]]
