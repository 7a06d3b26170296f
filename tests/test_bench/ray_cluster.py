"""A Ray cluster that talks to loopback alone. Prints its address, and runs until stdin closes."""

import os
import sys

ENVIRONMENT = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # Despite its name, this makes a node on any system take the loopback address.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
}


def main():
    os.environ.update(ENVIRONMENT)
    import ray
    from ray._private.node import Node

    # The API server asks cloud metadata services where it runs, even with usage statistics off.
    assert hasattr(Node, "start_api_server")
    Node.start_api_server = lambda *args, **kwargs: None
    options = {"include_dashboard": False, "object_store_memory": 100 * 2**20}
    with ray.init("local", num_cpus=2, num_gpus=0, **options) as cluster:
        print(cluster.address_info["gcs_address"], flush=True)
        sys.stdin.read()


if __name__ == "__main__":
    main()
