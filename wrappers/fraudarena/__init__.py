"""FraudArena over WebSocket and HTTP."""

from wrappers.fraudarena.client import AdFraudEnv
from wrappers.fraudarena.match_client import (
    AuditorClient,
    FraudsterClient,
    InvestigatorClient,
    MatchClient,
    MultiAgentProtocolError,
)

__all__ = [
    "AdFraudEnv",
    "AuditorClient",
    "FraudsterClient",
    "InvestigatorClient",
    "MatchClient",
    "MultiAgentProtocolError",
]
