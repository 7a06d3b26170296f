"""The account as arrays, for learners."""
