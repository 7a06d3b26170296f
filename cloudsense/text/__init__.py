"""The audit in words: prompts for models, and shorthand for people."""
