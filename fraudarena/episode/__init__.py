"""The review with typed actions and observations, which text and servers play."""
