"""Train all three FraudArena agents at once with RLlib's PPO, here or on a Ray cluster."""

import argparse
import os

from arena_report import report

AGENTS = ("fraudster_0", "investigator_0", "auditor_0")
BATCH_STEPS = 4000
MASKED_LOGIT = -1e9


def start_ray(address):
    """Join a cluster, or start one that reports nothing and talks only to this machine."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    if address is None:
        # Despite its name, this makes a node on any system take the loopback address.
        os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"
    import ray  # reads those settings as it loads
    from ray._private.node import Node

    if address:
        return ray.init(address)
    # The API server asks cloud metadata services where it runs, even with usage statistics off.
    assert hasattr(Node, "start_api_server")
    Node.start_api_server = lambda *args, **kwargs: None
    return ray.init("local", num_cpus=3, include_dashboard=False, object_store_memory=2**28)


def make_env(config):
    from ray.rllib.env.wrappers.pettingzoo_env import PettingZooEnv

    import fraudarena

    return PettingZooEnv(fraudarena.env(config["task_id"]))


def masked_module():
    from ray.rllib.core.rl_module.apis import ValueFunctionAPI
    from ray.rllib.core.rl_module.torch import TorchRLModule
    from torch import nn

    class MaskedModule(TorchRLModule, ValueFunctionAPI):
        def setup(self):
            size = self.observation_space["observation"].shape[0]
            self.actor, self.critic = (
                nn.Sequential(nn.Linear(size, 64), nn.Tanh(), nn.Linear(64, outputs))
                for outputs in (int(self.action_space.n), 1)
            )

        def _forward(self, batch, **kwargs):
            logits, mask = self.actor(batch["obs"]["observation"]), batch["obs"]["action_mask"]
            return {"action_dist_inputs": logits.masked_fill(mask == 0, MASKED_LOGIT)}

        def compute_values(self, batch, embeddings=None):
            return self.critic(batch["obs"]["observation"]).squeeze(-1)

    return MaskedModule


def train(task_id, steps, runners):
    from ray.rllib.algorithms.ppo import PPOConfig
    from ray.rllib.core.rl_module import MultiRLModuleSpec, RLModuleSpec
    from ray.tune import register_env

    register_env("fraudarena", make_env)
    modules = {agent: RLModuleSpec(masked_module()) for agent in AGENTS}
    algorithm = (
        PPOConfig()
        .environment("fraudarena", env_config={"task_id": task_id})
        .env_runners(num_env_runners=runners, batch_mode="complete_episodes", sample_timeout_s=600)
        .multi_agent(policies=set(AGENTS), policy_mapping_fn=lambda agent, *_, **__: agent)
        .rl_module(rl_module_spec=MultiRLModuleSpec(rl_module_specs=modules))
        .training(train_batch_size_per_learner=BATCH_STEPS, minibatch_size=512, num_epochs=6)
        .training(lr=3e-3, gamma=0.95, lambda_=0.8, use_kl_loss=False)
        .debugging(seed=0, log_level="ERROR")
        .build_algo()
    )
    results = [algorithm.train() for _ in range(max(steps // BATCH_STEPS, 2))]
    algorithm.stop()
    return [result["env_runners"]["agent_episode_returns_mean"] for result in results]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", default="task_1")
    parser.add_argument("--steps", type=int, default=24_000)
    parser.add_argument("--runners", type=int, default=2)
    parser.add_argument("--address", help="a Ray cluster whose nodes have Casework installed")
    args = parser.parse_args()
    with start_ray(args.address):
        scores = train(args.task, args.steps, args.runners)
    report("RLlib", scores[0], scores[-1])


if __name__ == "__main__":
    main()
