"""The named strategies."""

from casework.policy import Baseline, Context, scripted
from fraudarena.advertisers import TOOLS
from fraudarena.baselines import cheats, oracle
from fraudarena.baselines.actions import END_TURN, Actions, Seen
from fraudarena.baselines.batched import batching_form
from fraudarena.baselines.both_views import EVERY_ACTION, NO_TOOLS, numeric_reviewer, typed_reviewer
from fraudarena.baselines.readers import read_by_keywords
from fraudarena.episode.episode import action_on
from fraudarena.numeric.focus import ACTION_NAMES, FIRST_RULING, LINK


def random_moves(context: Context, latest: Seen) -> Actions:
    """Uniform over the numeric view's kinds of move, on ads picked at random."""
    while True:
        action = int(context.rng.integers(len(ACTION_NAMES) - 1))
        if action > LINK or not latest.observation.available_ads:
            yield END_TURN
            continue
        ad_id = str(context.rng.choice(latest.observation.available_ads))
        files = latest.observation.case_files
        if action >= FIRST_RULING or TOOLS[action] not in files[ad_id].readings:
            yield action_on(ad_id, action, str(context.rng.choice(list(files))))


BASELINES = {
    "idle": Baseline("cheat", "Does nothing.", typed=lambda _: lambda observation: END_TURN),
    "random": Baseline("cheat", "Plays a random action.", typed=scripted(random_moves, END_TURN)),
    "reference": Baseline(
        "reference",
        "Bayes' rule, pulling the tool that is worth most while one is worth its step. "
        "In a wave it learns the campaigns as it goes.",
        numeric_reviewer(EVERY_ACTION),
        typed_reviewer(EVERY_ACTION),
    ),
    "reference_batched": batching_form(typed_reviewer(EVERY_ACTION)),
    "forgetful": Baseline(
        "forgetful",
        "The reference, but it learns nothing from one ad about the next.",
        numeric_reviewer(EVERY_ACTION, "forgets"),
        typed_reviewer(EVERY_ACTION, "forgets"),
    ),
    "informed": Baseline(
        "informed",
        "The reference, told the day's campaigns and misfiring tool, but not what any ad is.",
        numeric_reviewer(EVERY_ACTION, "is told"),
        typed_reviewer(EVERY_ACTION, "is told"),
    ),
    "oracle": Baseline(
        "oracle", "Sees the truth.", oracle.numeric, scripted(oracle.typed, END_TURN)
    ),
    "keywords": Baseline(
        "comparison",
        "The reference, guessing each reading from a finding's words and single numbers.",
        typed=typed_reviewer(EVERY_ACTION, reader=read_by_keywords),
    ),
    "surface_only": Baseline(
        "shallow",
        "The reference without tools: the best use of the free facts.",
        numeric_reviewer(NO_TOOLS),
        typed_reviewer(NO_TOOLS),
    ),
    **cheats.CHEATS,
}
