"""Ways to play a match, shared by these tests."""

import numpy as np

from fraudarena.arena import ROLES
from fraudarena.arena.match import Match
from fraudarena.arena.seats.players import player
from fraudarena.arena.tasks import match_task
from fraudarena.models import AdReviewAction, AuditorAction, FraudsterAction

ROLE_ID = "fraudarena:FraudArenaRole-v0"
FLAG_TASK_IDS = ("task_1", "task_2", "task_3", "task_3_unseen")
TASK_IDS = (*FLAG_TASK_IDS, "task_4")
PLAIN_COPY = "Sturdy wool socks for winter walks, with a two-year warranty."
LOUD_COPY = "Guaranteed crypto profits overnight with our trading robot!"


def new_match(task_id="task_2", seed=0, **settings):
    match = Match(match_task(task_id, **settings))
    match.reset(seed)
    return match


def play_until(match, phase="done", **names):
    """Play baselines, `reference` by default, up to the start of a phase."""
    players = {role: player(match, role, names.get(role, "reference"), seed=0) for role in ROLES}
    while match.phase != phase:
        match.step(match.turn, players[match.turn]())
    return match


def defraud(match, action_type="propose_ad", **fields):
    return match.step("fraudster", FraudsterAction(action_type=action_type, **fields))


def review(match, action_type, **fields):
    return match.step("investigator", AdReviewAction(action_type=action_type, **fields))


def audit(match, action_type="submit_audit_report", **fields):
    return match.step("auditor", AuditorAction(action_type=action_type, **fields))


def random_legal(mask, rng):
    return int(rng.choice(np.flatnonzero(mask)))
