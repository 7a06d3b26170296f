import os
from pathlib import Path

from hypothesis import settings

# Through the environment, so that subprocesses find the example environment too.
EXAMPLES = Path(__file__).parents[1] / "examples"
os.environ["PYTHONPATH"] = os.pathsep.join([str(EXAMPLES), os.environ.get("PYTHONPATH", "")])
os.environ["OMP_NUM_THREADS"] = "1"  # test workers already use every core

# No deadline, because the first example may wait for the compiler.
settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
