"""Train all three FraudArena agents at once with TorchRL's PPO and critics that see `state()`."""

import argparse

import torch
from arena_report import report
from tensordict.nn import TensorDictModule, TensorDictSequential
from torchrl.collectors import Collector
from torchrl.envs import PettingZooWrapper
from torchrl.modules import MLP, MaskedCategorical, ProbabilisticActor
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value.functional import vec_generalized_advantage_estimate

import fraudarena

BATCH_STEPS = 1000
EPOCHS = 8


class Learner:
    """One agent's actor and critic. TorchRL keeps each agent's data in a group of its name."""

    def __init__(self, env, agent):
        self.agent = agent
        sight = (agent, "observation", "observation")
        size, actions = env.observation_spec[sight].shape[-1], env.action_space(agent).n
        logits = TensorDictModule(MLP(size, actions, num_cells=[64, 64]), sight, (agent, "logits"))
        self.actor = ProbabilisticActor(
            logits,
            in_keys={"logits": (agent, "logits"), "mask": (agent, "action_mask")},
            out_keys=[(agent, "action")],
            distribution_class=MaskedCategorical,
            return_log_prob=True,
            log_prob_key=(agent, "log_prob"),
        )
        value = MLP(env.observation_spec["state"].shape[-1], 1, num_cells=[64, 64])
        self.critic = TensorDictModule(value, "state", "state_value")
        self.loss = ClipPPOLoss(self.actor, self.critic, normalize_advantage=True)
        self.loss.set_keys(action=(agent, "action"), sample_log_prob=(agent, "log_prob"))
        self.optimiser = torch.optim.Adam(self.loss.parameters(), lr=3e-3)

    def learn(self, batch):
        # Rewards also arrive on others' moves, so advantages are taken over every step.
        with torch.no_grad():
            values = self.critic(batch)["state_value"], self.critic(batch["next"])["state_value"]
            rewards, dones = batch["next", self.agent, "reward"][:, 0], batch["next", "done"]
            advantage, target = vec_generalized_advantage_estimate(
                0.95, 0.8, *values, rewards, dones
            )
        batch.update({"advantage": advantage[:, None], "value_target": target})
        own_moves = batch[batch[self.agent, "mask"][:, 0]]
        for _ in range(EPOCHS):
            losses = self.loss(own_moves)
            self.optimiser.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            self.optimiser.step()


def final_scores(batches, agents):
    steps = torch.cat(batches)["next"]
    ends = steps[steps["done"][:, 0]]
    return {agent: ends[agent, "info", "score"].mean().item() for agent in agents}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", default="task_1")
    parser.add_argument("--steps", type=int, default=8_000)
    args = parser.parse_args()
    torch.manual_seed(0)

    arena = fraudarena.env(args.task)
    agents = arena.possible_agents
    groups = {agent: [agent] for agent in agents}
    env = PettingZooWrapper(arena, group_map=groups, use_mask=True, return_state=True, seed=0)
    learners = [Learner(env, agent) for agent in agents]
    policy = TensorDictSequential(*(learner.actor for learner in learners))
    batches = []
    for batch in Collector(
        env,
        policy,
        frames_per_batch=BATCH_STEPS,
        total_frames=args.steps,
        auto_register_policy_transforms=False,
    ):
        batches.append(batch.clone())
        for learner in learners:
            learner.learn(batch.clone())
    report("TorchRL", final_scores(batches[:1], agents), final_scores(batches[-2:], agents))


if __name__ == "__main__":
    main()
