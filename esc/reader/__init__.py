"""The reader of supporters' messages."""

from esc.reader.encoder import embed
from esc.reader.model import MOVES
from esc.reader.reading import Act, Reading, read_message
from esc.reader.spelling import split_sentences
from esc.reader.vocabulary import content_words

__all__ = [
    "MOVES",
    "Act",
    "Reading",
    "content_words",
    "embed",
    "read_message",
    "split_sentences",
]
