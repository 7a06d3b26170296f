"""Train one MaskablePPO for all three FraudArena agents, through SuperSuit's SB3 recipe."""

import argparse

import numpy as np
import supersuit
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecEnvWrapper

import fraudarena

ENV_COUNT = 16
TEST_MATCHES = 100
REWARD_SCALE = 10  # one move's reward is a small share of a score


class MasksFromInfos(VecEnvWrapper):
    """Hands MaskablePPO the masks, and with them whose turn it is: a waiting agent has one move."""

    def reset(self):
        observations = self.venv.reset()
        self.infos = self.venv.reset_infos
        return observations

    def step_wait(self):
        observations, rewards, dones, self.infos = self.venv.step_wait()
        return observations, rewards * REWARD_SCALE, dones, self.infos

    def has_attr(self, name):
        return name == "action_masks"

    def env_method(self, name):
        return [info["action_mask"] for info in self.infos]


def arena(task, split):
    return supersuit.agent_indicator_v0(fraudarena.parallel_env(task, flat=True, split=split))


def test_scores(model, task):
    env, scores = arena(task, "test"), []
    for seed in range(TEST_MATCHES):
        observations, infos = env.reset(seed=seed)
        while env.agents:
            mover = next(agent for agent in env.agents if infos[agent]["to_move"])
            mask = infos[mover]["action_mask"]
            action, _ = model.predict(observations[mover], action_masks=mask, deterministic=True)
            observations, *_, infos = env.step(dict.fromkeys(env.agents, int(action)))
        scores.append([infos[agent]["score"] for agent in env.possible_agents])
    return dict(zip(env.possible_agents, np.mean(scores, axis=0), strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", default="task_1")
    parser.add_argument("--steps", type=int, default=900_000, help="of all three agents together")
    args = parser.parse_args()

    envs = supersuit.pettingzoo_env_to_vec_env_v1(arena(args.task, "train"))
    envs = supersuit.concat_vec_envs_v1(envs, ENV_COUNT, base_class="stable_baselines3")
    settings = {"n_steps": 128, "batch_size": 1024, "n_epochs": 4, "learning_rate": 3e-3}
    model = MaskablePPO(
        "MlpPolicy", MasksFromInfos(envs), gamma=0.95, gae_lambda=0.8, ent_coef=0.01, **settings
    )
    for agent, score in test_scores(model.learn(args.steps), args.task).items():
        print(f"SuperSuit: {agent:15} {score:6.3f}")


if __name__ == "__main__":
    main()
