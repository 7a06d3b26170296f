"""Give each word a stem and a class, so that a word the corpus lacks acts like its kin."""

import tomllib
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from esc.reader.spelling import Speller, split_words, stem

DATA = Path(__file__).with_name("data")
WORDS_FILE = DATA / "words.txt"  # The corpus's, commonest first. Training writes it.
REMEMBERED_WORDS = 50_000
MARKS = (".", ",", "?")
PREFIX_LETTERS = 5
SUFFIX_LETTERS = 2
# A word of no class is classed by its ending, which hints at its part of speech.
TELLING_ENDINGS = (
    "ing", "ed", "ly", "ion", "ness", "ment", "ful", "less", "ous", "ive", "ble", "s",
)  # fmt: skip


class Token(NamedTuple):
    """A word or a mark, described from the most exact level to the most general."""

    word: str
    stem: str = ""
    group: str = ""  # Its class in the lexicon. A mark has none.
    family: str = ""  # A class of classes.
    prefix: str = ""
    suffix: str = ""
    is_content: bool = False


class Vocabulary:
    """The lexicon's words and the corpus's."""

    def __init__(self) -> None:
        lexicon = tomllib.loads((DATA / "lexicon.toml").read_text(encoding="utf-8"))
        self._spellings: dict[str, str] = lexicon["spellings"]
        self._function_groups = _group_by_word(lexicon["function_words"])
        self._content_groups = _group_by_word(lexicon["content_words"])
        self._stem_groups = {
            stem(word): name for word, name in reversed(self._content_groups.items())
        }
        self._families = _group_by_word(lexicon["families"])
        corpus_words = WORDS_FILE.read_text(encoding="utf-8").split()
        words = [*self._function_groups, *corpus_words, *self._content_groups, *self._spellings]
        self._speller = Speller(words)

    def spell_out(self, word: str) -> str:
        """Mend a typo, and write a contraction or a chat spelling in full."""
        if word not in self._spellings:
            word = self._speller.mend(word)
        return self._spellings.get(word, word)

    def token(self, word: str) -> Token:
        """Describe a word that has been spelled out, or a mark."""
        if word in MARKS:
            return Token(word)
        is_content = word not in self._function_groups
        root = stem(word) if is_content else word
        group = self._group_of(word, root)
        family = self._families.get(group, group)
        return Token(
            word, root, group, family, word[:PREFIX_LETTERS], word[-SUFFIX_LETTERS:], is_content
        )

    def _group_of(self, word: str, root: str) -> str:
        listed = (
            self._function_groups.get(word)
            or self._content_groups.get(word)
            or self._stem_groups.get(root)
        )
        if listed:
            return listed
        if word.isdigit():
            return "number"
        return next((f"-{end}" for end in TELLING_ENDINGS if word.endswith(end)), "unclassed")


def _group_by_word(groups: dict[str, str]) -> dict[str, str]:
    return {word: name for name, words in groups.items() for word in words.split()}


@cache
def load_vocabulary() -> Vocabulary:
    """Read the word lists on first use, and keep them."""
    return Vocabulary()


def tokens_of(text: str) -> list[Token]:
    """Return the words and marks of `text`, spelled out."""
    return [token for word in split_words(text) for token in _tokens_of_word(word)]


def content_words(text: str) -> frozenset[str]:
    """Return the stems of the words that carry a text's topic.

    Args:
        text: A message or a seeker's line. Reading it needs no download.
    """
    return frozenset(token.stem for token in tokens_of(text) if token.is_content)


@lru_cache(REMEMBERED_WORDS)
def _tokens_of_word(word: bytes) -> tuple[Token, ...]:
    vocabulary = load_vocabulary()
    return tuple(map(vocabulary.token, vocabulary.spell_out(word.decode()).split()))
