"""What the three multi-agent examples print when they finish."""

import sys

LEAST_GAIN = 0.1


def report(library, before, after):
    """Print each agent's mean score, and fail unless they have learnt something."""
    for agent in sorted(after):
        print(f"{library}: {agent:15} {before[agent]:6.3f} -> {after[agent]:6.3f}")
    if not after["investigator_0"] >= before["investigator_0"] + LEAST_GAIN:
        sys.exit(f"The investigator gained less than {LEAST_GAIN}. Try more --steps.")
    if not max(after.values()) >= LEAST_GAIN:
        sys.exit("No agent beats doing nothing by much. Try more --steps.")
