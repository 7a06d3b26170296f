"""What a supporter's move does to the seeker, and what it earns."""
