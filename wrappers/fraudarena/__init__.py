"""FraudArena over WebSocket and HTTP."""

from wrappers.fraudarena.client import (
    AdFraudEnv,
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
