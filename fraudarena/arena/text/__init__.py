"""The match in words: prompts for models, and shorthand for people."""
