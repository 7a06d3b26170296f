"""The queue as arrays, for learners."""
