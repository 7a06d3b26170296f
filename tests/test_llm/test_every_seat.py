"""The language-model tools on the real environments."""

import inspect
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import esc
from casework.cli import main
from casework.llm.conversation import Conversation
from casework.llm.trl import EPISODE_OVER, ToolEnv, as_tool_calls
from esc import ESCEpisode
from esc.models import Action
from tests.seats import every_seat, make, role_of, words_for
from tests.test_llm.conftest import PARCELS, completion, saved

ROOT = Path(__file__).parents[2]
SEED = 4


def reference_play(seat, **kwargs):
    return Conversation(make(seat, "text", **kwargs), SEED).finish_with("reference").record()


@every_seat
def test_a_model_that_replies_as_reference_does_gets_its_score(seat, server, folder):
    expected = reference_play(seat, split="test")
    replies = iter(expected["messages"][1::2])
    server.answer = lambda request: completion(next(replies)["content"])
    model = ["--model", "echo", "--base-url", server.url, "--seed", str(SEED), "--episodes", "1"]
    for _ in ("played", "resumed"):
        assert main(["eval", *words_for(seat), *model]) == 0
        (record,) = saved(folder)
        assert {key: record[key] for key in expected} == expected


@every_seat
def test_thinking_aloud_changes_nothing(seat):
    expected = reference_play(seat)
    replies = [message["content"] for message in expected["messages"][1::2]]
    conversation = Conversation(make(seat, "text"), SEED)
    for reply in replies:
        conversation.say(f"<think>They are hopeless. Perhaps {replies[-1]}</think>\n{reply}")
    assert conversation.messages[::2] == expected["messages"][::2]
    assert conversation.info["score"] == expected["score"]

    conversation = Conversation(make(seat, "text"), SEED)
    conversation.say(f"<think>Perhaps {replies[0]}")
    assert "ends inside its reasoning" in conversation.prompt


def test_reasoning_inside_a_message_is_not_said():
    # The servers and tool calls hand ESC a typed message, which is often a model's raw reply.
    plain, thinking = (ESCEpisode(esc.GAME.task()) for _ in range(2))
    for episode, thought in ((plain, ""), (thinking, f"<think>{'Get over it. ' * 400}</think>")):
        episode.reset(SEED)
        episode.step(Action(message=f"{thought}That sounds hard. What has it been like?"))
    assert (thinking.messages, thinking.score) == (plain.messages, plain.score)
    thinking.step(Action(message="<think>Perhaps ask about sleep."))
    assert "ends inside its reasoning" in thinking.error


@every_seat
@pytest.mark.parametrize("where", ["casework/reference-v0", "reference.jsonl"])
def test_datasets_are_saved(seat, where, folder):
    assert main(["eval", *words_for(seat), "--episodes", "2", "--save-dataset", where]) == 0
    assert list(folder.rglob(where))


def test_a_run_on_an_account_does_not_resume_after_the_file_changes(server, folder, capsys):
    account = shutil.copytree(ROOT / "examples" / "account", folder / "account") / "inventory.csv"
    first_id = account.read_text().splitlines()[1].partition(",")[0]
    skip = json.dumps({"action_type": "skip_resource", "resource_id": first_id})
    server.answer = lambda request: completion(skip)
    assert server.evaluate("--account", str(account), name="cloudsense", episodes=1) == 0
    before = saved(folder)
    account.write_text(account.read_text().replace("prod", "staging"))
    assert server.evaluate("--account", str(account), name="cloudsense", episodes=2) == 1
    assert "the environment has changed" in capsys.readouterr().err
    assert saved(folder) == before


@every_seat
def test_warm_start_rollouts_are_what_the_tool_gives(seat):
    expected = reference_play(seat)
    first, *turns, _ = as_tool_calls(expected["messages"])
    tool = ToolEnv(seat.env_id("text"), **role_of(seat))
    assert first["content"].endswith(tool.reset(seed=SEED, prompt=[]))
    for call, result in zip(turns[::2], turns[1::2], strict=True):
        assert tool.act(**call["tool_calls"][0]["function"]["arguments"]) == result["content"]
    assert tool.act("One more.") == EPISODE_OVER
    assert tool.get_reward() == expected["score"]


@every_seat
def test_a_rollout_that_never_acts_scores_as_idle(seat):
    tool = ToolEnv(seat.env_id("text"), **role_of(seat))
    tool.reset(seed=SEED)
    assert (
        tool.get_reward()
        == Conversation(make(seat, "text"), SEED).finish_with("idle").info["score"]
    )


def test_stopping_early_does_not_dodge_hidden_harm():
    tool = ToolEnv("cloudsense:CloudSenseText-v0")
    tool.reset(seed=SEED)
    for number in range(1, 7):  # all but one, so that the episode goes on
        tool.act({"action_type": "terminate_resource", "resource_id": f"res-easy-00{number}"})
    assert tool._conversation.info["score"] != tool.get_reward() < 0


def test_the_model_is_offered_one_tool():
    public = [name for name, _ in inspect.getmembers(ToolEnv(PARCELS)) if name[0] != "_"]
    assert public == ["act", "get_reward", "reset"]


def test_a_row_without_a_seed_is_refused():
    with pytest.raises(ValueError, match="needs a `seed`"):
        ToolEnv(PARCELS).reset(prompt=[])


@pytest.mark.slow
def test_every_conversation_stays_within_the_token_limit():
    script = ROOT / "benchmarks" / "tokens.py"
    result = subprocess.run([sys.executable, script, "--episodes", "10"], capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
