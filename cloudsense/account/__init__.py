"""A user's own account: reading its files, and turning them into the tables of the rules."""
