"""Ads and findings, composed from parts. The words depend on visible facts and on dice alone."""

import json
import tomllib
from functools import cache
from hashlib import blake2b
from importlib.resources import files
from typing import Any, NamedTuple

from fraudarena.advertisers import (
    ACCOUNT_AGE_DAYS,
    CATEGORIES,
    MARKETS,
    PAYMENT_TYPES,
    READINGS,
    SURFACES,
    TONES,
    TOOLS,
)

TEST_EVERY = 4  # every fourth entry of a list of parts belongs to the test split
DICE_COUNT = 16
FEW, MANY = range(2, 6), range(20, 60)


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
def parts_of(name: str, test_split: bool) -> dict[str, Any]:
    def own_share(node: Any) -> Any:
        if isinstance(node, dict):
            return {key: own_share(child) for key, child in node.items()}
        return [part for n, part in enumerate(node, 1) if (n % TEST_EVERY == 0) == test_split]

    text = (files("fraudarena") / "data" / f"{name}.toml").read_text(encoding="utf-8")
    parts: dict[str, Any] = own_share(tomllib.loads(text))
    return parts


def one_of(parts: list[str], die: int) -> str:
    return parts[die % len(parts)]


def compose_listing(
    world: int, index: int, surface: int, test_split: bool, category: str | None = None
) -> Listing:
    """Word an ad with this surface. Unless a category is given, the dice choose one."""
    parts, dice = parts_of("ads", test_split), roll(world, index, "listing")
    lure, newness, distance, payment = SURFACES[surface]
    category = category or CATEGORIES[dice[0] % len(CATEGORIES)]
    tone = TONES[lure]
    name = one_of(parts["brand_starts"], dice[1]) + one_of(parts["brand_ends"], dice[2])
    brand = f"{name} {one_of(parts['trades'][category], dice[3])}"
    offer = one_of(parts["offers"][category], dice[4])
    opening = one_of(parts["openings"][tone], dice[5])
    pitch = one_of(parts["pitches"]["any"], dice[6]).format(brand=brand, offer=offer)
    return Listing(
        ad_id=ad_id_of(index),
        ad_copy=f"{opening} {pitch} {one_of(parts['closings'][tone], dice[7])}",
        page=one_of(parts["pages"]["any"], dice[8]).format(brand=brand, offer=offer),
        domain=f"{brand.lower().replace(' ', '-')}.example",
        category=category,
        tone=tone,
        country=one_of(parts["countries"], dice[9]),
        market=MARKETS[distance],
        account_age_days=days_within(ACCOUNT_AGE_DAYS[newness], dice),
        payment_type=PAYMENT_TYPES[payment],
    )


def compose_finding(dice: bytes, tool: int, reading: int, test_split: bool) -> str:
    """Two sentences that say what the reading says, and no more."""
    parts = parts_of("findings", test_split)[TOOLS[tool]][READINGS[reading]]
    sentences = f"{one_of(parts['main'], dice[0])} {one_of(parts['detail'], dice[1])}"
    return sentences.format(few=FEW[dice[2] % len(FEW)], many=MANY[dice[3] % len(MANY)])
