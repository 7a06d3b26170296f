"""Train all three FraudArena agents at once with Tianshou's multi-agent DQN."""

import argparse
import logging

import numpy as np
import torch
from arena_report import report
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.multiagent.marl import MultiAgentOffPolicyAlgorithm
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv, PettingZooEnv
from tianshou.trainer import OffPolicyTrainerParams
from tianshou.utils.net.common import Net

import fraudarena

ENV_COUNT = 16
TEST_MATCHES = 32


class TurnDQN(DQN):
    """Looks ahead only to the end of its turn.

    Past that, Tianshou would value another agent's observation, and all three learn to pass.
    """

    def _target_q(self, buffer, indices):
        same_turn = buffer.obs.agent_id[indices] == buffer.obs_next.agent_id[indices]
        return super()._target_q(buffer, indices) * torch.as_tensor(same_turn)


def dqn(env):
    size = env.observation_space["observation"].shape
    network = Net(state_shape=size, action_shape=env.action_space.n, hidden_sizes=[64, 64])
    policy = DiscreteQLearningPolicy(model=network, action_space=env.action_space, eps_training=0.3)
    optimiser = AdamOptimizerFactory(lr=1e-3)
    return TurnDQN(policy=policy, optim=optimiser, gamma=0.8, target_update_freq=50)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", default="task_1")
    parser.add_argument("--steps", type=int, default=30_000)
    args = parser.parse_args()
    # Tianshou remarks on every batch of returns that has a column for each agent.
    logging.getLogger("tianshou").setLevel(logging.ERROR)
    torch.manual_seed(0)
    np.random.seed(0)

    def envs(split):
        vector = DummyVectorEnv(
            [lambda: PettingZooEnv(fraudarena.env(args.task, split=split))] * ENV_COUNT
        )
        vector.seed(0)
        return vector

    env = PettingZooEnv(fraudarena.env(args.task))
    agents = MultiAgentOffPolicyAlgorithm(algorithms=[dqn(env) for _ in env.agents], env=env)
    collector = Collector(
        agents, envs("train"), VectorReplayBuffer(50_000, ENV_COUNT), exploration_noise=True
    )
    tester = Collector(agents, envs("test"))

    def scores(random):
        played = tester.collect(n_episode=TEST_MATCHES, random=random, reset_before_collect=True)
        return dict(zip(env.agents, played.returns.mean(axis=0).round(3).tolist(), strict=True))

    before = scores(random=True)
    agents.run_training(
        OffPolicyTrainerParams(
            training_collector=collector,
            max_epochs=1,
            epoch_num_steps=args.steps,
            collection_step_num_env_steps=10 * ENV_COUNT,
            update_step_num_gradient_steps_per_sample=0.02,
            batch_size=512,
            show_progress=False,
            verbose=False,
        )
    )
    report("Tianshou", before, scores(random=False))


if __name__ == "__main__":
    main()
