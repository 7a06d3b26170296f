"""Writing files and datasets so that nothing is lost."""
