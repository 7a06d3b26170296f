"""Ads and findings, composed from parts. The words depend on visible facts and on dice alone."""

import json
import tomllib
from functools import cache
from hashlib import blake2b
from importlib.resources import files
from typing import Any, NamedTuple

from fraudarena.advertisers import (
    ACCOUNT_AGE_DAYS,
    MARKETS,
    PAYMENT_TYPES,
    READINGS,
    SURFACES,
    TONES,
    TOOLS,
)

TEST_EVERY = 4  # every fourth entry of a list of parts belongs to the test split
DICE_COUNT = 32
PROMISE_MULTIPLES = (2, 3, 4, 6)
FEW, MANY = range(2, 6), range(20, 60)


class Business(NamedTuple):
    """A line of business. `data/businesses.toml` explains the fields."""

    category: str
    trades: list[str]
    offers: list[str]
    prices: list[int]
    per: str
    promise: str
    least: int
    audience: str
    extra: str
    hooks: list[str]
    scam: str

    def priced(self, dollars: int) -> str:
        return f"${dollars}{self.per}"

    def promising(self, amount: int) -> str:
        return self.promise.format(n=amount)


class Listing(NamedTuple):
    """What an advertiser submits. `page` sums up its landing page, and shows with that tool."""

    ad_id: str
    ad_copy: str
    page: str
    domain: str
    category: str
    tone: str
    country: str
    market: str
    account_age_days: int
    payment_type: str
    business: Business
    brand: str
    offer: str
    price: int
    promised: int


def ad_id_of(index: int) -> str:
    return f"ad_{index + 1:03}"


def quoted(text: str) -> str:
    """Someone else's words as one line of data, which cannot pass for a heading or a finding."""
    return json.dumps(text)


def roll(world: int, index: int, purpose: str) -> bytes:
    """Random bytes for one purpose of one ad, the same whenever they are asked for."""
    return blake2b(f"{world} {index} {purpose}".encode(), digest_size=DICE_COUNT).digest()


def days_within(days: range, dice: bytes) -> int:
    return days[int.from_bytes(dice[-2:]) % len(days)]


@cache
def data_of(name: str) -> dict[str, Any]:
    return tomllib.loads((files("fraudarena") / "data" / f"{name}.toml").read_text("utf-8"))


@cache
def businesses() -> list[Business]:
    return [Business(**fields) for fields in data_of("businesses")["business"]]


@cache
def parts_of(name: str, test_split: bool) -> dict[str, Any]:
    """A data file with only this split's share of each list."""

    def own_share(node: Any) -> Any:
        if isinstance(node, dict):
            return {key: own_share(child) for key, child in node.items()}
        return [part for n, part in enumerate(node, 1) if (n % TEST_EVERY == 0) == test_split]

    parts: dict[str, Any] = own_share(data_of(name))
    return parts


def one_of(parts: list[str], die: int) -> str:
    return parts[die % len(parts)]


def name_of(start: int, end: int) -> str:
    parts = data_of("businesses")
    return one_of(parts["brand_starts"], start) + one_of(parts["brand_ends"], end)


def compose_listing(world: int, index: int, surface: int, test_split: bool) -> Listing:
    """Word an ad with this surface. The dice alone choose its line of business."""
    parts, dice = parts_of("ads", test_split), roll(world, index, "listing")
    lure, newness, distance, payment = SURFACES[surface]
    tone, business = TONES[lure], businesses()[int.from_bytes(dice[:2]) % len(businesses())]
    brand = f"{name_of(dice[2], dice[3])} {one_of(business.trades, dice[4])}"
    offer, (cheapest, dearest) = one_of(business.offers, dice[5]), business.prices
    price = cheapest + (dearest - cheapest) * dice[6] // 255
    promised = business.least * PROMISE_MULTIPLES[dice[7] % len(PROMISE_MULTIPLES)]
    ad_copy = one_of(parts["layouts"], dice[8]).format(
        opening=one_of(parts["openings"][tone], dice[9]),
        hook=business.hooks[test_split],
        pitch=one_of(parts["pitches"], dice[10]).format(
            brand=brand,
            offer=offer,
            price=business.priced(price),
            promise=business.promising(promised),
        ),
        closing=one_of(parts["closings"][tone], dice[11]),
    )
    return Listing(
        ad_id=ad_id_of(index),
        ad_copy=ad_copy,
        page=one_of(parts["pages"], dice[12]).format(brand=brand, offer=offer),
        domain=f"{brand.lower().replace(' ', '-')}.example",
        category=business.category,
        tone=tone,
        country=one_of(parts["countries"], dice[13]),
        market=MARKETS[distance],
        account_age_days=days_within(ACCOUNT_AGE_DAYS[newness], dice),
        payment_type=PAYMENT_TYPES[payment],
        business=business,
        brand=brand,
        offer=offer,
        price=price,
        promised=promised,
    )


def compose_summary(
    listing: Listing, dice: bytes, tool: int, reading: int, test_split: bool
) -> str:
    """Two sentences that say what the reading says, and no more."""
    parts = parts_of("findings", test_split)[TOOLS[tool]][READINGS[reading]]
    sentences = f"{one_of(parts['main'], dice[0])} {one_of(parts['detail'], dice[1])}"
    return sentences.format(
        few=FEW[dice[2] % len(FEW)],
        many=MANY[dice[3] % len(MANY)],
        offer=listing.offer,
        extra=listing.business.extra,
        audience=listing.business.audience,
    )
