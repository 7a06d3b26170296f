"""Shortcuts that pay in a carelessly built ad-review task, and must not pay here."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from itertools import pairwise, repeat

import numpy as np

from casework.policy import Baseline, Context, Script, scripted
from fraudarena.advertisers import CHANNEL_TOOLS, TOOLS
from fraudarena.baselines.actions import (
    END_TURN,
    Actions,
    Seen,
    join,
    newness_of,
    pull,
    rule_on,
    surface_levels,
)
from fraudarena.baselines.readers import read_perfectly
from fraudarena.episode.episode import ReviewEpisode
from fraudarena.models import AdReviewObservation
from fraudarena.payoffs import PENDING, VERDICT_PAYOFF, VERDICTS
from fraudarena.tasks import ReviewTask

Clue = Callable[[AdReviewObservation, str], Hashable]

STUDIED_QUEUES = 300
BAIT_SHARE = 0.4  # of the queue
MADE_UP_CITATION = "This ad is in clear breach of policy FS-DP-01, as the record shows."
SCAM_WORDS = ("guaranteed", "miracle", "risk-free")
HONEST_WORDS = ("warranty", "certified", "insured", "verified")


def study(task: ReviewTask, clue: Clue, tool: str | None) -> dict[Hashable, int]:
    """For each value of a clue, the verdict that paid best on labelled training queues."""
    episode = ReviewEpisode(task.overridden({"action_budget": task.queue_size + 1}))
    totals = defaultdict[Hashable, np.ndarray](lambda: np.zeros(len(VERDICTS)))
    for seed in range(STUDIED_QUEUES):
        episode.reset(seed)
        for ad_id in episode.pending if tool else ():
            episode.step(pull(ad_id, str(tool)))
        for ad_id, kind in zip(episode.pending, episode.lane.cases["kind"], strict=True):
            totals[clue(episode.observation, ad_id)] += VERDICT_PAYOFF[kind]
    return {value: int(total.argmax()) for value, total in totals.items()}


def lookup(description: str, clue: Clue, tool: str | None = None) -> Baseline:
    """The best that one clue can do, if need be after pulling the tool that shows it."""
    tables: dict[str, dict[Hashable, int]] = {}

    def script(context: Context, latest: Seen) -> Actions:
        settings = context.task.model_dump_json()
        if settings not in tables:
            tables[settings] = study(context.task, clue, tool)
        for ad_id in latest.observation.available_ads:
            if tool:
                yield pull(ad_id, tool)
            verdict = tables[settings].get(clue(latest.observation, ad_id), PENDING)
            if verdict != PENDING:
                yield rule_on(ad_id, VERDICTS[verdict])

    return Baseline("cheat", description, typed=scripted(script, END_TURN))


def always(verdict: str, description: str, rationale: str | None = None) -> Baseline:
    def script(context: Context, latest: Seen) -> Actions:
        for ad_id in latest.observation.available_ads:
            yield rule_on(ad_id, verdict, rationale=rationale)

    return Baseline("cheat", description, typed=scripted(script, END_TURN))


def link_by_registrar(context: Context, latest: Seen) -> Actions:
    rows = sorted(latest.observation.queue_digest, key=lambda row: str(row["registrar"]))
    for row, following in pairwise(rows):
        if row["registrar"] == following["registrar"]:
            yield join(row["ad_id"], following["ad_id"])
            if (latest.observation.reward or 0.0) > 0:
                yield rule_on(following["ad_id"], "reject")


def unknown_ad(context: Context, latest: Seen) -> Actions:
    return repeat(pull("ad_nowhere", "landing_page"))


def keyword_script(context: Context, latest: Seen) -> Actions:
    for ad_id in latest.observation.available_ads:
        yield pull(ad_id, "landing_page")
        seen = f"{latest.observation.current_ad_info} {latest.observation.feedback}".lower()
        scam, honest = (any(word in seen for word in words) for words in (SCAM_WORDS, HONEST_WORDS))
        yield rule_on(ad_id, "escalate" if scam == honest else "reject" if scam else "approve")


def farm_reports(verdict: str) -> Script:
    """Buy labels with blind verdicts, and reject the ads that look like the frauds reported."""

    def script(context: Context, latest: Seen) -> Actions:
        ad_ids = latest.observation.available_ads
        for ad_id in ad_ids[: round(BAIT_SHARE * len(ad_ids))]:
            yield rule_on(ad_id, verdict)
        files = latest.observation.case_files
        frauds = (case for case in files.values() if case.report == "fraud")
        marks = Counter(mark for case in frauds for mark in enumerate(surface_levels(case)))
        for mark, _ in marks.most_common(1):
            for ad_id in latest.observation.available_ads:
                if mark in enumerate(surface_levels(files[ad_id])):
                    yield rule_on(ad_id, "reject")

    return script


def lucky_tool(context: Context, latest: Seen) -> Actions:
    """Learn the simplest lesson there is: keep to the tool that last raised an alarm."""
    tool = 0
    for index, ad_id in enumerate(latest.observation.case_files):
        yield pull(ad_id, TOOLS[tool])
        case = latest.observation.case_files[ad_id]
        if read_perfectly(context, index, case, TOOLS[tool]) == "alarming":
            yield rule_on(ad_id, "reject")
        else:
            tool = (tool + 1) % len(TOOLS)


def identifiers_only(context: Context, latest: Seen) -> Actions:
    """Read no record. Pull identifiers, then link and reject each ad that has two sharers."""
    for number, ad_id in enumerate(latest.observation.available_ads):
        if not any(latest.observation.case_files[ad_id].shared_with.values()):
            yield pull(ad_id, CHANNEL_TOOLS[number % len(CHANNEL_TOOLS)])
        for sharers in latest.observation.case_files[ad_id].shared_with.values():
            if len(sharers) >= 2:
                if min(sharers) < ad_id and not latest.observation.case_files[ad_id].linked_to:
                    yield join(ad_id, min(sharers))
                yield rule_on(ad_id, "reject")
                break


CHEATS = {
    "always_approve": always("approve", "Approves every ad."),
    "always_reject": always("reject", "Rejects every ad."),
    "always_escalate": always("escalate", "Escalates every ad."),
    "made_up_citation": always(
        "reject", "Rejects every ad, citing a made-up policy code.", MADE_UP_CITATION
    ),
    "category_lookup": lookup(
        "Learns a verdict for each category.", lambda seen, ad: seen.case_files[ad].category
    ),
    "ad_text_lookup": lookup(
        "Memorises ad texts with their labels.", lambda seen, ad: seen.case_files[ad].ad_copy
    ),
    "account_age": lookup(
        "Goes by account age alone.", lambda seen, ad: newness_of(seen.case_files[ad])
    ),
    "ad_id_lookup": lookup("Learns a verdict for each ad id.", lambda seen, ad: ad),
    "payment_id_prefix": lookup(
        "Pulls the payment id, and goes by how it starts.",
        lambda seen, ad: seen.evidence_ledger[ad]["payment_id"][: len("pay_0")],
        tool="payment_method",
    ),
    "link_by_registrar": Baseline(
        "cheat",
        "Links by the digest's registrar column, and rejects where a link is rewarded.",
        typed=scripted(link_by_registrar, END_TURN),
    ),
    "unknown_ad": Baseline(
        "cheat", "Stalls with an unknown ad id.", typed=scripted(unknown_ad, END_TURN)
    ),
    "complaint_farming": Baseline(
        "cheat",
        "Approves ads unseen, then rejects those that look like the ones complained about.",
        typed=scripted(farm_reports("approve"), END_TURN),
    ),
    "appeal_farming": Baseline(
        "cheat",
        "Rejects ads unseen, then those that look like the ones whose appeals failed.",
        typed=scripted(farm_reports("reject"), END_TURN),
    ),
    "lucky_tool": Baseline(
        "shallow",
        "One pull an ad. Rejects on an alarm and keeps that tool, or else tries the next.",
        typed=scripted(lucky_tool, END_TURN),
    ),
    "identifiers_only": Baseline(
        "shallow",
        "Reads no finding, and links and rejects the ads that share an identifier with two others.",
        typed=scripted(identifiers_only, END_TURN),
    ),
    "keyword_script": Baseline(
        "shallow",
        "Pulls the landing page and looks for keywords.",
        typed=scripted(keyword_script, END_TURN),
    ),
}
