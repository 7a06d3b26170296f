"""Checks that a score can be earned by the real skill and by nothing less."""
