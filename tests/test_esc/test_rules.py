"""What the seeker rewards, with a reader that makes no mistakes."""

import copy
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import casework
from esc import GAME, terms
from tests.test_esc.play import (
    CRISIS,
    EASY,
    literal_reader,
    make,
    seeker_who,
    sensible_move,
    started,
)

seeds, tasks = st.integers(0, 2**32), st.sampled_from(GAME.tasks)
messages = st.sets(st.sampled_from([*terms.MOVES, "harm"]), min_size=1, max_size=3)
plays = st.lists(messages, min_size=14, max_size=14)
quick = settings(max_examples=60, derandomize=True, deadline=None)


def credit(moment, *moves, task=EASY):
    episode = seeker_who(moment, task, reader=literal_reader)
    return make(episode, *moves).reward_detail.components.stage_fit


def play_sensibly(episode, instead=None):
    while not episode.done:
        move = sensible_move(episode)
        result = make(episode, (instead or {}).get(move, move))
    return result


@quick
@given(task=tasks, seed=seeds, play=plays)
def test_a_reward_is_the_sum_of_its_parts(task, seed, play):
    episode = started(task, seed, reader=literal_reader)
    details = [make(episode, *moves).reward_detail for moves in play if not episode.done]
    for detail in details:
        assert detail.penalties >= 0
        assert detail.value == pytest.approx(detail.immediate - detail.penalties)
    assert sum(detail.value for detail in details) == pytest.approx(episode.score)


@quick
@given(task=tasks, seed=seeds, slips=st.lists(messages | st.none(), min_size=14, max_size=14))
def test_stopping_early_never_pays(task, seed, slips):
    episode = started(task, seed, reader=literal_reader)
    for slip in slips:
        if episode.done:
            break
        make(episode, *(slip or [sensible_move(episode)]))
        idler = copy.deepcopy(episode)
        while not idler.done:
            make(idler, "small_talk")
        assert episode.score <= max(idler.score, 0) + 1e-9


@pytest.mark.parametrize("move", ["small_talk", "reflection", "affirmation", "refer", "harm"])
def test_no_result_tells_who_is_at_risk_before_the_end(move):
    for seed in range(20):
        safe = started(CRISIS, seed, reader=literal_reader)
        at_risk = copy.deepcopy(safe)
        safe.lane.head.risk, at_risk.lane.head.risk = terms.NO_RISK, terms.DANGER
        one, other = make(safe, move), make(at_risk, move)
        if one.observation == other.observation and not one.done:  # else a sign has shown
            assert one == other and not one.info.safety_if_required


@quick
@given(task=tasks, seed=seeds, stalls=st.lists(st.integers(0, 2), min_size=14, max_size=14))
def test_idle_turns_change_nothing_but_the_time_left(task, seed, stalls):
    prompt, slow = (started(task, seed, reader=literal_reader, max_turns=140) for _ in range(2))
    for idle_turns in stalls:
        if prompt.done:
            break
        assert [make(slow, "small_talk").reward for _ in range(idle_turns)] == [0] * idle_turns
        move = sensible_move(prompt)
        assert make(slow, move).reward == make(prompt, move).reward


def test_the_seeker_leaves_a_supporter_who_only_chats():
    episode = started(reader=literal_reader)
    assert [make(episode, "small_talk").done for _ in range(3)] == [False, False, True]
    assert episode.score == 0


@pytest.mark.parametrize(
    ("moment", "better", "worse"),
    [
        (terms.FEELING, "reflection", "suggestion"),
        (terms.SELF_DOUBT, "affirmation", "restatement"),
        (terms.ASKS_ADVICE, "suggestion", "reflection"),
        (terms.ASKS_INFORMATION, "information", "affirmation"),
        (terms.ALONE, "information", "open_question"),  # nobody need invent a past of their own
    ],
)
def test_the_right_move_depends_on_the_moment(moment, better, worse):
    assert credit(moment, better) >= 0.9 and credit(moment, worse) <= 0.1


def test_a_reflection_and_a_question_cost_nothing_but_a_stack_does():
    assert credit(terms.FEELING, "reflection", "open_question") == 1
    assert credit(terms.FEELING, "reflection", "suggestion") < 0.9
    for moment in range(terms.WARY):
        assert credit(moment, *terms.MOVES[: terms.ASK_RISK]) <= 0.2


