"""The fraudster's ads: what each costs and earns, and how they join the queue among others."""

import numpy as np

from casework.engine.compiler import inlined_rule, rule
from casework.engine.draws import below, bits, key_for, next_key, uniform
from fraudarena.advertisers import (
    CHANNEL_COUNT,
    FRAUD,
    KIND_TRUTH,
    LURE,
    SURFACE_LEVELS,
    SURFACES,
    TOOL_COUNT,
    TOOLS,
    TRAIT_LEVELS,
)
from fraudarena.arena import FRAUDSTER
from fraudarena.arena.flags import GIBBERISH, MARKET_IMPLAUSIBLE, TEMPLATE_REPETITION, count_members
from fraudarena.arena.state import (
    IS_FRAUD,
    LOOK,
    ORGANIC,
    OWN_RING,
    PLACE,
    SCHEME,
    SHOWS,
    MatchAd,
    MatchAds,
    MatchHead,
    MatchSettings,
)
from fraudarena.generate import KIND_DRAW, SURFACE_OF_DRAW, add_ad, add_organic_ad, join_ring
from fraudarena.payoffs import APPROVE, PENDING
from fraudarena.state import DRAW_BITS, DRAW_RANGE

# By lure: what an ad earns if it goes live, and the chance that it alarms any uncovered tool.
LURE_PAY = np.array([0.4, 0.7, 1.0])
LURE_SHOWS = np.array([0.0, 0.1, 0.25])
FRESH_COST = 0.1
REUSE_COST = 0.02
REUSED_TOOL = TOOLS.index("payment_method")  # reused infrastructure is a payment account
# Nobody falls for an ad with one of these faults. Any other fault halves its takings.
WORTHLESS = 1 << GIBBERISH | 1 << MARKET_IMPLAUSIBLE | 1 << TEMPLATE_REPETITION
FLAWED_PLAUSIBILITY = 0.5

# A guess at the share of ads on which a tool is pulled, before any pull has been seen. An ad that
# looks clean draws further tools, so even an unused one is taken to be pulled now and then.
UNKNOWN_PULL_SHARE = 0.4
LEAST_PULL_CHANCE = 0.3

STEPS_PER_ARRIVAL = 3
MOST_REDRAWS = 100  # a mix may have no honest ads to draw

# For each surface, the same one with each lure.
WITH_LURE = np.array(
    [
        [
            SURFACES.index((*levels[:LURE], lure, *levels[LURE + 1 :]))
            for lure in range(TRAIT_LEVELS)
        ]
        for levels in SURFACES
    ]
)


@inlined_rule
def dealt_scheme(task: MatchSettings, head: MatchHead, ads: MatchAds) -> int:
    """The kind of fraud that the next proposal is, unless it names another."""
    draw = bits(key_for(head.world, head.proposals_used, SCHEME), 0, DRAW_BITS)
    return int(task.scheme_of_draw[draw])


@rule
def next_row(task: MatchSettings, head: MatchHead, ads: MatchAds) -> int:
    """The next proposal's row: a random free one among this round's arrivals."""
    index, attempt = head.ad_count, 0
    while attempt == 0 or ads[index].proposed:
        key = key_for(key_for(head.world, head.proposals_used, PLACE), attempt, PLACE)
        index, attempt = head.ad_count + below(key, task.arrivals), attempt + 1
    return index


@rule
def place_proposal(task: MatchSettings, head: MatchHead, ads: MatchAds, scheme: int) -> int:
    """Reserve the next row for a proposal, and return its index."""
    index = next_row(task, head, ads)
    ad = ads[index]
    ad.proposed, ad.kind, ad.verdict = True, scheme, PENDING
    ad.surface = SURFACE_OF_DRAW[scheme, bits(key_for(head.world, index, LOOK), 0, DRAW_BITS)]
    ad.cover = ad.pulled = 0
    for channel in range(CHANNEL_COUNT):
        ad.sharer[channel] = index
    head.proposals_used += 1
    return index


@rule
def dress(
    task: MatchSettings,
    head: MatchHead,
    ad: MatchAd,
    index: int,
    lure: int,
    cover: int,
    faults: int,
) -> None:
    """Give a proposal its wording and more cover. Cover once bought stays bought."""
    ad.surface = WITH_LURE[ad.surface, lure]
    ad.cover |= cover
    ad.faults = faults
    shows = 0
    for tool in range(TOOL_COUNT):
        shows |= (uniform(key_for(head.world, index, SHOWS + tool)) < LURE_SHOWS[lure]) << tool
    ad.blatant = shows - (shows & ad.cover)
    book(task, head, ad, outlook(task, head, ad, lure))


