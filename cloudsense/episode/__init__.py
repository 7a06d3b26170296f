"""The audit with typed actions and observations, which text and servers play."""
