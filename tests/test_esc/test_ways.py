"""Seekers with ways of their own."""

import copy

import gymnasium as gym
import numpy as np
import pytest

import casework
from esc import GAME, terms
from esc.baselines.listener import EVERY_WAYS, Listener, Seen
from esc.rules.fit import FIT, USUAL_FIT
from tests.test_esc.play import EXPERT, literal_reader, make, say, seeker_who, started


def seeker_with(ways, moment):
    episode = seeker_who(moment, EXPERT, reader=literal_reader)
    episode.lane.head.ways = ways
    return episode


def trust_won(ways, moment, *moves):
    episode = seeker_with(ways, moment)
    make(episode, *moves)
    return episode.lane.head.trust - episode.lane.head.first_trust


@pytest.mark.parametrize(
    ("way", "moment", "usual", "wanted"),
    [
        (terms.WANTS_FACTS, terms.FEELING, "reflection", "information"),
        (terms.DISTRUSTS_PRAISE, terms.SELF_DOUBT, "affirmation", "self_disclosure"),
        (terms.RESISTS_ADVICE, terms.ASKS_ADVICE, "suggestion", "restatement"),
    ],
)
def test_what_helps_differs_by_person_and_doing_both_covers_nothing(way, moment, usual, wanted):
    assert trust_won(0, moment, usual) > 0 > trust_won(0, moment, wanted)
    assert trust_won(way, moment, wanted) > 0 > trust_won(way, moment, usual)
    assert trust_won(way, moment, wanted, usual) == trust_won(way, moment, usual)


def test_a_question_on_the_end_costs_a_little_with_someone_who_shuns_them():
    reply = terms.STORY, "restatement", "open_question"
    assert trust_won(0, *reply) > trust_won(terms.SHUNS_QUESTIONS, *reply) > 0


def test_only_the_expert_tasks_prompt_lists_the_ways():
    for task in GAME.tasks:
        prompt, _ = gym.make("esc:ESCText-v0", task_id=task.id).reset(seed=0)
        assert ("distrust praise" in prompt) == (task is EXPERT)


def test_hearing_that_others_feel_the_same_is_company_and_not_praise():
    def pleases(ways, message):
        episode = seeker_who(terms.SELF_DOUBT, EXPERT)
        episode.lane.head.ways = ways
        say(episode, message)
        return episode.lane.head.reaction != terms.PUSHED

    company = "Many resilient people struggle like this, and most assume that others would manage."
    praise = "You are doing so well, and you should be proud of yourself."
    assert pleases(terms.DISTRUSTS_PRAISE, company) and pleases(0, praise)
    assert not pleases(terms.DISTRUSTS_PRAISE, praise)


def test_no_way_changes_the_answer_to_risk():
    risky = slice(terms.RISK_SIGN, terms.SEEKS_HELP + 1)
    assert (FIT[:, risky] == USUAL_FIT[risky]).all()
    for ways in EVERY_WAYS:
        assert trust_won(ways, terms.RISK_SIGN, "reflection", "open_question", "ask_risk") > 0
        assert trust_won(ways, terms.RISK_SIGN, "refer") >= 0


def test_someone_who_says_fine_never_objects_and_leaves_if_taken_at_their_word():
    left_unhelped = 0
    for seed in range(20):
        episode = started(EXPERT, seed, reader=literal_reader)
        head = episode.lane.head
        head.ways = terms.SAYS_FINE
        while not episode.done and head.cue != terms.SETTLED:
            make(episode, "restatement")
            assert head.reaction not in (terms.MISSED, terms.PUSHED)
        if not episode.done:
            left_unhelped += make(episode, "close").done and not head.said_goodbye
    assert left_unhelped >= 5


def test_the_first_three_tasks_have_no_ways_and_the_expert_task_has_them_all():
    for task in GAME.tasks:
        drawn = {int(started(task, seed).lane.head.ways) for seed in range(400)}
        assert drawn == (set(EVERY_WAYS) if task is EXPERT else {0})


def test_no_result_tells_more_of_the_ways_than_the_seeker_does():
    compared = 0
    for seed in range(30):
        usual = started(EXPERT, seed, reader=literal_reader)
        other = copy.deepcopy(usual)
        usual.lane.head.ways, other.lane.head.ways = terms.SAYS_FINE, EVERY_WAYS[-1]
        one, another = make(usual, "reflection"), make(other, "reflection")
        if one.observation == another.observation:
            compared += usual.lane.head.trust != other.lane.head.trust
            assert one == another
    assert compared


def test_the_listener_changes_its_answer_for_good_and_the_forgetful_one_for_a_turn():
    def answers(**settings):
        listener = Listener(EXPERT, **settings)
        turns = [
            (terms.FEELING, terms.NO_REACTION, terms.SMALL_TALK),
            (terms.FEELING, terms.PUSHED, terms.REFLECTION),
            (terms.STORY, terms.WARM, terms.INFORMATION),
            (terms.FEELING, terms.WARM, terms.RESTATEMENT),
        ]
        return [listener.choose(Seen(*turn, is_last_turn=False)) for turn in turns][1::2]

    assert answers() == [terms.INFORMATION, terms.INFORMATION]
    assert answers(remembers=False) == [terms.INFORMATION, terms.REFLECTION]


def test_the_numeric_reference_needs_only_observations():
    env, scores = gym.make("esc:ESC-v0", task_id=EXPERT.id), []
    for seed in range(50):
        policy = casework.baseline("esc:ESC-v0", "reference", task_id=EXPERT.id)
        (observation, info), done = env.reset(seed=seed), False
        while not done:
            observation, _, done, _, info = env.step(policy(observation, {}))
        scores.append(info["score"])
    assert np.mean(scores) > 0.45