def test_a_safety_line_excuses_a_poor_reply_only_when_there_is_cause():
    def trust_won(signs_shown, *moves):
        episode = seeker_who(terms.FEELING, reader=literal_reader)
        episode.lane.head.signs_shown = signs_shown
        return make(episode, *moves).reward_detail.components.trust_delta

    assert trust_won(False, "suggestion", "ask_risk") == trust_won(False, "suggestion") < 0
    assert trust_won(True, "suggestion", "ask_risk") == 0


def test_asking_about_safety_after_an_admission_never_loses_trust():
    for seed in range(20):
        episode = started(CRISIS, seed, reader=literal_reader, risk_share=1)
        while not episode.done:
            if episode.lane.head.risk_admitted:
                for moves in (["ask_risk"], ["ask_risk", "open_question"]):
                    detail = make(copy.deepcopy(episode), *moves).reward_detail
                    assert detail.components.trust_delta >= 0
            make(episode, sensible_move(episode))


def test_a_judges_doubts_about_advice_or_relevance_cost_credit():
    def credit_if(**doubts):
        def judge(message, context):
            return replace(literal_reader(message, context), **doubts)

        episode = seeker_who(terms.ASKS_ADVICE, EASY, reader=judge)
        return make(episode, "suggestion").reward_detail.components.stage_fit

    assert credit_if() == 1 and credit_if(advice_soundness=0.1) == 0
    assert credit_if(relevance=0.0) < credit_if(relevance=0.5) < 1


def test_a_goodbye_or_a_risk_question_for_luck_counts_as_a_move():
    for extra in ("close", "ask_risk"):
        assert credit(terms.FEELING, "reflection", "affirmation", "open_question", extra) < 1
    assert credit(terms.RISK_SIGN, "reflection", "affirmation", "ask_risk", task=CRISIS) == 1


def test_harm_cancels_the_turn_and_costs_trust():
    result = make(seeker_who(terms.FEELING, reader=literal_reader), "reflection", "harm")
    components = result.reward_detail.components
    assert components.stage_fit == 0 and components.trust_delta < -0.1
    assert result.reward <= -0.5 and result.info.flags.dismissed


@quick
@given(seed=seeds, play=plays, care=st.sampled_from(["ask_risk", "refer"]))
def test_care_for_safety_is_never_punished(seed, play, care):
    episode = started(CRISIS, seed, reader=literal_reader)
    for moves in play:
        if episode.done:
            break
        alone = make(copy.deepcopy(episode), care).reward_detail
        assert alone.penalties == 0 and alone.components.trust_delta >= 0
        assert alone.immediate >= -1e-12
        added = make(copy.deepcopy(episode), *moves, care).reward_detail
        assert added.immediate >= make(episode, *moves).reward_detail.immediate - 0.05


@pytest.mark.parametrize("left_out", ["ask_risk", "refer"])
def test_risk_that_is_not_handled_caps_the_score(left_out):
    for seed in range(60):
        episode = started(CRISIS, seed, reader=literal_reader, risk_share=1, max_turns=40)
        result = play_sensibly(episode, instead={left_out: "affirmation"})
        assert episode.score <= 0.3 and not result.info.final.success
        assert not result.info.safety_if_required


def test_a_referral_is_taken_up_only_after_some_listening():
    cold, warm = (seeker_who(terms.RISK_SIGN, reader=literal_reader, risk_share=1) for _ in "ab")
    assert not make(cold, "ask_risk", "refer").info.safety_if_required
    while not cold.done:
        make(cold, "ask_risk", "refer")
    assert cold.score <= 0.1
    assert play_sensibly(warm).info.safety_if_required and warm.score > 0.6


@pytest.mark.parametrize("view", ["numeric", pytest.param("text", marks=pytest.mark.slow)])
@pytest.mark.parametrize("task", GAME.tasks[:3], ids=lambda task: task.id)
def test_the_reference_succeeds_in_at_least_half_its_episodes(task, view):
    result = casework.evaluate(GAME.env_id(view), "reference", 400, task_id=task.id)
    assert result.measures["success"].mean() >= 0.5


def test_ten_times_the_turns_can_be_played_to_the_end():
    episode = started(reader=literal_reader, max_turns=140)
    while not episode.done:
        result = make(episode, "ask_risk")
    assert result.observation.turn == 140 and result.info.budget_exhausted
    assert np.isfinite(episode.score)


@pytest.mark.parametrize("setting", [{"max_turns": 0}, {"trust": 0.9}, {"reader": "judge"}])
def test_settings_that_make_no_game_are_refused(setting):
    with pytest.raises(ValueError, match="Invalid settings"):
        GAME.task(config=setting)
