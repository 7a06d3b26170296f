"""ESC over HTTP."""

from wrappers.esc.client import ESCClient

__all__ = ["ESCClient"]
