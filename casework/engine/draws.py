"""Random draws that depend on a key alone, so that they are the same on any machine.

`key_for(head.world, case, purpose)` names a draw: it can be made late, or twice, and never depends
on the order of play. `next_key(head)` is a stream for generators, which draw in a fixed order.
"""

import numpy as np

from casework.engine.compiler import inlined_rule, rule
from casework.engine.records import Floats, Head

# The constants of the SplitMix64 generator.
GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)
FIRST_MULTIPLIER = np.uint64(0xBF58476D1CE4E5B9)
SECOND_MULTIPLIER = np.uint64(0x94D049BB133111EB)
FIRST_INVERSE = np.uint64(pow(int(FIRST_MULTIPLIER), -1, 2**64))
SECOND_INVERSE = np.uint64(pow(int(SECOND_MULTIPLIER), -1, 2**64))


@inlined_rule
def scramble(key: np.uint64) -> np.uint64:
    # In plain Python the ufuncs wrap around silently, where `*` and `+` would warn.
    key = np.multiply(key ^ (key >> np.uint64(30)), FIRST_MULTIPLIER)
    key = np.multiply(key ^ (key >> np.uint64(27)), SECOND_MULTIPLIER)
    return np.uint64(key ^ (key >> np.uint64(31)))


@inlined_rule
def unscramble(key: np.uint64) -> np.uint64:
    """The number that `scramble` turns into this key."""
    key = np.multiply(key ^ (key >> np.uint64(31)) ^ (key >> np.uint64(62)), SECOND_INVERSE)
    key = np.multiply(key ^ (key >> np.uint64(27)) ^ (key >> np.uint64(54)), FIRST_INVERSE)
    return np.uint64(key ^ (key >> np.uint64(30)) ^ (key >> np.uint64(60)))


@inlined_rule
def key_for(parent: np.uint64, case: int, purpose: int) -> np.uint64:
    """64 random bits for one purpose of one case.

    Args:
        parent: The key to draw from, usually `head.world`.
        case: The case's row, below 2**31.
        purpose: A number of your own for each thing that is drawn, below 2**31.
    """
    position = (np.uint64(purpose) << np.uint64(32)) + np.uint64(case) + np.uint64(1)
    return scramble(np.add(parent, np.multiply(position, GOLDEN_GAMMA)))


@inlined_rule
def next_key(head: Head) -> np.uint64:
    """The next 64 random bits of this episode's stream."""
    head.stream = np.add(head.stream, GOLDEN_GAMMA)
    return scramble(head.stream)


@inlined_rule
def key_ahead(stream: np.uint64, skipped: int) -> np.uint64:
    """What `next_key` gives from this position of the stream, after `skipped` other keys."""
    return key_for(stream, skipped, 0)


@inlined_rule
def bits(key: np.uint64, first: int, count: int) -> int:
    """`count` bits of a key, starting at `first`: several small draws for the price of one."""
    return int(np.int64(key >> np.uint64(first))) & ((1 << count) - 1)


@inlined_rule
def uniform(key: np.uint64) -> float:
    """A number in [0, 1)."""
    return bits(key, 11, 53) / 2.0**53


@inlined_rule
def below(key: np.uint64, limit: int) -> int:
    """A whole number in [0, limit)."""
    return (bits(key, 33, 31) * int(limit)) >> 31


@rule
def pick(key: np.uint64, shares: Floats) -> int:
    """An index drawn by shares that add up to 1."""
    remaining = uniform(key)
    index = 0
    for position in range(len(shares) - 1):
        remaining -= np.float64(shares[position])
        index += 1 if remaining >= 0 else 0
    return index


@inlined_rule
def scrambled_id(head: Head, num_worlds: int) -> np.uint64:
    earlier_episodes = head.episode - np.uint64(1)
    position = np.add(scramble(head.seed), np.multiply(earlier_episodes, GOLDEN_GAMMA))
    if num_worlds == 0:
        return np.uint64(position)
    drawn = scramble(position) if earlier_episodes else head.seed
    return scramble(drawn % np.uint64(num_worlds))


@inlined_rule
def world_id(head: Head, num_worlds: int) -> np.uint64:
    """The seed whose first episode has the world that this lane is playing.

    For a seed's first episode, that is the seed itself. With `num_worlds` above 0, ids stay below
    it: a first episode takes the seed's remainder, and a later one draws its id.
    """
    return unscramble(scrambled_id(head, num_worlds))


@inlined_rule
def open_next_world(head: Head, num_worlds: int) -> None:
    """Move a lane to its seed's next episode, whatever happened in the last one."""
    head.episode += np.uint64(1)
    key = scramble(np.add(scrambled_id(head, num_worlds), GOLDEN_GAMMA))
    # The lowest bit is the split, so no test world is ever a training world.
    head.world = (key << np.uint64(1)) | np.uint64(head.test_split)
    head.stream = scramble(head.world)
