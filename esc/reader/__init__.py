"""A small learned reader of supporters' messages."""

from esc.reader.reading import MOVES, Act, Reading, content_words, read_message

__all__ = ["MOVES", "Act", "Reading", "content_words", "read_message"]
