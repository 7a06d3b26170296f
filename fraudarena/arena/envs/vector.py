"""Many matches as one Gymnasium vector environment, in which any policy can take any seat."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from casework.base_env import refuse_models
from casework.engine.batch import Batch, Outputs
from casework.engine.compiler import compile_driver
from casework.engine.records import Floats, Records
from casework.policy import Info
from casework.vector_env import VectorEnv
from fraudarena.arena import AUDITOR, INVESTIGATOR, ROLE_COUNT, ROLES, numeric
from fraudarena.arena.seats.games import SEATS
from fraudarena.arena.tasks import match_task


def _pay_out(heads: Records, rewards: Records) -> None:
    for lane in range(len(heads)):
        head = heads[lane]
        for role in range(ROLE_COUNT):
            rewards[lane, role] = head.scores[role] - head.paid_out[role]
            head.paid_out[role] = head.scores[role]


pay_out = compile_driver(_pay_out, "pay_out", "fraudarena")


class MatchBatch(Batch):
    rewards: Records  # of the last step: a row for each match, and a column for each role

    def step(self, actions: ArrayLike) -> Outputs:
        outputs = super().step(actions)
        self.rewards = np.empty((len(self.heads), ROLE_COUNT))
        pay_out(self.heads, self.rewards)
        return outputs


class ArenaVectorEnv(VectorEnv):
    """What `fraudarena.vector_env` returns. Its docstring describes the steps."""

    batch: MatchBatch

    def __init__(self, num_envs: int, task_id: Any = None, **options: Any) -> None:
        if options.get("render_mode"):
            raise ValueError("A batch of matches does not render. Use fraudarena.env().")
        super().__init__(SEATS[INVESTIGATOR].address, num_envs, task_id, **options)
        self.roles = ROLES
        names: Any = numeric.OBSERVATION_NAMES, numeric.ACTION_NAMES  # by role
        self.observation_names, self.action_names = names
        self._presence_keys = (*(key for key in self._presence_keys if key != "_score"), "_to_move")

    def step(self, actions: Any) -> tuple[Floats, Records, Records, Records, Info]:
        """Play one action in each match, for whoever is to move in it."""
        result = super().step(actions)
        info = result[-1]
        info["rewards"], info["_rewards"] = self.batch.rewards, info["_to_move"]
        return result

    def _info(self, outputs: Outputs, present: Records) -> Info:
        info = super()._info(outputs, present)
        del info["score"]  # each role has its own
        info["to_move"] = np.minimum(self.batch.heads["phase"], AUDITOR, dtype=np.int64)
        return info

    def _new_batch(self, tasks: Sequence[Any], split: str, num_threads: int) -> Batch:
        return MatchBatch(numeric.RULES, tasks, split, num_threads)

    def _dealt(self, task_id: Any) -> list[Any]:
        for one in task_id if isinstance(task_id, list | tuple) else [task_id]:
            if one not in self._tasks_by_id:
                task = match_task(one, self._settings)
                refuse_models(task)
                self._tasks_by_id[one] = task
        return super()._dealt(task_id)
