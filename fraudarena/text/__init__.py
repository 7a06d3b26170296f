"""The review in words: prompts for models, and shorthand for people."""
