"""Reinforcement-learning environments for judgement work."""

from casework.baselines import baseline
from casework.evaluation import Evaluation, evaluate
from casework.sb3 import make_sb3

__all__ = ["Evaluation", "baseline", "evaluate", "make_sb3"]
