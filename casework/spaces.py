"""The observation and action spaces of each view."""

import string
from typing import Any, NoReturn

import numpy as np
from gymnasium import spaces
from gymnasium.error import CustomSpaceError
from gymnasium.vector.utils import create_shared_memory

from casework.engine.board import FULL, UNRELATED, Board
from casework.engine.rules import Rules

SAMPLE_LENGTH = 80


def numeric_spaces(rules: Rules) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
    low, high = rules.observation_range
    observation_space = spaces.Box(low, high, (len(rules.observation_names),), np.float32)
    return observation_space, spaces.Discrete(len(rules.action_names))


def board_spaces(board: Board, rows: int) -> tuple[spaces.Space[Any], spaces.Space[Any]]:
    def row_numbers(*shape: int) -> spaces.Box:
        return spaces.Box(UNRELATED, rows - 1, shape, np.int16)

    parts: dict[str, spaces.Space[Any]] = {
        "cases": spaces.Box(0, FULL, (rows, len(board.feature_names)), np.uint8),
        "relations": row_numbers(rows, len(board.relation_names)),
        "summary": spaces.Box(0, 1, (len(board.summary_names),), np.float32),
    }
    if board.link:
        parts["links"] = row_numbers(rows)
    return spaces.Dict(parts), spaces.Discrete(board.action_count(rows))


class AnyText(spaces.Text):
    """Every string. The length and the characters given to `Text` shape only its samples."""

    def __init__(self) -> None:
        super().__init__(SAMPLE_LENGTH, min_length=0, charset=string.printable)

    def contains(self, x: Any) -> bool:
        return isinstance(x, str)

    @property
    def is_np_flattenable(self) -> bool:
        return False

    def __repr__(self) -> str:
        return "AnyText()"


@create_shared_memory.register(AnyText)
def refuse_shared_memory(space: AnyText, n: int = 1, ctx: Any = None) -> NoReturn:
    # Gymnasium's own handling of `Text` would silently turn every prompt into zeros.
    raise CustomSpaceError("Prompts do not fit shared memory. Pass shared_memory=False.")
