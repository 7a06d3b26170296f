"""Play one episode in the terminal, or watch a baseline or a saved model."""

import secrets
import time
from argparse import ArgumentParser, Namespace
from typing import Any

from casework.cli.options import add_environment, add_role, find_policy, make_env
from casework.cli.screens import NumericScreen, TextScreen
from casework.evaluation import episode_policy, play_on
from casework.policy import Info
from casework.registry import find_game
from casework.scorecard import explain

SEEDS = 100_000  # few enough digits to type again
DELAY = 0.7  # seconds


def add_arguments(parser: ArgumentParser) -> None:
    add_environment(parser)
    add_role(parser)
    parser.add_argument("--policy", help="watch this baseline or saved model")
    parser.add_argument(
        "--view", choices=("numeric", "text"), help="default: text, or numeric for a saved model"
    )
    parser.add_argument("--split", choices=("train", "test"), default="train")
    parser.add_argument("--seed", type=int, help="default: a new world each time")
    parser.add_argument(
        "--delay", metavar="SECONDS", type=float, help=f"between watched moves (default: {DELAY})"
    )


def run(args: Namespace) -> None:
    env = make_env(args, args.view or default_view(args))
    core: Any = env.unwrapped
    policy = args.policy and find_policy(env, args.policy)
    seed = secrets.randbelow(SEEDS) if args.seed is None else args.seed
    observation, info = env.reset(seed=seed)
    screen = TextScreen(core) if core.view == "text" else NumericScreen(core)
    delay = DELAY * screen.console.is_terminal if args.delay is None else max(args.delay, 0)
    watched = policy and episode_policy(env, policy, seed)

    def next_move(observation: Any, info: Info) -> Any:
        if not watched:
            return screen.ask(info)
        time.sleep(delay)
        screen.show_move(action := watched(observation, info))
        return action

    screen.begin(observation, playing=not watched)
    try:
        for step in play_on(env, next_move, observation, info):
            observation, info = step.observation, step.info
            screen.show(observation)
    except EOFError:  # the player has left, so the rest is played by doing nothing
        if core.view == "text":
            core.episode.abandoned = True
        *_, step = play_on(env, core.baseline("idle", seed), observation, info)
    screen.show_panel(core.debrief())
    if core.view == "text":
        screen.show_panel(explain(core.game, core.episode, core.task, args.split, seed))
    screen.say(f"Score {step.info['score']:.3f}. For this world again, pass --seed {seed}.", "bold")


def default_view(args: Namespace) -> Any:
    """Text, unless the policy can only play the numeric view."""
    if args.policy is None:
        return "text"
    entry = find_game(args.name, role=args.role)[0].baselines.get(args.policy)
    return "text" if entry and entry.typed else "numeric"
