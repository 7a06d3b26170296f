"""The strategy for accounts with teams: weigh each move by what is believed of the team."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from casework.policy import Context
from cloudsense.baselines.beliefs import (
    ALL_HABITS,
    ONLY,
    PRIOR,
    SURPRISE,
    Chances,
    Clues,
    first_clues,
)
from cloudsense.baselines.facts import Facts, Report, TeamFacts
from cloudsense.baselines.strategies import ASK, best_if_all_is_known
from cloudsense.baselines.worth import broken_by, worth
from cloudsense.generate.teams import habits_of
from cloudsense.tasks import AuditTask
from cloudsense.terms import Hours


@dataclass
class Case:
    """What is remembered of one resource."""

    team: int
    clues: Clues
    breaks: Chances | None = None  # by usage trap: whether its decision would cause an incident


class Learner:
    """Plays one episode. It must be shown each observation once, and its choice must be played."""

    def __init__(
        self, task: AuditTask, beliefs: list[Chances], learns: bool, thrift: float
    ) -> None:
        self.task, self.learns = task, learns
        self.thrift = thrift  # a step must gain this share of the cost ahead, per step that is left
        self.beliefs = beliefs  # by team, from every resource but the one in focus
        self.awaiting_report: deque[Case | None] = deque()  # an entry for each recent move
        self.case: Case | None = None

    def choose(self, facts: Facts, more: TeamFacts) -> str:
        if len(self.awaiting_report) > self.task.report_delay:
            self.take_report(self.awaiting_report.popleft(), more.report)
        if self.case is None:
            self.case = Case(more.team, first_clues(self.task, facts))
        case = self.case
        if facts.asked:
            case.clues = case.clues.with_answer(more.found_trap, facts, more.owner_is_contradicted)
        choice = self.best_move(facts, more, case.clues)
        if choice != "next":
            self.awaiting_report.append(None if choice == ASK else case)
        if choice != ASK:
            case.breaks = broken_by(choice, facts, more.found_trap)
            self.learn(case.team, case.clues.likelihood())
            self.case = None
        return choice

    def best_move(self, facts: Facts, more: TeamFacts, clues: Clues) -> str:
        choices = candidates(facts)
        if not choices:
            return "next"
        task, belief = self.task, self.beliefs[more.team]
        steps_left = round(facts.steps_left * task.max_steps)
        cost_ahead = more.cost_ahead * task.resources
        step_price = self.thrift * cost_ahead / max(steps_left, 1)
        usage, commitment = clues.trap_chances(belief)
        # [choice, usage trap, commitment]
        gains = np.array([worth(task, choice, facts, more) for choice in choices]) - step_price
        expected = usage @ gains @ commitment
        if not facts.asked and steps_left > task.question_steps:
            after_asking = usage @ gains.max(axis=0).clip(min=0) @ commitment
            if after_asking - task.question_steps * step_price > max(expected.max(), 0):
                return ASK
        return choices[expected.argmax()] if expected.max() > 0 else "next"

    def take_report(self, case: Case | None, report: Report | None) -> None:
        """A report names the trap. Silence speaks against each trap that would have caused one."""
        if case is None or case.breaks is None:
            return
        news = ONLY[report.trap] + SURPRISE if report else 1 - self.task.report_chance * case.breaks
        before = case.clues.likelihood()
        case.clues = case.clues._replace(usage_news=case.clues.usage_news * news)
        self.learn(case.team, case.clues.likelihood() / before)

    def learn(self, team: int, likelihood: Chances) -> None:
        if self.learns:
            belief = self.beliefs[team] * likelihood
            self.beliefs[team] = belief / belief.sum()


# Each strategy's thrift is the one that did best for it on the train split.
def learning(context: Context) -> Learner:
    return Learner(context.task, [PRIOR] * context.task.teams, learns=True, thrift=0.1)


def forgetful(context: Context) -> Learner:
    return Learner(context.task, [PRIOR] * context.task.teams, learns=False, thrift=0.06)


def informed(context: Context) -> Learner:
    told = [habits_of(context.hidden.head["world"], team) for team in range(context.task.teams)]
    beliefs = [np.array([habits == known for habits in ALL_HABITS], float) for known in told]
    return Learner(context.task, beliefs, learns=False, thrift=0.12)


def candidates(facts: Facts) -> list[str]:
    """The best decision if the facts hold, and the more careful ones in case they do not."""
    needed = facts._replace(needed=Hours.ALWAYS, can_schedule=False)
    cases = [facts, needed, needed._replace(is_standby=True, reads=max(facts.reads, 1.0))]
    cases += [case._replace(retiring=True) for case in cases]
    return [name for name in dict.fromkeys(map(best_if_all_is_known, cases)) if name != "next"]
