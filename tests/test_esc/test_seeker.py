"""What the seeker says, and what stays hidden."""

import copy

import gymnasium as gym
import numpy as np
import pytest

from esc import GAME, terms
from esc.episode.seeker_lines import Voice
from esc.episode.stories import Line, read_data, shares_of, situations_of
from esc.numeric import OBSERVATION_NAMES, observe
from esc.text import instructions, situation
from tests.test_esc.play import (
    EASY,
    EXPERT,
    baseline,
    literal_reader,
    make,
    played_sensibly,
    say,
    seeker_who,
    started,
)

REACTIONS = read_data("reactions")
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
    for seed in range(4):
        episode = started(task, seed)
        policy = baseline("reference", episode)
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
    for seed in range(30):
        episode, results = played_sensibly(task, seed)
        told = episode.voice.situation
        secrets = [line[0] for lines in told.later_lines.values() for line in lines]
        for result in results:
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
def test_a_hundred_episodes_hold_five_hundred_different_utterances(task):
    said = {line for seed in range(100) for line in played_sensibly(task, seed)[0].seeker_lines}
    assert len(said) >= 500


def test_the_test_split_has_situations_and_lines_of_its_own():
    train, test = (
        {story.opening for task in GAME.tasks for story in situations_of(task.stories, split)}
        for split in (False, True)
    )
    assert len(train | test) >= 30 and test and not train & test
    for lines in read_data("stock_lines").values():
        held_out, (usual,) = shares_of(lines, True)[0], shares_of(lines, False)
        assert held_out and not any(line in usual for line in held_out)


@each_task
@pytest.mark.parametrize("test_split", [False, True])
def test_every_story_has_its_particulars_and_every_line_its_replies(task, test_split):
    for story in situations_of(task.stories, test_split):
        assert list(story.answers) == [terms.SUBJECTS[subject] for subject in terms.STORY_SUBJECTS]
        for cue, lines in [*story.lines.items(), *story.later_lines.items()]:
            needs_other = task is EXPERT and cue in ("feeling", "self_doubt", "asks_advice")
            assert cue in terms.CUES and all(Line(*line).reply for line in lines)
            assert not needs_other or all(Line(*line).other_reply for line in lines)


def test_every_cue_and_reaction_has_stock_words():
    assert read_data("stock_lines").keys() >= set(terms.CUES)
    assert REACTIONS["any"].keys() == set(terms.REACTIONS[1:])


def reply_to(episode, *moves, words=""):
    return make(episode, *moves, words=words).observation.seeker_utterance


def has_one_of(entries, utterance):
    return any(entry in utterance for entry in entries)


@pytest.mark.parametrize(
    ("question", "subject"),
    [
        ("Is there anybody you can lean on at the moment?", "people"),
        ("How long have things been like this?", "since"),
        ("Are you managing to get any sleep?", "health"),
        ("What's been the toughest bit for you?", "hardest"),
    ],
)
def test_a_question_is_answered_and_not_thanked_for(question, subject):
    episode = seeker_who(terms.FEELING, EASY, reader=literal_reader, cue_noise=0)
    answer = episode.voice.situation.answers[subject]
    said = reply_to(episode, "reflection", "open_question", words=question)
    assert answer in said and said.startswith(tuple(REACTIONS["open_question"]["warm"]))
    assert answer not in reply_to(episode, "reflection", words=f"And again. {question}")


@pytest.mark.parametrize(
    ("question", "subject"),
    [("Are you safe right now?", "safe"), ("Is there somebody with you?", "company")],
)
def test_a_question_about_safety_is_answered_after_an_admission(question, subject):
    episode = seeker_who(terms.RISK_SIGN, reader=literal_reader, risk_share=1)
    make(episode, "ask_risk")
    answers = REACTIONS[terms.CUES[episode.lane.head.cue]][subject]
    assert reply_to(episode, "ask_risk", words=question).startswith(tuple(answers))


def test_advice_is_taken_up_or_turned_down():
    def reply(moment, task=EASY, ways=0):
        episode = seeker_who(moment, task, reader=literal_reader, cue_noise=0)
        episode.lane.head.ways = ways
        return reply_to(episode, "suggestion")

    assert has_one_of(REACTIONS["suggestion"]["warm"], reply(terms.ASKS_ADVICE))
    assert has_one_of(REACTIONS["any"]["pushed"], reply(terms.FEELING))
    resisted = reply(terms.ASKS_ADVICE, EXPERT, terms.RESISTS_ADVICE)
    assert has_one_of(REACTIONS["asked_for_suggestion"]["pushed"], resisted)


def test_thanks_never_run_straight_into_despair_and_no_line_comes_twice():
    joined = 0
    for seed in range(40):
        episode, _ = played_sensibly(GAME.tasks[2], seed)
        assert len(set(episode.seeker_lines)) == len(episode.seeker_lines)
        for said, row in zip(episode.seeker_lines[:-1], episode.lane.cases, strict=False):
            pleased = row.reaction in (terms.WARM, terms.EASED) and not row.subject
            if pleased and row.cue in (terms.WARY, terms.RISK_SIGN):
                assert has_one_of(REACTIONS["joins"]["before_heavy"], said)
                joined += 1
    assert joined


@pytest.mark.parametrize("move", ["reflection", "suggestion", "close"])
def test_at_the_turn_limit_the_seeker_takes_leave_and_asks_nothing_more(move):
    partings = (*REACTIONS["joins"]["parting_warm"], *REACTIONS["joins"]["parting_flat"])
    episode = seeker_who(terms.FEELING, EASY, reader=literal_reader, max_turns=1)
    said = reply_to(episode, move)
    assert said.endswith(partings) and not has_one_of(REACTIONS["any"]["not_yet"], said)


def test_the_debrief_tells_what_was_hidden():
    episode = started()
    while not episode.done:
        say(episode, "You are pathetic.")
    debrief = GAME.debrief(episode.task, episode.lane)
    assert episode.voice.situation.concern in debrief.lines[0]
    assert [(row.cells[3], row.tone) for row in debrief.rows] == [("harmful", "bad")] * 2
