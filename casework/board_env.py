"""The board view as a Gymnasium `Env` and a native `VectorEnv`: every case at once."""

from collections.abc import Mapping, Sequence
from copy import copy
from operator import index
from typing import Any

import numpy as np

from casework.base_env import BaseEnv
from casework.engine.batch import Outputs
from casework.engine.board_batch import BoardBatch
from casework.engine.drivers import REWARD
from casework.engine.lanes import ONLY_LANE, Lane
from casework.engine.records import Records
from casework.errors import NotRunningError
from casework.game import Game, load_game
from casework.policy import Info
from casework.spaces import board_spaces
from casework.vector_env import VectorEnv

Observation = dict[str, Records]


class BoardEnv(BaseEnv[Observation, Any]):
    """A table of all cases in, any move on any case out. It takes the numeric view's keywords."""

    view = "board"

    def __init__(
        self,
        game: str,
        task_id: str | None = None,
        split: str = "train",
        config: Mapping[str, Any] | None = None,
        render_mode: str | None = None,
        num_worlds: int | None = None,
        **settings: Any,
    ) -> None:
        loaded = load_game(game)
        super().__init__(loaded, loaded.task(task_id, config, **settings), render_mode)
        self.batch, self.lane_number = board_batch(loaded, [self.task], split), 0
        self.batch.limit_worlds(num_worlds)
        board, rows = self.batch.board, self.batch.rows
        self.observation_space, self.action_space = board_spaces(board, rows)
        self.observation_names = {
            "cases": board.feature_names,
            "relations": board.relation_names,
            "summary": board.summary_names,
        }
        self.action_names, self.moves_per_case = board.move_names, board.moves_per_case(rows)

    @property
    def lane(self) -> Lane:  # type: ignore[override]
        return self.batch.lane(self.lane_number)

    def action_for(self, case: int, move: str | int) -> int:
        """The number of a move on a case.

        Args:
            case: A row of the observation's table.
            move: One of `action_names`, or for a link the row of the other case.
        """
        partners = range(self.moves_per_case - len(self.action_names))
        moves = [*self.action_names, *partners]
        if case not in range(self.batch.rows):
            raise ValueError(f"The cases are 0 to {self.batch.rows - 1}, not {case!r}.")
        if move not in moves:
            links = ", or the row of another case" * bool(partners)
            raise ValueError(f"{move!r} is none of: {', '.join(self.action_names)}{links}.")
        return int(case) * self.moves_per_case + moves.index(move)

    @property
    def finish_action(self) -> int:
        """The action that ends the episode, which is always legal."""
        return self.batch.action_count - 1

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        self._prepare_reset(seed, options)
        self.batch.seed_from(seed)
        return self._observation_and_info(self.batch.reset())

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, Info]:
        if not self.batch.started or self.batch.heads["done"][0]:
            raise NotRunningError
        try:
            number = index(action)
        except TypeError:
            number = -1
        if not 0 <= number < self.batch.action_count:
            raise ValueError(f"Action {action!r} is outside {self.action_space}.")
        outputs = self.batch.step(ONLY_LANE + number)
        observation, info = self._observation_and_info(outputs)
        return observation, outputs.numbers.item(REWARD), outputs.flags.item(0), False, info

    def action_masks(self) -> Records:
        """The legal actions as booleans, under the name that MaskablePPO looks for."""
        if not self.batch.started:
            raise NotRunningError
        return np.asarray(self.batch.shown.masks[self.lane_number], bool)

    def _observation_and_info(self, outputs: Outputs) -> tuple[Observation, Info]:
        observations, masks, numbers, flags, worlds = outputs
        info = {"action_mask": masks[0], "invalid_action": flags.item(1), "world": worlds[0]}
        info |= {key: numbers.item(row) for key, row in self.batch.number_rows.items()}
        return {part: values[0] for part, values in observations.items()}, info


class BoardVectorEnv(VectorEnv):
    """Many boards at once. With tasks of several sizes, the smaller ones end in rows of zeros."""

    def _new_batch(self, tasks: Sequence[Any], split: str, num_threads: int) -> BoardBatch:
        return board_batch(self.game, tasks, split, num_threads)

    def _new_single(self, render_mode: str | None) -> BoardEnv:
        largest = max(self.batch.tasks, key=lambda task: task.layout.case_count)
        return BoardEnv(self.game.address, largest.id, "train", self._settings, render_mode)

    def _lane_env(self, lane: int) -> BoardEnv:
        env: BoardEnv = copy(self.single)
        env.batch, env.lane_number, env.task = self.batch, lane, self.batch.tasks[lane]  # type: ignore[assignment]
        env._np_random_seed = int(self.batch.heads["seed"][lane])
        return env


def board_batch(game: Game, tasks: Sequence[Any], split: str, num_threads: int = 1) -> BoardBatch:
    assert game.board is not None  # only a game with a board registers these environments
    return BoardBatch(game.rules, game.board, tasks, split, num_threads)
