"""The named supporters: those that do the job, and those that fake it."""
