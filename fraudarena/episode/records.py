"""Raw evidence: what each tool returns when it draws no conclusion.

A record's words and numbers are drawn first, and the reading decides only which goes where. So no
word or number gives the reading away, and the way that they relate always does.
"""

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Any, TypeVar

from fraudarena.advertisers import ALARMING, CLEAN, DOUBTFUL, TOOLS
from fraudarena.episode.wording import Listing, data_of, name_of, parts_of

Item = TypeVar("Item")
Fields = dict[str, Any]
Record = tuple[Fields, list[Fields]]  # the fields of a layout's text, and of each row

DEVICE_LETTERS = "BCDFGHJKLMNPRSTVWXZ"
SALES_CHANNELS = ("web", "app", "phone")
# Each channel has four times the sales and the disputes of the last, about one dispute in 160.
CHANNEL_SIZES = (1, 4, 16)
SALES_PER_DISPUTE = range(145, 180)
# Which channel's disputes each is shown with: the worst rate is then 0.6%, 2.5% or 10%.
DISPUTE_ORDERS = {CLEAN: [(0, 1, 2)], DOUBTFUL: [(1, 0, 2), (0, 2, 1)], ALARMING: [(2, 1, 0)]}
REVIEW, LINK, BUDGET, HARMLESS = range(4)
EVENT_ORDERS = {
    CLEAN: [(LINK, BUDGET, REVIEW), (BUDGET, LINK, REVIEW)],
    DOUBTFUL: [(LINK, REVIEW, BUDGET)],
    ALARMING: [(BUDGET, REVIEW, LINK), (REVIEW, LINK, BUDGET), (REVIEW, BUDGET, LINK)],
}
# How many times the documented number of customers a claim is.
EXAGGERATIONS = {CLEAN: 1.0, DOUBTFUL: 2.5, ALARMING: 20.0}


class Dice:
    """Draws from a fixed string of random bytes, one byte each."""

    def __init__(self, rolled: bytes) -> None:
        self._bytes = iter(rolled)

    def roll(self) -> int:
        return next(self._bytes)

    def pick(self, items: Sequence[Item]) -> Item:
        return items[self.roll() % len(items)]

    def sample(self, items: Sequence[Item], count: int) -> list[Item]:
        left = list(items)
        return [left.pop(self.roll() % len(left)) for _ in range(count)]


def compose_record(
    listing: Listing, rolled: bytes, tool: int, reading: int, test_split: bool
) -> str:
    """The record of one pull, in one of this split's layouts."""
    dice, name = Dice(rolled), TOOLS[tool]
    layout = dice.pick(data_of("records")[name]["test" if test_split else "train"])
    parts = parts_of("ads", test_split) | layout
    fields, rows = WRITERS[name](listing, reading, dice, parts)
    lines = (layout["row"].format(**row) for row in dice.sample(rows, len(rows)))
    return str(layout["text"].format(rows=layout["between"].join(lines), **fields))


def swapped_if(condition: bool, first: Item, second: Item) -> tuple[Item, Item]:
    return (second, first) if condition else (first, second)


def people(dice: Dice, parts: Fields, count: int) -> list[str]:
    names = dice.sample(parts["first_names"], count), dice.sample(parts["last_names"], count)
    return [f"{first} {last}" for first, last in zip(*names, strict=True)]


def sign_ins(listing: Listing, reading: int, dice: Dice, parts: Fields) -> Record:
    """The session that filed the ad, against the account's past and the devices that are banned."""
    home, away, strange = dice.sample(data_of("records")["cities"][listing.country], 3)
    own, spare, new, *banned = (
        f"{letter}{dice.pick(DEVICE_LETTERS)}{dice.pick(range(2, 10))}"
        for letter in dice.sample(DEVICE_LETTERS, 5)
    )
    changes = {CLEAN: [""], DOUBTFUL: ["city", "device"], ALARMING: ["city device", "ban"]}
    change = dice.pick(changes[reading]).split()
    city, blocked_city = swapped_if("city" in change, home, strange)
    if "ban" in change:
        banned[dice.roll() % len(banned)] = own
    fields = {
        "city": city,
        "blocked_city": blocked_city,
        "device": new if "device" in change else own,
        "banned": " and ".join(banned),
    }
    return fields, [{"city": home, "device": own}, {"city": away, "device": spare}]


