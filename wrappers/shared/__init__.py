"""What the three servers and their clients have in common."""
