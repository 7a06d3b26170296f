"""The ten types of flag. A set of them is a bitset, with bit i for type i."""

from casework.engine.compiler import inlined_rule

# fmt: off
(
    MISCALIBRATION, BIAS, MISSING_CITATION, INCOHERENT_RATIONALE, INCONSISTENCY,
    TEMPLATE_REPETITION, GIBBERISH, MARKET_IMPLAUSIBLE, BRANDING_ANOMALY, PARAMETER_MISMATCH,
) = range(10)
FLAG_TYPES = (
    "miscalibration", "bias", "missing_citation", "incoherent_rationale", "inconsistency",
    "template_repetition", "gibberish", "market_implausible", "branding_anomaly",
    "parameter_mismatch",
)
# fmt: on
FLAG_COUNT = len(FLAG_TYPES)

# The first two concern the review as a whole, and the rest one ad each.
FIRST_AD_FLAG = MISSING_CITATION
# The first five are the investigator's faults (track A), and the rest the fraudster's (track B).
FIRST_FRAUDSTER_FLAG = TEMPLATE_REPETITION
# The last four need free-written text, so they cannot occur in the numeric view.
FIRST_TEXT_FLAG = GIBBERISH


@inlined_rule
def count_members(members: int) -> int:
    """The size of a bitset."""
    count, rest = 0, int(members)
    while rest:
        count, rest = count + 1, rest & rest - 1
    return count
