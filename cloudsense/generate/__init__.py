"""Drawing an account from the seed."""
