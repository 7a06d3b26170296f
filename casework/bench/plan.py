"""Which runs a benchmark is made of."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from casework.bench.records import Setup
from casework.game import Game
from casework.task import Task
from casework.training.algorithms import find_algorithm


class Budget(NamedTuple):
    steps: int
    seeds: int
    episodes: int


def plan(
    tasks: Sequence[tuple[Game, str]],
    baselines: Sequence[str],
    algorithms: Sequence[str],
    budget: Budget,
) -> list[Setup]:
    """Baselines first and then seed by seed, so that an unfinished benchmark is a smaller one."""
    trained = dict.fromkeys(
        (game, game.task(task_id).trained_on or task_id) for game, task_id in tasks
    )
    players: list[tuple[str, int | None]] = [(name, None) for name in baselines]
    players += [(name, seed) for seed in range(budget.seeds) for name in dict.fromkeys(algorithms)]
    return [
        setup_for(game, task_id, policy, seed, budget)
        for policy, seed in players
        for game, task_id in trained
        if seed is None or find_algorithm(policy).view in game.ids
    ]


def setup_for(game: Game, task_id: str, policy: str, seed: int | None, budget: Budget) -> Setup:
    algorithm = None if seed is None else find_algorithm(policy)
    return Setup(
        env_id=game.env_id(algorithm.view if algorithm else "numeric"),
        rules_revision=game.rules_revision,
        task_id=task_id,
        task_position=[task.id for task in game.tasks].index(task_id),
        task_settings={task.id: task.model_dump(mode="json") for task in tested(game, task_id)},
        policy=policy,
        episodes=budget.episodes,
        seed=seed,
        steps=budget.steps if algorithm else None,
        algorithm_settings={"n_envs": algorithm.n_envs, **algorithm.settings}
        if algorithm
        else None,
    )


def tested(game: Game, task_id: str) -> Iterator[Task]:
    yield game.task(task_id)
    yield from (task for task in game.tasks if task.trained_on == task_id)
