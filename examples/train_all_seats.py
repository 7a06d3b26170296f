"""Train a masked PPO for each of FraudArena's three seats, all in one batch of matches."""

import argparse
import time

import numpy as np
import torch
from torch import nn

import casework
import fraudarena

MATCHES, HORIZON = 1024, 48
EPOCHS, MINIBATCHES = 2, 8
DISCOUNT, TRACE_DECAY, CLIP = 0.98, 0.7, 0.2
ENTROPY_BONUSES = (0.05, 0.03, 0.05)  # by seat, at the start
# Added to the first logits of actions that start so. Cover pays only in bulk, so a fraudster that
# begins with uniform play gives up before it finds that out, and leaves the auditor no work.
HEAD_START = {"cover": 3.0, "commit": -4.0, "end_turn": -3.0}
REWARD_SCALE = 10  # one move's reward is a small share of a score
LEARNING_RATE = 3e-3


class Seat(nn.Module):
    def __init__(self, inputs, action_names):
        super().__init__()
        layers = nn.Linear(inputs, 64), nn.ReLU(), nn.Linear(64, 64), nn.ReLU()
        self.network = nn.Sequential(*layers, nn.Linear(64, len(action_names) + 1))
        for output, name in enumerate(action_names, 1):
            self.network[-1].bias.data[output] += sum(
                bias for start, bias in HEAD_START.items() if name.startswith(start)
            )
        self.optimiser = torch.optim.Adam(self.parameters(), LEARNING_RATE, fused=True)

    def forward(self, observations, masks):
        """The log-probability of each action, and the value."""
        out = self.network(observations)
        return out[..., 1:].masked_fill(masks == 0, -1e9).log_softmax(-1), out[..., 0]

    def play(self, observation, info):
        with torch.no_grad():
            return int(self(*map(torch.as_tensor, (observation, info["action_mask"])))[0].argmax())

    def learn(self, bonus, observations, masks, actions, old_logs, advantages, returns):
        advantages = (advantages - advantages.mean()) / (advantages.std(correction=0) + 1e-8)
        for _ in range(EPOCHS):
            for rows in torch.randperm(len(actions)).chunk(MINIBATCHES):
                logs, values = self(observations[rows], masks[rows])
                ratio = (logs.gather(1, actions[rows, None])[:, 0] - old_logs[rows]).exp()
                clipped = ratio.clamp(1 - CLIP, 1 + CLIP)
                gain = torch.min(ratio * advantages[rows], clipped * advantages[rows])
                entropy = -(logs.exp() * logs).sum(1)
                loss = 0.5 * (values - returns[rows]) ** 2 - gain - bonus * entropy
                self.optimiser.zero_grad()
                loss.mean().backward()
                self.optimiser.step()


@torch.no_grad()
def collect(envs, seats, observations, info):
    """Play HORIZON steps. Each seat's network moves in the matches where it is to move."""
    steps = []
    for _ in range(HORIZON):
        seen, masks, movers = map(
            torch.as_tensor, (observations, info["action_mask"], info["to_move"])
        )
        logs, values = torch.empty(masks.shape), torch.empty(MATCHES)
        for role, seat in enumerate(seats):
            rows = (movers == role).nonzero()[:, 0]
            logs[rows], values[rows] = seat(seen[rows], masks[rows])
        actions = torch.multinomial(logs.exp(), 1)
        observations, _, ended, _, info = envs.step(actions[:, 0].numpy())
        rewards = torch.as_tensor(info["rewards"] * REWARD_SCALE).float()
        chosen = actions[:, 0], logs.gather(1, actions)[:, 0]
        steps.append((seen, masks, *chosen, movers, values, rewards, torch.as_tensor(ended)))
    return [torch.stack(column) for column in zip(*steps, strict=True)], observations, info


def advantages_of(moved, values, rewards, ended):
    """One seat's advantages. Its step lasts until its next move, and earns all that comes between.

    A last move whose step has not ended yet is marked as not usable.
    """
    advantages, usable = torch.zeros_like(values), torch.zeros_like(moved)
    earned, ahead, known = torch.zeros(MATCHES), torch.zeros(MATCHES), torch.zeros(MATCHES).bool()
    for step in reversed(range(HORIZON)):
        going_on = ~ended[step]
        earned, ahead, known = (
            earned * going_on + rewards[step],
            ahead * going_on,
            known | ~going_on,
        )
        usable[step] = moved[step] & known
        advantages[step] = (earned + DISCOUNT * ahead - values[step]) * usable[step]
        ahead = torch.where(moved[step], values[step] + TRACE_DECAY * advantages[step], ahead)
        earned, known = earned * ~moved[step], known | moved[step]
    return advantages, usable


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--task", default="task_2")
    parser.add_argument("--steps", type=int, default=8_000_000)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    torch.manual_seed(args.seed)
    torch.set_num_threads(1)

    settings = {"task_id": args.task, "audit": "appeal"}
    envs = fraudarena.vector_env(MATCHES, autoreset_mode="SameStep", **settings)
    seats = [Seat(envs.single_observation_space.shape[0], names) for names in envs.action_names]
    observations, info = envs.reset(seed=args.seed * MATCHES)
    updates = max(args.steps // (MATCHES * HORIZON), 1)
    for update in range(updates):
        (*moves, movers, values, rewards, ended), observations, info = collect(
            envs, seats, observations, info
        )
        left = 1 - update / updates
        for role, seat in enumerate(seats):
            advantages, usable = advantages_of(movers == role, values, rewards[..., role], ended)
            seat.optimiser.param_groups[0]["lr"] = LEARNING_RATE * left
            if usable.any():
                own = (data[usable] for data in (*moves, advantages, advantages + values))
                seat.learn(ENTROPY_BONUSES[role] * left, *own)
        if update % 20 == 19:
            scores = rewards.sum((0, 1)) / REWARD_SCALE / ended.sum().clamp(min=1)
            print(
                f"{time.process_time():4.0f} CPU-seconds: {np.round(scores.numpy(), 2)}", flush=True
            )

    print("Test scores against reference opponents:")
    for role, seat in zip(envs.roles, seats, strict=True):
        trained, reference = (
            casework.evaluate("fraudarena:FraudArenaRole-v0", policy, role=role, **settings).mean
            for policy in (seat.play, "reference")
        )
        print(f"{role:13} trained {trained:.3f}, reference {reference:.3f}")


if __name__ == "__main__":
    main()
