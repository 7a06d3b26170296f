"""The name that verifiers loads Casework by. It finds only top-level packages."""

from casework.llm.verifiers_env import CaseworkEnv, CaseworkTaskset, ChatHarness

__all__ = ["CaseworkEnv", "CaseworkTaskset", "ChatHarness"]
