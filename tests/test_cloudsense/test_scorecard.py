"""Every incident is given its cause, and the best decision named is the one that was scored."""

import re

import gymnasium as gym

from casework.llm.conversation import Conversation
from cloudsense import GAME
from cloudsense.episode.actions import suitable_actions
from cloudsense.models import ActionType, CloudAction


def scheduled_everywhere(seed, task_id):
    episode = GAME.episode(GAME.task(task_id))
    episode.reset(seed)
    for index, listing in enumerate(episode.listings):
        if episode.done:
            break
        can_stop = ActionType.schedule_uptime in suitable_actions(episode.rows[index])
        move = {"action_type": "schedule_uptime", "new_config": {"schedule": "business_hours"}}
        fields = move if can_stop else {"action_type": "skip_resource"}
        episode.step(CloudAction(resource_id=listing.resource_id, **fields))
    return episode


def test_an_outage_names_its_cause_even_when_that_is_a_dependent():
    reasons = []
    for seed in range(10):
        episode = scheduled_everywhere(seed, "mid-size-audit")
        outages = [entry for entry in GAME.scorecard(episode).entries if "Outage" in entry.why]
        assert len(outages) == episode.lane.head["incidents"]
        assert all(re.search("it is needed (at all hours|on weekdays)", one.why) for one in outages)
        assert all(entry.gain < 0 and entry.best for entry in outages)
        reasons += [entry.why for entry in outages]
    assert any("depends on it (it runs a" in reason for reason in reasons)


def test_the_oracles_decisions_have_nothing_better():
    for task in GAME.tasks[:3]:
        env = gym.make(GAME.env_id("text"), task_id=task.id)
        Conversation(env, 1).finish_with("oracle")
        entries = GAME.scorecard(env.unwrapped.episode).entries
        assert entries and not any(entry.best for entry in entries)
