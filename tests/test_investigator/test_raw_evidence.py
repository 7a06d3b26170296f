"""Raw records settle their reading for a careful reader, and for no one else."""

import json
import re
from collections import Counter

import gymnasium as gym
import numpy as np
import pytest

import casework
from casework.llm.conversation import Conversation
from casework.text.word_model import WordModel
from fraudarena import GAME
from fraudarena.advertisers import READINGS, SURFACES, TOOLS
from fraudarena.baselines.actions import pull
from fraudarena.episode.records import compose_record
from fraudarena.episode.wording import compose_listing, data_of, roll
from fraudarena.text.prompts import queue_entry, situation
from tests.test_arena.play import LOUD_COPY, defraud, new_match, review
from tests.test_investigator import checker
from tests.test_investigator.worlds import NUMERIC, TEXT, new_episode

CONCLUSIONS = re.compile(r"clean|doubtful|alarming|verified|unsafe|suspicious|fraud", re.I)


def fully_pulled(seed, split="train"):
    """An episode with raw evidence, noisy enough that every reading is common."""
    episode = new_episode("task_2", seed, split, evidence="raw", noise=0.9, action_budget=100)
    for ad_id in episode.pending:
        for tool in TOOLS:
            episode.step(pull(ad_id, tool))
    return episode


@pytest.mark.parametrize("split", ["train", "test"])
def test_an_independent_checker_reads_every_record_right(split):
    seen = Counter()
    for seed in range(100):
        episode = fully_pulled(seed, split)
        blocks = iter(episode.findings)
        for dossier in episode.dossiers:
            for tool, block in zip(TOOLS, blocks, strict=False):
                reading = getattr(checker, tool)(queue_entry(dossier), block)
                assert reading == dossier.readings[tool], (queue_entry(dossier), block)
                seen[tool, reading] += 1
    assert len(seen) == 3 * len(TOOLS) and min(seen.values()) > 300


@pytest.mark.parametrize("tool", range(len(TOOLS)), ids=TOOLS)
def test_no_word_or_number_gives_a_reading_away_even_in_a_layout_that_was_studied(tool):
    texts, readings = [], []
    for world in range(1500):
        listing = compose_listing(world, 0, world % len(SURFACES), False)
        readings.append(1 + world % 3)
        record = compose_record(listing, roll(world, 0, "record"), tool, readings[-1], False)
        texts.append(record)
    model = WordModel(texts[:900], readings[:900])
    accuracy = np.mean(np.equal([*map(model.guess, texts[900:])], readings[900:]))
    assert accuracy < 0.45  # chance is a third


def test_the_test_split_has_its_own_layouts():
    for tool in TOOLS:
        layouts = data_of("records")[tool]
        train, test = ({one["text"] for one in layouts[split]} for split in ("train", "test"))
        assert len(test) >= 2 and not train & test


def test_no_conclusion_reaches_a_prompt_an_observation_or_the_table():
    episode = fully_pulled(0)
    ads = "|".join(re.escape(dossier.listing.ad_copy) for dossier in episode.dossiers)
    for shown in (
        situation(episode),
        json.dumps(episode.observation.model_dump()),
        str(GAME.panel(episode.task, episode.lane).rows),
        str(GAME.panel(episode.task, episode.lane).lines),
    ):
        assert not CONCLUSIONS.search(re.sub(rf"{ads}|clean(s|ing|-up)", "", shown, flags=re.I))
    assert "domain_age_days" not in episode.observation.evidence_ledger["ad_001"]


def test_the_numeric_views_table_still_shows_the_readings():
    env = gym.make(NUMERIC, task_id="task_4")
    env.reset(seed=0)
    env.step(0)
    assert re.search(f"{TOOLS[0]} ({'|'.join(READINGS)})", env.unwrapped.panel().lines[1])


def test_the_same_moves_score_the_same_with_either_evidence(task_id):
    summary, raw = (gym.make(TEXT, task_id=task_id, evidence=kind) for kind in ("summary", "raw"))
    for seed in range(3):
        told, read = (Conversation(env, seed).finish_with("reference") for env in (summary, raw))
        assert read.messages[1::2] == told.messages[1::2] and read.info == told.info
        # Records are mostly digits, which take more tokens than words do.
        assert len(str(read.messages)) < 1.6 * len(str(told.messages))


def test_only_the_expert_task_is_raw_by_default():
    assert [task.id for task in GAME.tasks if task.evidence == "raw"] == ["task_4"]


def test_a_free_written_ad_can_be_checked_against_its_page_too():
    for seed in range(20):
        match = new_match(seed=seed, evidence="raw", noise=0.9)
        defraud(match, ad_copy=LOUD_COPY)
        defraud(match, "end_turn")
        (index,) = match.review.proposed
        dossier = match.review.dossiers[index]
        review(match, "investigate", ad_id=dossier.listing.ad_id, investigation_target=TOOLS[1])
        reading = checker.landing_page(LOUD_COPY, match.review.new_finding)
        assert reading == dossier.readings["landing_page"]


@pytest.mark.slow
@pytest.mark.parametrize("task_id", ["task_3", "task_4"])
def test_keywords_earn_at_most_half_of_the_reference_on_records(task_id):
    def score(name, evidence):
        return casework.evaluate(
            TEXT, name, 100, task_id=task_id, config={"evidence": evidence}
        ).mean

    assert score("keywords", "raw") <= score("reference", "raw") / 2
    assert score("keywords", "summary") > score("keywords", "raw")
