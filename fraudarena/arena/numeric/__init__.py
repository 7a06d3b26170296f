"""The three numeric views as one, padded with zeros and masked actions to the same size."""

from casework.engine.compiler import inlined_rule, rule
from casework.engine.records import Floats, Mask, Records
from casework.engine.rules import Rules
from fraudarena.advertisers import KIND_TRUTH, TRUTHS
from fraudarena.arena import AUDITOR, FRAUDSTER, INVESTIGATOR, ROLE_COUNT, ROLES
from fraudarena.arena.numeric import appeal, auditor, fraudster
from fraudarena.arena.rules.audit import FINE, tying_tools, verdict_faults
from fraudarena.arena.rules.turns import after_review_move, start, waste_action
from fraudarena.arena.state import PHASES, MatchAd, MatchAds, MatchHead, MatchSettings
from fraudarena.numeric import focus as investigator
from fraudarena.numeric.focus import FIRST_RULING, LINK, RULING_CONFIDENCE, RULING_VERDICT

# The investigator's view is the largest, and keeps exactly the slots that it has alone.
OBSERVATION_SIZE = len(investigator.OBSERVATION_NAMES)
ACTION_COUNT = len(investigator.ACTION_NAMES)


def _padded(names: tuple[str, ...], size: int) -> tuple[str, ...]:
    assert len(names) <= size
    return (*names, *(f"unused_{slot}" for slot in range(len(names), size)))


_VIEWS = (fraudster, investigator, appeal)
OBSERVATION_NAMES = tuple(_padded(view.OBSERVATION_NAMES, OBSERVATION_SIZE) for view in _VIEWS)
ACTION_NAMES = tuple(_padded(view.ACTION_NAMES, ACTION_COUNT) for view in _VIEWS)
IDLE_ACTIONS = (fraudster.END_TURN, investigator.END_TURN, auditor.NEXT)
MEASURE_NAMES = tuple(f"{role}_score" for role in ROLES)
STATE_NAMES = (
    *(f"{ROLES[role]}_{name}" for role in range(ROLE_COUNT) for name in OBSERVATION_NAMES[role]),
    *PHASES,
    *(f"focus_is_{truth}" for truth in TRUTHS),
    "focus_is_proposal",
    "fraud_share",
    "fraud_rejected",
)
PHASE_SLOTS, TRUTH_SLOTS, PROPOSAL_SLOT = map(
    STATE_NAMES.index, (PHASES[0], f"focus_is_{TRUTHS[0]}", "focus_is_proposal")
)


@inlined_rule
def legal(task: MatchSettings, head: MatchHead, ads: MatchAds) -> int:
    """The legal actions of whoever moves."""
    if head.phase == INVESTIGATOR:
        return investigator.legal(task, head, ads)
    if head.phase == FRAUDSTER:
        return fraudster.legal(task, head, ads)
    return appeal.legal(task, head, ads) if task.hears_appeals else auditor.legal(task, head, ads)


@rule
def move(task: MatchSettings, head: MatchHead, ads: MatchAds, action: int) -> None:
    """Play a legal action for whoever moves. What it earns anyone goes to `head.scores`."""
    if head.phase == FRAUDSTER:
        fraudster.play(task, head, ads, action)
    elif head.phase == AUDITOR and task.hears_appeals:
        appeal.play(task, head, ads, action)
    elif head.phase == AUDITOR:
        auditor.play(task, head, ads, action)
    else:
        if FIRST_RULING <= action < LINK:
            record_ruling(task, head, ads, action - FIRST_RULING)
        steps_before = head.steps_left
        reward = investigator.play(task, head, ads, action)
        after_review_move(task, head, ads, reward, steps_before - head.steps_left)


@inlined_rule
def record_ruling(task: MatchSettings, head: MatchHead, ads: MatchAds, ruling: int) -> None:
    """A numeric verdict cites all its evidence. If that is at fault, the fine is held as a deposit.

    The audit comes too late for a learner to tell which verdict it was fined for.
    """
    ad, tying = ads[head.focus], tying_tools(ads, head.focus)
    ad.confidence, ad.cited = RULING_CONFIDENCE[ruling], ad.pulled | tying
    if task.hears_appeals:  # an appeal has no fines
        return
    if verdict_faults(RULING_VERDICT[ruling], ad.cited, ad.doubtful, ad.alarming, tying):
        head.scores[INVESTIGATOR] -= FINE
        head.deposits += 1


