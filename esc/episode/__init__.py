"""The conversation in words, which the text view and the server play."""
