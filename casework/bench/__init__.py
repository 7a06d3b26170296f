"""The benchmark suite: planning runs, playing them in parallel, and reporting their results."""
