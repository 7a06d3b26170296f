"""A program that follows the manual of 0.1.0 goes on running.

`manual/` holds the Python blocks of each page as they were released, apart from those that need
a server or a language model. Never edit them to pass.
"""

import runpy
import sys
from pathlib import Path
from pkgutil import resolve_name

import pytest

HERE = Path(__file__).parent
PUBLIC_NAMES = {
    "casework": "baseline evaluate Evaluation make_sb3",
    "casework.llm.conversation": "Conversation",
    "casework.llm.endpoint": "Endpoint",
    "casework.llm.runner": "evaluate_model",
    "casework.llm.trl": "ToolEnv rows as_tool_calls",
    # What an environment of one's own is built from.
    "casework.engine.compiler": "rule",
    "casework.engine.draws": "key_for uniform",
    "casework.engine.lanes": "Lane",
    "casework.engine.records": "Bool Float32 Floats Head Int32 Rows new_record",
    "casework.engine.rules": "Layout Rules",
    "casework.episode": "Episode Payoff",
    "casework.errors": "InvalidActionError",
    "casework.game": "Game TextView",
    "casework.panel": "Panel Row",
    "casework.policy": "Baseline Context Info NumericPolicy TypedPolicy",
    "casework.registry": "register",
    "casework.task": "Task",
    # Saved Minari datasets name these.
    "casework.numeric_env": "NumericEnv",
    "casework.text_env": "TextEnv",
    "casework.vector_env": "VectorEnv",
    "fraudarena.arena.entries": "",
    "cloudsense": "GAME load_account Account AccountError",
    "cloudsense.models": "",
    "esc": "GAME ESCEpisode Reading read_message content_words",
    "esc.models": "Action",
    "esc.reader": "Reading read_message content_words",
    "esc.reader.train": "",
    "esc.tasks": "ESCTask",
    "fraudarena": "GAME env parallel_env",
    "fraudarena.models": "",
    "fraudarena.arena.match": "Match",
    "wrappers.cloudsense": "CloudSenseClient",
    "wrappers.esc": "ESCClient",
    "wrappers.fraudarena": "AdFraudEnv MatchClient",
    "wrappers.shared.clients": "ServerError",
}


@pytest.mark.parametrize("page", sorted(HERE.glob("manual/*.txt")), ids=lambda page: page.stem)
def test_the_code_of_a_released_page_runs(page, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(HERE.parents[1] / "examples")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())
    runpy.run_path(str(page), run_name="__main__")


@pytest.mark.parametrize("module", PUBLIC_NAMES)
def test_released_names_can_be_imported(module):
    loaded = resolve_name(f"{module}:")
    assert [name for name in PUBLIC_NAMES[module].split() if not hasattr(loaded, name)] == []
