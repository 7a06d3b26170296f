import json
import re
from pathlib import Path

import casework
from cloudsense import GAME
from cloudsense.episode.episode import CloudEpisode
from cloudsense.models import CloudAction

NUMERIC, TEXT = GAME.env_id("numeric"), GAME.env_id("text")
HARDEST, EXPERT = "enterprise-finops", "merger-audit"
EXAMPLE = Path(__file__).parents[2] / "examples" / "account" / "inventory.csv"
NO_TRAPS = {"usage_trap_rate": 0, "commitment_trap_rate": 0}
HOURS = 730
TOKENS_AROUND_A_MESSAGE = 5


def started(task_id=None, seed=0, split="train", **settings):
    episode = CloudEpisode(GAME.task(task_id, **settings), split)
    episode.reset(seed)
    return episode


def action(action_type, resource_id, **new_config):
    return CloudAction(
        action_type=action_type, resource_id=resource_id, new_config=new_config or None
    )


def finish(episode, *actions):
    """Play these actions, skip the rest, and give the measures."""
    for each in actions:
        episode.step(each)
        assert episode.error is None
    while not episode.done:
        index = next(iter(episode.undecided))
        episode.step(action("skip_resource", episode.listings[index].resource_id))
    return episode.measures()


def host(resource_id, instance_type="m5.2xlarge", cpu=10, peak=20, memory=20, **fields):
    config = {"instance_type": instance_type, **fields.pop("config", {})}
    return {
        "resource_id": resource_id,
        "resource_type": "ec2",
        "environment": "staging",  # where damage is the plain multiple
        "current_config": config,
        "utilization": {"cpu_percent": cpu, "cpu_peak_percent": peak, "memory_percent": memory},
        "usage_pattern": "always_on",
        "tags": {},
        **fields,
    }


def idle_host(resource_id, **fields):
    return host(resource_id, cpu=1, peak=2, memory=5, usage_pattern="unused", **fields)


def write_account(folder, *resources):
    path = folder / "account.json"
    path.write_text(json.dumps(resources))
    return path


def conversation(env, seed):
    """The prompts and replies, in turn, of one text episode that `reference` plays."""
    prompt, info = env.reset(seed=seed)
    policy, messages, done = casework.baseline(TEXT, "reference", env=env), [prompt], False
    while not done:
        reply = policy(prompt, info)
        prompt, _, done, _, info = env.step(reply)
        messages += [reply, prompt]
    return messages


def tokens_in(messages):
    """By a stingy tokenizer: a token for each digit, each mark and every six letters of a word."""
    tokens = len(re.findall(r"[A-Za-z]{1,6}|[^A-Za-z ]", "\n".join(messages)))
    return tokens + TOKENS_AROUND_A_MESSAGE * len(messages)
