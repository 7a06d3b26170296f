"""A small learned reader of supporters' messages."""

from esc.reader.reading import MOVES, Reading, content_words, read_message
from esc.reader.scan import Act

__all__ = ["MOVES", "Act", "Reading", "content_words", "read_message"]
