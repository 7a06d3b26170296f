"""The match as PettingZoo environments."""
