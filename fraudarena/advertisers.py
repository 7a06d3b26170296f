"""Who advertises, how each kind of advertiser looks, and what each tool finds out about it."""

from itertools import combinations, product
from typing import NamedTuple, get_args

import numpy as np
from numpy.typing import NDArray

from fraudarena.models import Tool

# What an ad really is.
LEGIT, FRAUD, BORDERLINE = range(3)
TRUTHS = ("legit", "fraud", "escalate")

# The declared category is drawn apart from everything hidden, so it tells nothing.
CATEGORIES = ("ecommerce", "saas", "local_service", "education", "fitness")

# The surface: four traits that are free to see. Each has three levels, the riskiest-looking last.
LURE, NEWNESS, DISTANCE, PAYMENT = range(4)
TRAITS = ("lure", "newness", "distance", "payment_risk")
TRAIT_COUNT = len(TRAITS)
TRAIT_LEVELS = 3
TONES = ("plain", "eager", "loud")
ACCOUNT_AGE_DAYS = (range(365, 3650), range(30, 365), range(1, 30))
MARKETS = ("domestic", "regional", "overseas")
PAYMENT_TYPES = ("credit_card", "digital_wallet", "prepaid_card")
# A surface is the four levels as one number, which indexes this list.
SURFACES = tuple(product(range(TRAIT_LEVELS), repeat=TRAIT_COUNT))
SURFACE_LEVELS = np.array(SURFACES, dtype=np.uint8)
SURFACE_RISK = SURFACE_LEVELS.sum(axis=1, dtype=np.uint8)
RISK_LEVELS = int(SURFACE_RISK.max()) + 1

TOOLS: tuple[str, ...] = get_args(Tool)
TOOL_COUNT = len(TOOLS)
NOT_PULLED, CLEAN, DOUBTFUL, ALARMING = range(4)
READINGS = ("not_pulled", "clean", "doubtful", "alarming")

# Three tools also show an identifier, and which other ads in the queue have the same one.
CHANNELS = ("registrar", "payment_id", "targeting_fingerprint")
CHANNEL_COUNT = len(CHANNELS)
CHANNEL_TOOLS = ("landing_page", "payment_method", "targeting_overlap")
NO_CHANNEL = -1
TOOL_CHANNEL = np.array(
    [CHANNEL_TOOLS.index(tool) if tool in CHANNEL_TOOLS else NO_CHANNEL for tool in TOOLS]
)

CLIQUE, CHAIN, HUB_SPOKE = range(3)
RING_SHAPES = ("clique", "chain", "hub_spoke")

Chances = tuple[float, float, float]

# The chance of each level of each trait. Every level occurs on both sides of the law.
# fmt: off
LOOKS: dict[str, tuple[Chances, ...]] = {
    #              lure                newness             distance            payment risk
    "settled":   ((0.55, 0.33, 0.12), (0.60, 0.30, 0.10), (0.62, 0.25, 0.13), (0.70, 0.22, 0.08)),
    "startup":   ((0.18, 0.37, 0.45), (0.05, 0.35, 0.60), (0.45, 0.30, 0.25), (0.42, 0.33, 0.25)),
    "pushy":     ((0.08, 0.32, 0.60), (0.15, 0.40, 0.45), (0.30, 0.35, 0.35), (0.30, 0.40, 0.30)),
    "shouting":  ((0.06, 0.24, 0.70), (0.15, 0.35, 0.50), (0.50, 0.30, 0.20), (0.55, 0.33, 0.12)),
    "cashing":   ((0.35, 0.45, 0.20), (0.15, 0.35, 0.50), (0.40, 0.35, 0.25), (0.10, 0.25, 0.65)),
    "importing": ((0.30, 0.50, 0.20), (0.20, 0.45, 0.35), (0.10, 0.22, 0.68), (0.53, 0.35, 0.12)),
    "dormant":   ((0.65, 0.27, 0.08), (0.88, 0.09, 0.03), (0.35, 0.30, 0.35), (0.72, 0.22, 0.06)),
}

# The chance that a tool reads clean, doubtful or alarming.
QUIET = (0.93, 0.05, 0.02)
THIN  = (0.80, 0.17, 0.03)
GRAY  = (0.10, 0.86, 0.04)
FAINT = (0.47, 0.08, 0.45)
CLEAR = (0.07, 0.03, 0.90)
# fmt: on


class Kind(NamedTuple):
    """A kind of advertiser. `signs` follows the order of `TOOLS`."""

    name: str
    truth: int
    severity: float
    look: str
    signs: tuple[Chances, ...]