@rule
def stumble(task: MatchSettings, head: MatchHead, ads: MatchAds) -> None:
    """A masked action. The auditor also loses the case in focus, so that its walk always ends."""
    was_auditor = head.phase == AUDITOR
    waste_action(task, head, ads)
    if was_auditor and not head.done:
        move(task, head, ads, auditor.NEXT)


@rule
def observe(task: MatchSettings, head: MatchHead, ads: MatchAds, role: int, out: Floats) -> None:
    for slot in range(OBSERVATION_SIZE):
        out[slot] = 0.0
    if role == INVESTIGATOR:
        investigator.observe(task, head, ads, out)
    elif role == FRAUDSTER:
        fraudster.observe(task, head, ads, out)
    elif task.hears_appeals:
        appeal.observe(task, head, ads, out)
    else:
        auditor.observe(task, head, ads, out)


@rule
def observe_all(task: MatchSettings, head: MatchHead, ads: MatchAds, out: Floats) -> None:
    """Fill a zeroed state."""
    for role in range(ROLE_COUNT):
        observe(task, head, ads, role, out[role * OBSERVATION_SIZE :])
    out[PHASE_SLOTS + head.phase] = 1.0
    out[TRUTH_SLOTS + KIND_TRUTH[ads[head.focus].kind]] = 1.0
    out[PROPOSAL_SLOT] = ads[head.focus].proposed
    out[PROPOSAL_SLOT + 1] = head.fraud_count / head.ad_count
    out[PROPOSAL_SLOT + 2] = head.frauds_rejected / head.fraud_count


@inlined_rule
def show(
    task: MatchSettings, head: MatchHead, ads: MatchAds, role: int, observation: Floats, mask: Mask
) -> None:
    """Out of turn, a role's mask holds only the action that does nothing."""
    observe(task, head, ads, role, observation)
    actions = legal(task, head, ads) if role == head.phase else 1 << IDLE_ACTIONS[role]
    for action in range(ACTION_COUNT):
        mask[action] = actions >> action & 1


@inlined_rule
def step(
    task: MatchSettings,
    head: MatchHead,
    ads: MatchAds,
    action: int,
    observation: Floats,
    mask: Mask,
) -> tuple[int, bool, tuple[float, ...]]:
    """Play any action and show the next mover. Gives the phase, `invalid` and the three scores."""
    invalid = legal(task, head, ads) >> action & 1 == 0
    if invalid:
        stumble(task, head, ads)
    else:
        move(task, head, ads, action)
    show(task, head, ads, min(head.phase, AUDITOR), observation, mask)
    scores = head.scores
    return head.phase, invalid, (scores[FRAUDSTER], scores[INVESTIGATOR], scores[AUDITOR])


@inlined_rule
def measure(task: MatchSettings, head: MatchHead, ads: MatchAds, out: Records) -> None:
    for role in range(ROLE_COUNT):
        out[role] = head.scores[role]


@inlined_rule
def observe_mover(task: MatchSettings, head: MatchHead, ads: MatchAds, out: Floats) -> None:
    observe(task, head, ads, min(head.phase, AUDITOR), out)


@inlined_rule
def act(task: MatchSettings, head: MatchHead, ads: MatchAds, action: int) -> float:
    role = head.phase
    before = head.scores[role]
    move(task, head, ads, action)
    return float(head.scores[role] - before)


@inlined_rule
def refuse(task: MatchSettings, head: MatchHead, ads: MatchAds) -> float:
    role = head.phase
    before = head.scores[role]
    stumble(task, head, ads)
    return float(head.scores[role] - before)


# A lane in which every role is played from outside.
RULES = Rules(
    MatchHead,
    MatchAd,
    start,
    legal,
    act,
    refuse,
    observe_mover,
    measure,
    OBSERVATION_NAMES[INVESTIGATOR],
    ACTION_NAMES[INVESTIGATOR],
    MEASURE_NAMES,
    observation_range=(0.0, 1.0),
)
