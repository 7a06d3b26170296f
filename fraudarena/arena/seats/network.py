"""A trained model as an opponent inside compiled code: its weights, and a forward pass."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from casework.engine.compiler import compile_driver, inlined_rule, rule
from casework.engine.records import Floats
from fraudarena.arena import ROLE_ID, ROLES
from fraudarena.arena.numeric import ACTION_COUNT, OBSERVATION_SIZE

# Stable-Baselines3's default policy. Each layer has a row of weights for each input, and then
# a row of biases. Smaller layers are padded with zeros.
LAYERS = 3
WIDTH = 64
NETWORK_SHAPE = (LAYERS, WIDTH + 1, WIDTH)


class Network(NamedTuple):
    weights: Floats
    rectified: bool  # ReLU between the layers, in place of tanh


def network_of(model: Any, role: int) -> Network:
    """The policy of a PPO, MaskablePPO, A2C or DQN model, or of a file that holds one."""
    if isinstance(model, str | Path):
        from casework.training.saved import load_model

        model = load_model(model, f"fraudarena:{ROLE_ID}", ROLES[role])
    from torch import nn

    policy = model.policy
    if hasattr(policy, "q_net"):
        modules = list(policy.q_net.q_net)
    else:
        modules = [*policy.mlp_extractor.policy_net, policy.action_net]
    layers, activations = modules[::2], {type(module) for module in modules[1::2]}
    if (
        len(layers) != LAYERS
        or activations not in ({nn.Tanh}, {nn.ReLU})
        or (layers[0].in_features, layers[-1].out_features) != (OBSERVATION_SIZE, ACTION_COUNT)
        or max(layer.out_features for layer in layers) > WIDTH
    ):
        raise ValueError(
            f"An opponent model needs FraudArena's spaces and two tanh or ReLU layers of at most "
            f"{WIDTH} units, as MlpPolicy has. Play any other through fraudarena.env()."
        )
    weights = np.zeros(NETWORK_SHAPE, np.float32)
    for rows, layer in zip(weights, layers, strict=True):
        rows[: layer.in_features, : layer.out_features] = layer.weight.detach().cpu().numpy().T
        rows[WIDTH, : layer.out_features] = layer.bias.detach().cpu().numpy()
    return Network(weights, rectified=activations == {nn.ReLU})


@rule
def best_action(weights: Floats, rectified: bool, seen: Floats, legal: int, work: Floats) -> int:
    """The legal action that the network rates highest. `work` has a row for each layer."""
    apply_layer(weights[0], seen, OBSERVATION_SIZE, work[0])
    for layer in range(1, LAYERS):
        below = work[layer - 1]
        for unit in range(WIDTH):
            below[unit] = max(below[unit], 0) if rectified else np.tanh(below[unit])
        apply_layer(weights[layer], below, WIDTH, work[layer])
    ratings, best = work[LAYERS - 1], -1
    for action in range(ACTION_COUNT):
        if legal >> action & 1 and (best < 0 or ratings[action] > ratings[best]):
            best = action
    return best


@inlined_rule
def apply_layer(rows: Floats, inputs: Floats, input_count: int, out: Floats) -> None:
    for unit in range(WIDTH):
        out[unit] = rows[WIDTH, unit]
    for position in range(input_count):
        value = inputs[position]
        if value != 0:
            for unit in range(WIDTH):
                out[unit] += value * rows[position, unit]


def _best_action_from_python(
    weights: Floats, rectified: bool, seen: Floats, legal: int, work: Floats
) -> int:
    return best_action(weights, rectified, seen, legal, work)


compiled_best_action = compile_driver(_best_action_from_python, "network", "fraudarena")
