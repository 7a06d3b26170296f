"""Training with Stable-Baselines3. Importing this package needs the `train` extra."""

from casework.extras import require_extra

require_extra("train")
