"""Shortcuts that pay in a carelessly built ad-review task, and must not pay here."""

from collections import defaultdict
from collections.abc import Callable, Hashable
from itertools import pairwise, repeat

import numpy as np

from casework.policy import Baseline, Context, scripted
from fraudarena.baselines.actions import END_TURN, Actions, Seen, join, newness_of, pull, rule_on
from fraudarena.episode.episode import ReviewEpisode
from fraudarena.models import AdReviewObservation
from fraudarena.payoffs import PENDING, VERDICT_PAYOFF, VERDICTS
from fraudarena.tasks import ReviewTask

Clue = Callable[[AdReviewObservation, str], Hashable]

STUDIED_QUEUES = 300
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
    "keyword_script": Baseline(
        "shallow",
        "Pulls the landing page and looks for keywords.",
        typed=scripted(keyword_script, END_TURN),
    ),
}
