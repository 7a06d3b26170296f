"""CloudSense over HTTP."""

from wrappers.cloudsense.client import CloudSenseClient

__all__ = ["CloudSenseClient"]
