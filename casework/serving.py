"""What `casework serve` hands to a server, which it finds through an entry point."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from casework.engine.lanes import Split

ENTRY_POINT_GROUP = "casework.servers"


@dataclass(frozen=True)
class Options:
    host: str = "127.0.0.1"
    port: int | None = None  # None is the protocol's own port, and 0 any free one
    split: Split = "train"  # for a reset that names none
    task_id: str | None = None  # likewise
    settings: Mapping[str, Any] = field(default_factory=dict)  # overrides for every task
    token: str | None = None
    origins: tuple[str, ...] = ()  # other sites whose pages may call this server
    max_episodes: int = 2048  # HTTP episodes in play, and as many matches
    max_sockets: int = 4096
    idle_seconds: float = 1800
    ping_seconds: float = 20


class Server(Protocol):
    def run(self, options: Options) -> None:
        """Serve until interrupted."""
