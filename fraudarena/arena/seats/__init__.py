"""One role as a single-agent game, with the other two played for it."""
