"""What each question and decision does, and what it earns."""