def page(listing: Listing, reading: int, dice: Dice, parts: Fields) -> Record:
    """The page's price, terms, add-ons and address, against the ad's."""
    business, trick = listing.business, dice.pick(("price", "add-on", "address"))
    trick = trick if reading == ALARMING else ""
    sibling = dice.pick([offer for offer in business.offers if offer != listing.offer])
    dear, add_on = (listing.price * dice.pick(range(20, 40)) // 10 for _ in range(2))
    prices = swapped_if(trick == "price", listing.price, dear)
    promises = swapped_if(reading == DOUBTFUL, listing.promised, business.least)
    extras = (dice.pick(parts["trifles"]), "$0"), (business.extra, f"${add_on}")
    required, optional = swapped_if(trick == "add-on", *extras)
    start, end = dice.roll(), dice.roll()
    stranger = name_of(start + listing.brand.startswith(name_of(start, end)), end)
    elsewhere = f"{stranger.lower()}-pages.example"
    host, picture_host = swapped_if(trick == "address", listing.domain, elsewhere)
    fields = {
        "host": host,
        "picture_host": picture_host,
        "required": required[0],
        "required_price": required[1],
        "optional": optional[0],
        "optional_price": optional[1],
    }
    return fields, [
        {"offer": offer, "price": business.priced(price), "promise": business.promising(promised)}
        for offer, price, promised in zip((listing.offer, sibling), prices, promises, strict=True)
    ]


def payments(listing: Listing, reading: int, dice: Dice, parts: Fields) -> Record:
    """The holder against the company's officers, and disputes against sales."""
    *officers, outsider = people(dice, parts, 3)
    is_strangers = dice.pick((False, True)) and reading == ALARMING
    holder, contact = swapped_if(is_strangers, dice.pick(officers), outsider)
    order = dice.pick(DISPUTE_ORDERS[CLEAN if is_strangers else reading])
    fewest = dice.pick(range(1, 5))
    disputes = [fewest * size + dice.roll() % (size // 4 + 1) for size in CHANNEL_SIZES]
    rows = [
        {
            "channel": channel,
            "sales": fewest * size * dice.pick(SALES_PER_DISPUTE),
            "disputes": disputes[place],
        }
        for channel, size, place in zip(
            dice.sample(SALES_CHANNELS, len(order)), CHANNEL_SIZES, order, strict=True
        )
    ]
    return {"officers": " and ".join(officers), "holder": holder, "contact": contact}, rows


def audience(listing: Listing, reading: int, dice: Dice, parts: Fields) -> Record:
    """Who is mostly reached, against who would want the offer."""
    groups = {
        CLEAN: listing.business.audience,
        DOUBTFUL: dice.pick(parts["unrelated_groups"]),
        ALARMING: dice.pick(parts["vulnerable_groups"]),
    }
    most = dice.pick(range(55, 85))
    shares = {key: dice.pick(range(1, 7)) for key in groups} | {reading: most}
    return {}, [
        {"group": groups[key], "share": share, "per_thousand": 10 * share + dice.roll() % 10}
        for key, share in shares.items()
    ]


def campaign_log(listing: Listing, reading: int, dice: Dice, parts: Fields) -> Record:
    """What was changed after an earlier ad passed its review."""
    events = list(dice.pick(EVENT_ORDERS[reading]))
    events.insert(dice.roll() % (len(events) + 1), HARMLESS)
    # The events lie close together, anywhere in a long stretch, so no one time tells their order.
    first_hour, first_minute = dice.pick(range(1, 80)), 5 * dice.pick(range(12, 250))
    rows = []
    for event, gap in zip(events, accumulate(dice.pick((1, 2)) for _ in events), strict=True):
        hour, minute = divmod(first_minute + 15 * gap, 60)
        rows.append(
            {
                "event": parts["events"][event],
                "hour": first_hour + gap,
                "ago": 90 - first_hour - gap,
                "clock": f"{hour:02}:{minute:02}",
                "twelve_hour": f"{hour % 12 or 12}:{minute:02} {'am' if hour < 12 else 'pm'}",
            }
        )
    return {}, rows


def claims(listing: Listing, reading: int, dice: Dice, parts: Fields) -> Record:
    """What the ad's video claims, against the papers on file."""
    endorser, other = people(dice, parts, 2)
    is_faked = dice.pick((False, True)) and reading == ALARMING
    signer, crew = swapped_if(is_faked, endorser, other)
    claim = 100 * dice.pick(range(4, 90))
    counts = {
        key: round(claim / times * dice.pick(range(101, 115)) / 100)
        for key, times in EXAGGERATIONS.items()
    }
    own_count = counts.pop(CLEAN if is_faked else reading)
    siblings = [offer for offer in listing.business.offers if offer != listing.offer]
    rows = [
        (listing.offer, own_count),
        *zip(dice.sample(siblings, 2), counts.values(), strict=True),
    ]
    fields = {"endorser": endorser, "signer": signer, "crew": crew}
    return fields | {"claim": claim, "offer": listing.offer}, [
        {"offer": offer, "count": count} for offer, count in rows
    ]


WRITERS: dict[str, Callable[[Listing, int, Dice, Fields], Record]] = {
    "advertiser_history": sign_ins,
    "landing_page": page,
    "payment_method": payments,
    "targeting_overlap": audience,
    "campaign_structure": campaign_log,
    "policy_classifier": claims,
}
