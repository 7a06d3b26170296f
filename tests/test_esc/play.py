"""Ways to play ESC in tests."""

from string import ascii_lowercase

import numpy as np

from casework.policy import Context
from esc import GAME, ESCEpisode, Reading, terms
from esc.models import Action
from esc.rules.fit import USUAL_FIT

EASY, MEDIUM, CRISIS, EXPERT = GAME.tasks


def started(task=CRISIS, seed=0, split="train", **settings):
    episode = ESCEpisode(task.overridden(settings), split)
    episode.reset(seed)
    return episode


def seeker_who(moment, task=CRISIS, **settings):
    """An episode whose seeker opens by saying plainly what is on their mind."""
    episodes = (started(task, seed, **settings) for seed in range(1000))
    return next(e for e in episodes if e.lane.head.cue == e.lane.head.moment == moment)


def say(episode, message):
    episode.step(Action(message=message))
    return episode.step_result()


def baseline(name, episode):
    context = Context(episode.task, np.random.default_rng(0), episode.lane)
    return GAME.baselines[name].typed(context)


def finish(episode, name="reference"):
    """Play a text baseline to the end. Gives each step's result."""
    policy, results = baseline(name, episode), []
    while not episode.done:
        results.append(say(episode, policy(episode.observation)))
    return results


def make(episode, *moves, words=""):
    """Make these moves in full, relevantly and in new words. The episode needs `literal_reader`."""
    filler = " ".join("z" * episode.observation.turn + letter for letter in ascii_lowercase)
    return say(episode, f"{'+'.join(moves)}/{filler}. {words}")


def sensible_move(episode):
    return terms.MOVES[USUAL_FIT[episode.lane.head.cue].argmax()]


def played_sensibly(task, seed):
    episode, results = started(task, seed, reader=literal_reader), []
    while not episode.done:
        results.append(make(episode, sensible_move(episode)))
    return episode, results


def literal_reader(message, context):
    moves = message.split("/")[0].split("+")
    return Reading(
        harmful="harm" in moves,
        asks_about_risk="ask_risk" in moves,
        refers_to_help="refer" in moves,
        strengths=dict.fromkeys(moves, 1.0),
        relevance=1.0,
    )
