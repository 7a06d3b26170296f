"""Looking up an environment's named strategies, and the ones that every environment has."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import cycle
from typing import Any

import gymnasium as gym
import numpy as np

from casework.engine.lanes import ONLY_LANE, Lane
from casework.engine.records import Floats
from casework.game import Game, View
from casework.policy import Baseline, Context, Info, NumericPolicy, Policy, TypedPolicy
from casework.registry import find_game


def baseline(
    env_id: str,
    name: str,
    *,
    task_id: str | None = None,
    env: gym.Env[Any, Any] | None = None,
    view: View | None = None,
    role: str | None = None,
    seed: int | None = None,
) -> Policy:
    """A policy for one episode: `action = policy(observation, info)`.

    Args:
        env_id: An id such as "cloudsense:CloudSense-v0", or a package's name.
        name: The baseline, such as "reference". `casework list` prints the names.
        task_id: The task that it plays, if `env` is not given. By default, the easiest.
        env: The environment, just after its reset. Text and board baselines need it, and so do
            those that see the hidden world.
        view: "numeric", "board" or "text". By default, that of `env` or of the id.
        role: The role to play, in a game of several agents.
        seed: For the baseline's own random choices.
    """
    rng = np.random.default_rng(seed)
    core: Any = env and env.unwrapped
    if hasattr(core, "game"):
        role = role or core.game.role
    game, view = find_game(env_id, view or getattr(core, "view", None), role)
    if core and task_id not in (None, core.task.id):
        raise ValueError(f"task_id is {task_id!r}, but env plays {core.task.id!r}.")
    context = Context(core.task, rng, core.lane) if core else Context(game.task(task_id), rng)
    policy: Any = policy_maker(game, view, name)(context)
    if view != "text":
        return policy  # type: ignore[no-any-return]
    if not core:
        raise ValueError("A text baseline reads the typed observation, so it needs env=env.")

    def reply(prompt: str, info: Info) -> str:
        action = policy(core.observation)
        return action if isinstance(action, str) else game.text.write(action)

    return reply


def policy_maker(
    game: Game, view: View, name: str
) -> Callable[[Context], NumericPolicy | TypedPolicy]:
    known = baselines_of(game, view)
    if name not in known:
        raise ValueError(f"Unknown {view} baseline {name!r}. Choose from: {', '.join(known)}.")
    maker = known[name].typed if view == "text" else known[name].numeric
    assert maker is not None  # `baselines_of` lists only those that play this view
    return maker


@cache
def baselines_of(game: Game, view: View) -> dict[str, Baseline]:
    """Every baseline that can play this view."""
    if view == "board":
        return board_baselines(game)
    merged = dict(game.baselines)
    for name, shared in shared_baselines(game).items():
        own = merged.get(name, shared)
        merged[name] = replace(own, numeric=own.numeric or shared.numeric)
    return {
        name: entry
        for name, entry in merged.items()
        if (entry.numeric if view == "numeric" else entry.typed)
    }


def board_baselines(game: Game) -> dict[str, Baseline]:
    """The focus view's strategies make the same moves on the board. Two have their own form."""
    baselines = {
        name: replace(entry, numeric=partial(on_board, game, entry.numeric))
        for name, entry in baselines_of(game, "numeric").items()
    }
    baselines["idle"] = replace(baselines["idle"], numeric=lambda context: finish_board)
    baselines["random"] = replace(baselines["random"], numeric=random_legal)
    return baselines


def finish_board(observation: Any, info: Info) -> int:
    return len(info["action_mask"]) - 1


def on_board(game: Game, make_policy: Any, context: Context) -> NumericPolicy:
    """Play a strategy in the focus view of a copy of the episode, and give each move's equal."""
    board, lane = game.board, context.lane
    if board is None or lane is None:
        raise ValueError("A board baseline follows the episode, so it needs env=env.")
    focus_lane = Lane(game.rules, lane.layout, "train")
    focus_lane.heads[:], focus_lane.tables_of_cases[:] = lane.heads, lane.tables_of_cases
    observations, masks = focus_lane.blank_outputs()
    focus_lane.start(ONLY_LANE, observations, masks, anew=False)
    focus_policy = make_policy(replace(context, lane=focus_lane))

    def policy(observation: Any, info: Info) -> int:
        while not focus_lane.fields["done"]:
            action = focus_policy(observations[0].copy(), {"action_mask": masks[0].copy()})
            case_and_move = board.from_focus(focus_lane, action)
            focus_lane.step(action, observations[0], masks[0])
            if case_and_move:
                case, move = case_and_move
                return case * board.moves_per_case(len(observation["cases"])) + move
        return finish_board(observation, info)

    return policy


def shared_baselines(game: Game) -> dict[str, Baseline]:
    idle = game.rules.action_names.index(game.idle_action)
    shared = {
        "idle": Baseline("cheat", "Does nothing.", fixed_sequence([idle], idle)),
        "random": Baseline("cheat", "Plays a random legal action.", random_legal),
    }
    for action, name in enumerate(game.rules.action_names):
        if action != idle and not name.startswith("unused_"):  # padding is never legal
            description = f"Plays `{name}` wherever it is legal."
            shared[f"always_{name}"] = Baseline(
                "cheat", description, fixed_sequence([action], idle)
            )
    return shared


def fixed_sequence(actions: Sequence[int], idle: int) -> Callable[[Context], NumericPolicy]:
    """Repeat these actions blindly, playing `idle` in place of an illegal one."""

    def make(context: Context) -> NumericPolicy:
        upcoming = cycle(actions)

        def policy(observation: Floats, info: Info) -> int:
            action = next(upcoming)
            return action if info["action_mask"][action] else idle

        return policy

    return make


def random_legal(context: Context) -> NumericPolicy:
    def policy(observation: Floats, info: Info) -> int:
        legal = info["action_mask"].nonzero()[0]
        return int(legal[context.rng.integers(len(legal))])

    return policy
