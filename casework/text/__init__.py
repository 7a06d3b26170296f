"""Reading what a model or a person typed as an action."""
