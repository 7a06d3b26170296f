"""A small learned reader of supporters' messages."""

from esc.reader.encoder import embed
from esc.reader.meaning import closeness, relevance, similarity
from esc.reader.reading import MOVES, Reading, content_words, read_message
from esc.reader.scan import Act
from esc.reader.spelling import split_sentences

__all__ = [
    "MOVES",
    "Act",
    "Reading",
    "closeness",
    "content_words",
    "embed",
    "read_message",
    "relevance",
    "similarity",
    "split_sentences",
]
