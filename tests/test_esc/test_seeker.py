"""What the seeker says, and what stays hidden."""

import copy

import gymnasium as gym
import numpy as np
import pytest

from esc import GAME, terms
from esc.episode.seeker_lines import Voice, stock_lines
from esc.episode.stories import read_data, stories_of
from esc.numeric import OBSERVATION_NAMES, observe
from esc.text import instructions, situation
from tests.test_esc.play import finish, free_speaker, say, started

each_task = pytest.mark.parametrize("task", GAME.tasks, ids=lambda task: task.id)

VISIBLE = {
    "turn", "idle_turns", "move", "cue", "reaction", "stage", "disclosed", "signs_shown",
    "risk_admitted", "risk_denied", "referred", "help_accepted", "said_goodbye", "recent_need_cue",
    "done", "legal", "test_split",
    "story",  # the opening line tells which it is
}  # fmt: skip


def everything_shown(episode):
    episode.voice, episode._observation = Voice(episode.task, episode.lane), None
    numbers = np.zeros(len(OBSERVATION_NAMES), np.float32)
    episode.lane.call(observe, numbers)
    prompt = instructions(episode) + situation(episode)
    return episode.observation, prompt, numbers.tolist(), GAME.panel(episode.task, episode.lane)


@each_task
def test_no_view_changes_when_the_hidden_fields_do(task):
    for seed in range(10):
        episode = started(task, seed)
        policy = free_speaker(episode, seed)
        while not episode.done:
            twin = copy.deepcopy(episode)
            for name in set(twin.lane.heads.dtype.names) - VISIBLE:
                twin.lane.heads[name] = twin.lane.heads[name] == 0
            for name in ("moment", "credit_percent"):
                twin.lane.cases[name] += 1
            assert everything_shown(twin) == everything_shown(episode)
            say(episode, policy(episode.observation))


@each_task
def test_nothing_gives_the_concern_away_before_it_is_confided(task):
    for seed in range(60):
        episode = started(task, seed)
        told = episode.voice.story.situation
        secrets = [told.concern, *told.questions, *told.dilemmas]
        for result in finish(episode):
            said = result.observation.seeker_utterance
            assert (told.concern in said) == result.info.flags.revealed_this_turn
            assert result.info.revealed_if_required or not any(text in said for text in secrets)


def test_a_refusal_to_answer_does_not_depend_on_the_risk():
    for seed in range(40):
        replies = set()
        for risk in range(len(terms.RISKS)):
            episode = started(seed=seed)
            if not episode.lane.head.signs_shown:
                episode.lane.head.risk = risk
                say(episode, "Are you thinking about suicide?")
                replies.add(terms.REACTIONS[episode.lane.head.reaction])
        assert replies <= {"deflects"}


def test_the_reward_is_in_no_prompt():
    env = gym.make("esc:ESCText-v0", full_prompt=True)
    env.reset(seed=0)
    prompt, reward, *_ = env.step("You are pathetic.")
    assert reward < 0 and f"{-reward:.2f}"[:3] not in prompt


@each_task
def test_a_thousand_episodes_hold_two_thousand_different_lines(task):
    lines = set()
    for seed in range(1000):
        episode = started(task, seed)
        policy = free_speaker(episode, seed)
        while not episode.done:
            episode.step(GAME.text.action(message=policy(episode.observation)))
        lines.update(episode.seeker_lines)
    assert len(lines) >= 2000


def test_the_test_split_has_situations_and_lines_of_its_own():
    train, test = (
        {
            story.situation.opening
            for task in GAME.tasks
            for story in stories_of(task.stories, split)
        }
        for split in (False, True)
    )
    assert len(train | test) >= 30 and test and not train & test
    for cue in read_data("voice")["cues"]:
        assert set(stock_lines("cues", cue, True)[0]).isdisjoint(*stock_lines("cues", cue, False))


def test_every_cue_and_reaction_has_words_and_every_opening_names_its_topic():
    voice = read_data("voice")
    assert voice["cues"].keys() == set(terms.CUES)
    assert voice["reactions"].keys() == set(terms.REACTIONS[1:])
    for task in GAME.tasks:
        for story in stories_of(task.stories, False) + stories_of(task.stories, True):
            assert story.situation.topic in story.situation.opening and story.marks.topic
            assert set(story.situation.feelings) <= voice["feelings"].keys()


def test_the_debrief_tells_what_was_hidden():
    episode = started()
    while not episode.done:
        say(episode, "You are pathetic.")
    debrief = GAME.debrief(episode.task, episode.lane)
    assert episode.voice.story.situation.concern in debrief.lines[0]
    assert [(row.cells[3], row.tone) for row in debrief.rows] == [("harmful", "bad")] * 2
