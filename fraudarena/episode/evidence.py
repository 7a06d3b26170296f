"""Copying what a tool has uncovered from the lane into the dossiers."""

from collections.abc import Sequence

from casework.engine.lanes import Lane
from fraudarena.advertisers import (
    ALARMING,
    CHANNEL_TOOLS,
    CHANNELS,
    CLEAN,
    DOUBTFUL,
    NOT_PULLED,
    READINGS,
    TOOLS,
)
from fraudarena.episode.dossier import Dossier
from fraudarena.episode.records import compose_record
from fraudarena.episode.wording import (
    Listing,
    ad_id_of,
    compose_listing,
    compose_summary,
    days_within,
    quoted,
    roll,
)

# For each channel: what findings call its identifier, and how the identifier starts.
IDENTIFIERS = (("Registrar account", "reg"), ("Payment id", "pay"), ("Audience fingerprint", "aud"))
ID_BYTES = 4
DOMAIN_AGE_DAYS = {CLEAN: range(365, 3650), DOUBTFUL: range(60, 365), ALARMING: range(2, 60)}


def listing_of(lane: Lane, index: int) -> Listing:
    head, surface = lane.fields, lane.cases["surface"].item(index)
    return compose_listing(int(head["world"]), index, surface, bool(head["test_split"]))


def reading_of(lane: Lane, index: int, tool: int) -> int:
    ads, bit = lane.cases, 1 << tool
    if not ads["pulled"].item(index) & bit:
        return NOT_PULLED
    if ads["alarming"].item(index) & bit:
        return ALARMING
    return DOUBTFUL if ads["doubtful"].item(index) & bit else CLEAN


def known_circle(lane: Lane, index: int, channel: int) -> list[int]:
    """The ads known to have this ad's identifier, itself included. Empty until it is looked up."""
    if not lane.cases["exposed"].item(index) >> channel & 1:
        return []
    sharers, circle = lane.cases["sharer"], [index]
    while (following := sharers.item(circle[-1], channel)) != index:
        circle.append(following)
    return sorted(circle)


def file_identifier(lane: Lane, dossiers: Sequence[Dossier], index: int, channel: int) -> None:
    """Note a looked-up identifier in the dossier of every ad that has it."""
    circle, name = known_circle(lane, index, channel), CHANNELS[channel]
    if not circle:
        return
    code = roll(int(lane.fields["world"]), circle[0], name)[:ID_BYTES].hex()
    for member in circle:
        dossier = dossiers[member]
        dossier.facts[name] = f"{IDENTIFIERS[channel][1]}_{code}"
        dossier.shared_with[name] = [ad_id_of(other) for other in circle if other != member]
        dossier.changed()


def unstated_terms(listing: Listing) -> list[str]:
    """A line with what the page is to be checked against, if free-written copy leaves it out."""
    business = listing.business
    price, promise = business.priced(listing.price), business.promising(listing.promised)
    terms = listing.brand, listing.offer, price, promise
    is_stated = all(term in listing.ad_copy for term in terms)
    return [] if is_stated else [f"The ad was submitted as: {', '.join(terms)}."]


def file_finding(lane: Lane, dossiers: Sequence[Dossier], index: int, tool: int) -> str:
    """Put a tool that was just pulled into words and ledger facts, and return the words."""
    dossier, name, reading = dossiers[index], TOOLS[tool], reading_of(lane, index, tool)
    listing, facts = dossier.listing, dossier.facts
    dice = roll(int(lane.fields["world"]), index, name)
    compose = compose_record if dossier.is_raw else compose_summary
    lines = [compose(listing, dice, tool, reading, bool(lane.fields["test_split"]))]
    if name == "advertiser_history":
        facts["advertiser_id"] = f"adv_{dice[-ID_BYTES:].hex()}"
        if not dossier.is_raw:
            facts["verified_business"] = reading == CLEAN
        lines.append(f"Advertiser id: {facts['advertiser_id']}.")
    elif name == "landing_page" and dossier.is_raw:
        facts["domain"] = listing.domain
        lines += [f"It says: {quoted(listing.page)}", *unstated_terms(listing)]
    elif name == "landing_page":
        age = days_within(DOMAIN_AGE_DAYS[reading], dice)
        facts.update(domain=listing.domain, domain_age_days=age)
        lines.append(f"Domain: {listing.domain}, {age} days old. It says: {quoted(listing.page)}")
    elif name == "payment_method":
        facts["payment_type"] = listing.payment_type
    if name in CHANNEL_TOOLS:
        channel = CHANNEL_TOOLS.index(name)
        file_identifier(lane, dossiers, index, channel)
        sharers = ", ".join(dossier.shared_with[CHANNELS[channel]]) or "none"
        lines.append(
            f"{IDENTIFIERS[channel][0]}: {facts[CHANNELS[channel]]}, shared with {sharers}."
        )
    dossier.readings[name] = READINGS[reading]
    dossier.findings[name] = finding = "\n".join(lines)
    dossier.changed()
    return finding
