import os
import subprocess
import sys
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.mark.slow
def test_no_rule_reaches_outside_its_arrays(game, tmp_path):
    """Compiled code checks no bounds, so the property tests run once more with checks on."""
    checked = {**os.environ, "NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(tmp_path)}
    files = [HERE / f"test_{name}.py" for name in ("episodes", "views", "batches")]
    command = [sys.executable, "-m", "pytest", "-q", "-k", game.name, *files]
    result = subprocess.run(command, env=checked, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-4000:]
