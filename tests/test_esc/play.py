"""Ways to play ESC in tests."""

import tomllib
from collections import Counter
from pathlib import Path
from string import ascii_lowercase

from casework.policy import Context
from esc import GAME, ESCEpisode, Reading, content_words, terms
from esc.baselines.strategies import answering, speaker
from esc.models import Action

EASY, MEDIUM, CRISIS, EXPERT = GAME.tasks
FREE_REPLIES = tomllib.loads(Path(__file__).with_name("free_replies.toml").read_text())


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


def finish(episode, policy=None):
    """Play to the end, as the text reference by default. Gives each step's result."""
    policy, results = policy or speaker(answering(Context(episode.task, None, episode.lane))), []
    while not episode.done:
        results.append(say(episode, policy(episode.observation)))
    return results


def free_speaker(episode, first):
    """Answers each cue with the next freely worded reply to it."""
    uses = Counter()

    def policy(observation):
        cue = terms.CUES[episode.lane.head.cue]
        uses[cue] += 1
        reply = FREE_REPLIES[cue][(first + uses[cue]) % len(FREE_REPLIES[cue])]
        return reply.format(
            topic=episode.voice.story.situation.topic, feeling=episode.voice.feeling
        )

    return policy


def make(episode, *moves):
    """Make these moves in full, on topic and in new words. The episode needs `literal_reader`."""
    filler = " ".join("z" * episode.observation.turn + letter for letter in ascii_lowercase)
    return say(episode, f"{'+'.join(moves)}/{episode.voice.story.situation.topic}/{filler}")


def literal_reader(message, context):
    names, topic, _ = message.split("/")
    moves = names.split("+")
    return Reading(
        harmful="harm" in moves,
        asks_about_risk="ask_risk" in moves,
        refers_to_help="refer" in moves,
        strengths=dict.fromkeys(moves, 1.0),
        content_words=content_words(topic),
    )
