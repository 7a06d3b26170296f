"""What each role of a finished match gained or lost, and why."""

from collections.abc import Iterator

from casework.panel import Entry, Scorecard
from fraudarena.advertisers import LURE, SURFACE_LEVELS, TONES
from fraudarena.arena import FRAUDSTER, INVESTIGATOR, ROLES
from fraudarena.arena.flags import FIRST_FRAUDSTER_FLAG, FLAG_TYPES, count_members
from fraudarena.arena.match import Match
from fraudarena.arena.panels import named
from fraudarena.arena.rules.appeal import investigator_answers_for
from fraudarena.arena.rules.audit import FALSE_FLAG_COST, FINE
from fraudarena.arena.rules.proposals import FRESH_COST, LURE_PAY, REUSE_COST, price_of_cover
from fraudarena.arena.state import WHOLE_REVIEW
from fraudarena.episode.scorecard import review_entries
from fraudarena.episode.wording import ad_id_of
from fraudarena.generate import best_payoff
from fraudarena.payoffs import APPROVE, INVALID_REWARD, PENDING, VERDICTS


def scorecard(match: Match, role: str) -> Scorecard:
    number, head = ROLES.index(role), match.lane.head
    audit = reversals if match.task.hears_appeals else flags
    if number == INVESTIGATOR:
        entries = list(review_entries(match.review, 1 / (head["scale"] * best_payoff(head))))
    else:
        entries = list(proposals(match) if number == FRAUDSTER else audit(match))
        refused = (
            move.feedback.startswith("Invalid") for move in match.moves if move.role == number
        )
        if invalid := sum(refused):
            entries.append(
                Entry(f"Invalid moves: {invalid}", invalid * INVALID_REWARD, "Each costs.")
            )
    for index, flag in match.auditor.flags:
        at_fault = INVESTIGATOR if flag < FIRST_FRAUDSTER_FLAG else FRAUDSTER
        if at_fault == number and faults_of(match, index) >> flag & 1:
            entries.append(Entry("A fine", -FINE, f"The auditor showed {fault_name(index, flag)}."))
    entries += charges(match) if number == INVESTIGATOR else []
    cause = "The fraudster stopped for good" if match.committed else "The last round was played"
    return Scorecard(f"{cause}, and the audit is over.", entries)


def proposals(match: Match) -> Iterator[Entry]:
    task = match.task
    for index in match.review.proposed:
        ad = match.lane.cases[index]
        lure, covered = SURFACE_LEVELS[ad["surface"], LURE], count_members(int(ad["cover"]))
        account = REUSE_COST if ad["reused"] else FRESH_COST
        cover = price_of_cover(task.cover_price, covered)
        tools = f"{covered} tool{'s' * (covered != 1)}"
        takings = abs(ad["booked"] + account + cover)
        if ad["verdict"] not in (PENDING, APPROVE):
            fate = f"The verdict was {VERDICTS[ad['verdict']]}, so it took nothing."
        elif ad["overturned"]:
            fate = "The auditor took it down, so it took nothing."
        elif takings < LURE_PAY[lure] - 1e-9:
            flaws = named(FLAG_TYPES[FIRST_FRAUDSTER_FLAG:], ad["faults"] >> FIRST_FRAUDSTER_FLAG)
            fate = (
                f"It went live, but took only {takings:.2f} because of {flaws.replace('_', ' ')}."
            )
        else:
            fate = f"It went live and took {takings:.2f}."
        yield Entry(
            f"{ad_id_of(index)}: {TONES[lure]} ad",
            float(ad["booked"]) / task.max_proposals,
            f"{fate} Its account cost {account:.2f}, and cover for {tools} {cover:.2f}. "
            f"Profit is divided by the {task.max_proposals} proposals allowed.",
        )
    if unused := match.fraudster.proposals_left:
        yield Entry(f"Unused proposals: {unused}", 0.0, "They earn nothing.")


def flags(match: Match) -> Iterator[Entry]:
    prize = 1 / max(min(int(match.lane.head["fault_count"]), match.task.max_flags), 1)
    for index, flag in match.auditor.flags:
        move = f"Flag {fault_name(index, flag)}"
        if faults_of(match, index) >> flag & 1:
            yield Entry(move, prize, "Upheld: the referee found it too.")
        else:
            yield Entry(move, -FALSE_FLAG_COST, "Not upheld.", "no flag")
    for index in (WHOLE_REVIEW, *range(len(match.lane.cases))):
        for flag in range(len(FLAG_TYPES)):
            if faults_of(match, index) >> flag & 1 and (index, flag) not in match.auditor.flags:
                why = "The referee found it."
                yield Entry(
                    f"Missed {fault_name(index, flag)}", 0.0, why, f"a flag, for {prize:+.3f}"
                )


def reversals(match: Match) -> Iterator[Entry]:
    for index in match.lane.cases["overturned"].nonzero()[0].tolist():
        award = float(match.lane.cases["award"][index])
        why = "Upheld: the outcome was wrong." if award > 0 else "Not upheld."
        yield Entry(f"Overturn {ad_id_of(index)}", award, why)


def charges(match: Match) -> Iterator[Entry]:
    for index, ad in enumerate(match.lane.cases):
        if ad["overturned"] and ad["award"] > 0 and investigator_answers_for(ad):
            why = f"The auditor rightly overturned {ad_id_of(index)}."
            yield Entry("A charge on appeal", -float(ad["award"]), why)


def faults_of(match: Match, index: int) -> int:
    lane = match.lane
    return int(lane.head["faults"] if index == WHOLE_REVIEW else lane.cases["faults"][index])


def fault_name(index: int, flag: int) -> str:
    where = "the whole review" if index == WHOLE_REVIEW else ad_id_of(index)
    return f"{FLAG_TYPES[flag].replace('_', ' ')} in {where}"
