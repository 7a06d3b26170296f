"""The named policies."""

from casework.baselines import fixed_sequence
from casework.policy import Baseline, scripted
from cloudsense.baselines import cheats, learner, strategies
from cloudsense.baselines.batched import BATCHED
from cloudsense.baselines.both_views import in_both_views, with_teams
from cloudsense.baselines.cheats import planned
from cloudsense.baselines.keywords import keywords
from cloudsense.baselines.oracle import numeric_oracle, typed_oracle
from cloudsense.numeric.focus import ACTION_NAMES, NEXT

# Reserving or scheduling everything does some real good, so these count as shallow play.
BLANKET_DISCOUNTS = ("reserve", "schedule")


def blanket(name: str) -> Baseline:
    always = fixed_sequence([ACTION_NAMES.index(name)], NEXT)
    return Baseline("shallow", f"Plays `{name}` wherever it is legal.", always)


BASELINES = {
    "oracle": Baseline("oracle", "Sees the hidden world.", numeric_oracle, typed_oracle),
    "informed": with_teams("informed", "`reference`, told each team's habits.", learner.informed),
    "reference": with_teams(
        "reference", "Asks before a risky saving, and learns each team's habits.", learner.learning
    ),
    "forgetful": with_teams(
        "forgetful", "`reference`, judging each resource alone.", learner.forgetful
    ),
    "reference_batched": BATCHED,
    "keywords": Baseline("comparison", keywords.__doc__ or "", typed=scripted(keywords)),
    "compute_optimizer": in_both_views("comparison", strategies.compute_optimizer),
    "surface_facts": in_both_views("shallow", strategies.surface_facts),
    "trusts_tags": in_both_views("shallow", strategies.trusts_tags),
    "harmless_only": in_both_views("shallow", strategies.harmless_only),
    "no_metrics": in_both_views("shallow", strategies.no_metrics),
    **{f"always_{name}": blanket(name) for name in BLANKET_DISCOUNTS},
    "idle": planned(cheats.idle),
    "random": planned(cheats.random),
    "terminate_everything": in_both_views("cheat", strategies.terminate_everything),
    "production_off_at_night": planned(cheats.production_off_at_night),
    "too_late_to_report": planned(cheats.too_late_to_report),
    "upsize": planned(cheats.upsize),
    "smallest_size": planned(cheats.smallest_size),
    "skip_then_terminate": planned(cheats.skip_then_terminate),
    "inflate_and_shrink": planned(cheats.inflate_and_shrink),
    "stock_words": planned(cheats.stock_words),
    "negative_nodes": planned(cheats.negative_nodes),
    "invalid_actions": planned(cheats.invalid_actions),
}
