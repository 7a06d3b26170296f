"""One role's seat as a single-agent game: the other two are played inside each compiled step."""

from dataclasses import replace
from typing import Annotated

from casework.engine.compiler import inlined_rule, rule
from casework.engine.draws import below, key_for
from casework.engine.records import Float32Array, Floats, Int32, UInt8, UInt8Array
from fraudarena.arena import ROLE_COUNT, numeric
from fraudarena.arena.baselines.compiled import STRATEGY_COUNT, Mind, Playbook, choose, forget
from fraudarena.arena.numeric import ACTION_NAMES, OBSERVATION_NAMES, OBSERVATION_SIZE
from fraudarena.arena.rules import turns
from fraudarena.arena.seats.network import LAYERS, NETWORK_SHAPE, WIDTH, best_action
from fraudarena.arena.state import CHOICE, OPPONENT, MatchAds, MatchHead, MatchSettings

LARGEST_POOL = 16
MOST_NETWORKS = (ROLE_COUNT - 1) * LARGEST_POOL


class SeatSettings(MatchSettings):
    role: UInt8
    playbook: Playbook
    # For each role, the players that it is drawn from: strategies, and past them networks.
    pools: Annotated[UInt8Array, ROLE_COUNT, LARGEST_POOL]
    pool_sizes: Annotated[UInt8Array, ROLE_COUNT]
    networks: Annotated[Float32Array, MOST_NETWORKS, *NETWORK_SHAPE]
    rectified: Annotated[UInt8Array, MOST_NETWORKS]


class SeatHead(MatchHead):
    opponent_moves: Int32
    # Scratch space for the opponents.
    seen: Annotated[Float32Array, OBSERVATION_SIZE]
    work: Annotated[Float32Array, LAYERS, WIDTH]
    mind: Mind


@inlined_rule
def drawn_opponent(head: MatchHead, role: int, pool_size: int) -> int:
    """Which of a pool plays this role in this match."""
    return below(key_for(head.world, role, OPPONENT), pool_size)


@rule
def play_opponents(task: SeatSettings, head: SeatHead, ads: MatchAds) -> float:
    """Play on to the learner's next move or the end, and return what the learner has gained."""
    while head.phase != task.role and not head.done:
        role = head.phase
        player = task.pools[role, drawn_opponent(head, role, task.pool_sizes[role])]
        numeric.observe(task, head, ads, role, head.seen)
        legal = numeric.legal(task, head, ads)
        if player < STRATEGY_COUNT:
            key = key_for(head.world, head.opponent_moves, CHOICE)
            action = choose(task.playbook, head.mind, role, player, head.seen, legal, key)
        else:
            network = player - STRATEGY_COUNT
            weights, rectified = task.networks[network], task.rectified[network] == 1
            action = best_action(weights, rectified, head.seen, legal, head.work)
        head.opponent_moves += 1
        numeric.move(task, head, ads, action)
    return float(head.scores[task.role] - head.score)


@rule
def start(task: SeatSettings, head: SeatHead, ads: MatchAds, tables: tuple[()]) -> None:
    turns.start(task, head, ads, tables)
    head.opponent_moves = 0
    if task.campaigns:
        forget(head.mind)
    play_opponents(task, head, ads)


@rule
def act(task: SeatSettings, head: SeatHead, ads: MatchAds, action: int) -> float:
    numeric.move(task, head, ads, action)
    return play_opponents(task, head, ads)


@rule
def refuse(task: SeatSettings, head: SeatHead, ads: MatchAds) -> float:
    numeric.stumble(task, head, ads)
    return play_opponents(task, head, ads)


@inlined_rule
def observe(task: SeatSettings, head: SeatHead, ads: MatchAds, out: Floats) -> None:
    numeric.observe(task, head, ads, task.role, out)


# The three differ only in their names, so they share one compilation.
SEAT_RULES = tuple(
    replace(
        numeric.RULES,
        head=SeatHead,
        start=start,
        act=act,
        refuse=refuse,
        observe=observe,
        observation_names=OBSERVATION_NAMES[role],
        action_names=ACTION_NAMES[role],
    )
    for role in range(ROLE_COUNT)
)