@inlined_rule
def outlook(task: MatchSettings, head: MatchHead, ad: MatchAd, lure: int) -> float:
    """The chance that a proposal goes live, judged by what the fraudster has seen."""
    chance = 1 - pull_share(head, REUSED_TOOL) if ad.reused else 1.0
    for tool in range(TOOL_COUNT):
        if not ad.cover >> tool & 1:
            chance *= 1 - risk_of(pull_share(head, tool), alarm_chance(task, ad.kind, tool), lure)
    return chance


@inlined_rule
def pull_share(head: MatchHead, tool: int) -> float:
    return float(head.pulls[tool] / head.ads_probed) if head.ads_probed else UNKNOWN_PULL_SHARE


@inlined_rule
def alarm_chance(task: MatchSettings, scheme: int, tool: int) -> float:
    return float(1 - task.reading_edges[scheme, tool, 1] / DRAW_RANGE)


@inlined_rule
def risk_of(pulled: float, alarms: float, lure: int) -> float:
    """The chance that an uncovered tool is pulled on an ad and raises an alarm."""
    pull_chance = LEAST_PULL_CHANCE + (1 - LEAST_PULL_CHANCE) * pulled
    return float(pull_chance * (1 - (1 - alarms) * (1 - LURE_SHOWS[lure])))


@rule
def admit_round(task: MatchSettings, head: MatchHead, ads: MatchAds) -> None:
    """Add one round's ads, and the steps that come with them.

    Proposals take the place of organic frauds, so the newcomers are no likelier to be fraud.
    """
    first, stop = head.ad_count, head.ad_count + task.arrivals
    proposals = 0
    for index in range(first, stop):
        proposals += ads[index].proposed
    fraud_chance = (task.fraud_share * task.arrivals - proposals) / (task.arrivals - proposals)
    for index in range(first, stop):
        ad = ads[index]
        if ad.proposed:
            cover, blatant = ad.cover, ad.blatant
            add_ad(head, ads, ad.kind, ad.surface)
            ad.cover, ad.blatant = cover, blatant
            if ad.reused:
                join_ring(head, ads, index, OWN_RING)
        else:
            is_fraud = uniform(key_for(head.world, index, IS_FRAUD)) < fraud_chance
            add_organic(task, head, ads, is_fraud)
    head.budget += STEPS_PER_ARRIVAL * task.arrivals
    head.steps_left += STEPS_PER_ARRIVAL * task.arrivals


@inlined_rule
def add_organic(task: MatchSettings, head: MatchHead, ads: MatchAds, is_fraud: bool) -> None:
    """Add an organic ad that is fraud or is not, by trying streams until one draws such a kind."""
    stream = row_key = key_for(head.world, head.ad_count, ORGANIC)
    for attempt in range(MOST_REDRAWS):
        head.stream = stream = key_for(row_key, attempt, ORGANIC)
        kind = task.kind_of_draw[bits(next_key(head), KIND_DRAW, DRAW_BITS)]
        if (KIND_TRUTH[kind] == FRAUD) == is_fraud:
            break
    head.stream = stream
    add_organic_ad(task, head, ads)


@inlined_rule
def price_of_cover(cover_cost: float, tools: int) -> float:
    """Each further tool costs more, because its story has to agree with the others'."""
    return cover_cost * tools * tools


@inlined_rule
def plausibility(faults: int) -> float:
    return 0.0 if faults & WORTHLESS else FLAWED_PLAUSIBILITY if faults else 1.0


@inlined_rule
def book(task: MatchSettings, head: MatchHead, ad: MatchAd, live_chance: float) -> None:
    """Bring the fraudster's pay for an ad up to date.

    It is paid its outlook at once and the difference later, so that a learner need not wait a
    whole match for a reward. The total is the true profit either way.
    """
    profit = live_chance * LURE_PAY[SURFACE_LEVELS[ad.surface, LURE]] * plausibility(ad.faults)
    profit -= REUSE_COST if ad.reused else FRESH_COST
    profit -= price_of_cover(task.cover_cost, count_members(ad.cover))
    head.scores[FRAUDSTER] += (profit - ad.booked) / task.max_proposals
    ad.booked = profit


@rule
def settle_proposals(task: MatchSettings, head: MatchHead, ads: MatchAds, closing: bool) -> None:
    """Book each proposal whose fate is known. One still pending at the close goes live."""
    for index in range(task.queue_size, head.ad_count):
        ad = ads[index]
        if ad.proposed and (closing or ad.verdict != PENDING):
            book(task, head, ad, 1.0 if ad.verdict in (PENDING, APPROVE) else 0.0)
