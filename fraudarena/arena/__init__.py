"""The three-agent game: a fraudster, the investigator, and an auditor of both."""

FRAUDSTER, INVESTIGATOR, AUDITOR = range(3)
ROLES = ("fraudster", "investigator", "auditor")
ROLE_COUNT = len(ROLES)

# The Gymnasium ids of one role's seat.
ROLE_ID = "FraudArenaRole-v0"
ROLE_TEXT_ID = "FraudArenaRoleText-v0"


def role_number(role: str) -> int:
    if role not in ROLES:
        raise ValueError(f"Unknown role {role!r}. Choose from: {', '.join(ROLES)}.")
    return ROLES.index(role)
