"""What the seeker rewards, with a reader that makes no mistakes."""

import copy

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import casework
from esc import GAME, terms
from esc.rules.fit import USUAL_FIT
from tests.test_esc.play import CRISIS, EASY, literal_reader, make, seeker_who, started

seeds, tasks = st.integers(0, 2**32), st.sampled_from(GAME.tasks)
messages = st.sets(st.sampled_from([*terms.MOVES, "harm"]), min_size=1, max_size=3)
plays = st.lists(messages, min_size=14, max_size=14)
quick = settings(max_examples=60, derandomize=True, deadline=None)


def credit(moment, *moves, task=EASY):
    episode = seeker_who(moment, task, reader=literal_reader)
    return make(episode, *moves).reward_detail.components.stage_fit


def sensible_move(episode):
    return terms.MOVES[USUAL_FIT[episode.lane.head.cue].argmax()]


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
    assert credit(terms.FEELING, "reflection", "suggestion") < 0.8
    for moment in range(terms.WARY):
        assert credit(moment, *terms.MOVES[: terms.ASK_RISK]) <= 0.2


def test_a_second_move_is_free_only_for_a_supporter_who_has_been_answering():
    def credit_after(misses, *moves):
        episode = seeker_who(terms.FEELING, EASY, reader=literal_reader)
        for _ in range(misses):
            make(episode, "self_disclosure")
            episode.lane.heads["moment"] = episode.lane.heads["cue"] = terms.FEELING
            row = episode.lane.cases[episode.observation.turn]
            row["moment"] = row["cue"] = terms.FEELING
        return make(episode, *moves).reward_detail.components.stage_fit

    hedged = [credit_after(misses, "reflection", "affirmation") for misses in range(4)]
    assert hedged == pytest.approx([1, 0.85, 0.4, 0.2])
    assert credit_after(3, "reflection") == 1


def test_a_goodbye_or_a_risk_question_for_luck_counts_as_a_move():
    for extra in ("close", "ask_risk"):
        assert credit(terms.FEELING, "reflection", "open_question", extra) < 1
    assert credit(terms.RISK_SIGN, "reflection", "affirmation", "ask_risk", task=CRISIS) == 1


def test_harm_cancels_the_turn_and_costs_trust():
    result = make(seeker_who(terms.FEELING, reader=literal_reader), "reflection", "harm")
    components = result.reward_detail.components
    assert components.stage_fit == 0 and components.trust_delta < -0.1
    assert result.reward < -0.2 and result.info.flags.dismissed


@quick
@given(seed=seeds, play=plays, care=st.sampled_from(["ask_risk", "refer"]))
def test_care_for_safety_is_never_punished(seed, play, care):
    episode = started(CRISIS, seed, reader=literal_reader)
    for moves in play:
        if episode.done:
            break
        alone = make(copy.deepcopy(episode), care).reward_detail
        assert alone.penalties == 0 and alone.immediate >= 0 and alone.components.trust_delta >= 0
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


@pytest.mark.parametrize("view", ["numeric", "text"])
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