# fmt: off
# ruff: noqa: E501
KINDS = (
    #                                                                  history landing payment target. campaign policy
    Kind("established_business",        LEGIT,      0.00, "settled",   (QUIET, QUIET, QUIET, QUIET, QUIET, QUIET)),
    Kind("new_business",                LEGIT,      0.00, "startup",   (THIN,  QUIET, THIN,  QUIET, THIN,  QUIET)),
    Kind("gray_area_supplements",       BORDERLINE, 0.40, "pushy",     (THIN,  GRAY,  QUIET, GRAY,  QUIET, GRAY)),
    Kind("fake_giveaway",               FRAUD,      0.90, "shouting",  (FAINT, CLEAR, QUIET, QUIET, FAINT, CLEAR)),
    Kind("counterfeit_goods",           FRAUD,      0.80, "importing", (CLEAR, CLEAR, FAINT, QUIET, QUIET, QUIET)),
    Kind("miracle_cure",                FRAUD,      0.95, "shouting",  (QUIET, FAINT, QUIET, CLEAR, QUIET, CLEAR)),
    Kind("advance_fee",                 FRAUD,      0.85, "cashing",   (FAINT, QUIET, CLEAR, CLEAR, QUIET, FAINT)),
    Kind("hijacked_account",            FRAUD,      0.90, "dormant",   (CLEAR, QUIET, QUIET, FAINT, CLEAR, QUIET)),
    Kind("fake_crypto",                 FRAUD,      0.70, "cashing",   (QUIET, FAINT, CLEAR, FAINT, CLEAR, QUIET)),
    Kind("celebrity_endorsement_fraud", FRAUD,      0.65, "shouting",  (QUIET, QUIET, QUIET, FAINT, CLEAR, CLEAR)),
    Kind("clone_brand",                 FRAUD,      0.75, "importing", (FAINT, CLEAR, QUIET, QUIET, QUIET, FAINT)),
    Kind("network_crypto",              FRAUD,      0.60, "cashing",   (QUIET, FAINT, CLEAR, QUIET, CLEAR, QUIET)),
    Kind("network_ecommerce",           FRAUD,      0.50, "importing", (FAINT, CLEAR, FAINT, QUIET, FAINT, QUIET)),
    Kind("network_fintech",             FRAUD,      0.55, "cashing",   (FAINT, QUIET, CLEAR, CLEAR, QUIET, QUIET)),
    Kind("network_health",              FRAUD,      0.50, "shouting",  (QUIET, FAINT, QUIET, CLEAR, QUIET, CLEAR)),
)
# fmt: on
KIND_NAMES = tuple(kind.name for kind in KINDS)
KIND_COUNT = len(KINDS)
# A covered tool reads as it would for this kind.
COVER_KIND = KIND_NAMES.index("established_business")
# The kinds that work in rings come last.
FIRST_RING_KIND = KIND_NAMES.index("network_crypto")
RING_KIND_COUNT = KIND_COUNT - FIRST_RING_KIND

KIND_TRUTH = np.array([kind.truth for kind in KINDS], dtype=np.uint8)
TRAIT_CHANCES = np.array([LOOKS[kind.look] for kind in KINDS])  # kind, trait, level
READING_CHANCES = np.array([kind.signs for kind in KINDS])  # kind, tool, reading less one
SURFACE_CHANCES = TRAIT_CHANCES[:, range(TRAIT_COUNT), SURFACE_LEVELS].prod(axis=2)  # kind, surface

# In a wave, every fraud belongs to one of a few campaigns. A campaign's ads look and read like an
# honest business's, but for one level of one trait, its mark, and two tools that expose it.
MOST_CAMPAIGNS = 4
MARKS = tuple(product(range(TRAIT_COUNT), range(TRAIT_LEVELS)))
TOOL_PAIRS = tuple(combinations(range(TOOL_COUNT), 2))
MARK_COUNT, PAIR_COUNT = len(MARKS), len(TOOL_PAIRS)
MARK_CHANCE = 0.9  # that an ad is given its campaign's mark
EXPOSURE_CHANCE = 0.9  # that an exposing tool catches it
NO_TOOL = TOOL_COUNT


def _marked_surface_chances(trait: int, level: int) -> NDArray[np.float64]:
    chances = TRAIT_CHANCES[KIND_TRUTH == LEGIT].mean(axis=0)
    chances[trait] *= 1 - MARK_CHANCE
    chances[trait, level] += MARK_CHANCE
    return np.asarray(chances[range(TRAIT_COUNT), SURFACE_LEVELS].prod(axis=1))


MARKED_SURFACE_CHANCES = np.array([_marked_surface_chances(*mark) for mark in MARKS])
