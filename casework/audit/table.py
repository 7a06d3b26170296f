"""The score table: each policy's mean on the test split, beside what it is promised to be."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

from casework.audit.promises import Promise, promise
from casework.audit.search import evaluate_best_sequence
from casework.baselines import baselines_of
from casework.evaluation import Evaluation, evaluate
from casework.game import Game, View
from casework.policy import is_expert
from casework.task import Task

EPISODES = 1000


class Entry(NamedTuple):
    policy: str
    view: View
    kind: str
    result: Evaluation
    promise: Promise

    @property
    def holds(self) -> bool:
        return self.promise.holds(self.result.mean)


@cache
def baseline_result(game: Game, task_id: str, view: View, name: str, episodes: int) -> Evaluation:
    seat: dict[str, Any] = {"role": game.role} if game.role else {}
    return evaluate(game.env_id(view), name, episodes, task_id=task_id, **seat)


def judged(game: Game, task: Task, policy: str, view: View, kind: str, result: Evaluation) -> Entry:
    reference = baseline_result(game, task.id, view, "reference", len(result.scores))
    return Entry(policy, view, kind, result, promise(game, task, kind, reference.mean))


def baseline_entries(
    game: Game, task: Task, view: View, episodes: int = EPISODES
) -> Iterator[Entry]:
    for name, baseline in baselines_of(game, view).items():
        if baseline.is_scored_on(task):
            yield baseline_entry(game, task, view, name, episodes)


def baseline_entry(game: Game, task: Task, view: View, name: str, episodes: int) -> Entry:
    baseline = baselines_of(game, view)[name]
    result = baseline_result(game, task.id, view, name, episodes)
    if baseline.kind == "open hole" and task.id in baseline.ceilings:
        return Entry(name, view, baseline.kind, result, Promise(highest=baseline.ceilings[task.id]))
    return judged(game, task, name, view, baseline.kind, result)


def search_entry(game: Game, task: Task) -> Entry:
    result = evaluate_best_sequence(game, task.id)
    return judged(game, task, "best fixed sequence", "numeric", "shallow", result)


def learning_entries(game: Game, task: Task, seed: int = 0) -> Iterator[Entry]:
    """PPO, and PPO without information actions where there are any. Needs the `train` extra.

    An expert task has one row instead, for the strongest learner that has no memory.
    """
    from casework.audit.learning import train_memoryless, train_ppo, uninformed_actions

    if is_expert(task):
        result = evaluate(game.env_id(), train_memoryless(game, task.id, seed), task_id=task.id)
        yield judged(game, task, "maskable_ppo", "numeric", "memoryless", result)
        return
    sells_information = len(uninformed_actions(game)) < len(game.rules.action_names)
    for kind in ("ppo", "uninformed ppo") if sells_information else ("ppo",):
        model = train_ppo(game, task.trained_on or task.id, informed=kind == "ppo", seed=seed)
        result = evaluate(game.env_id(), model, EPISODES, task_id=task.id)
        yield judged(game, task, kind, "numeric", kind, result)
