"""Training the roles against each other, and comparing the players."""
