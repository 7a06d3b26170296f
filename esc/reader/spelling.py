"""Reduce what was typed to plain words: look-alike letters, typos and endings."""

# ruff: noqa: RUF001

import re
import unicodedata
from collections.abc import Iterable, Sequence
from typing import TypeVar

Item = TypeVar("Item")

# Cyrillic, Greek and small-capital letters that Unicode normalisation leaves alone.
LOOK_ALIKES = {
    "a": "аАαΑɑᴀ", "b": "ВΒʙЬ", "c": "сСϲᴄ", "d": "ԁᴅ", "e": "еЕεΕᴇ", "f": "ꜰ", "g": "ɡɢ",
    "h": "һНΗʜ", "i": "іІιΙıɪ", "j": "јЈᴊ", "k": "кКκΚᴋ", "l": "ӏʟł", "m": "мМΜᴍ", "n": "ηΝɴո",
    "o": "оОοΟᴏøօ", "p": "рРρΡᴘ", "q": "ԛ", "r": "ʀ", "s": "ѕЅꜱ", "t": "тТτΤᴛ", "u": "υᴜս",
    "v": "νᴠ", "w": "ԝωᴡ", "x": "хХχΧ", "y": "уУΥʏ", "z": "Ζᴢ",
    ",": "–—―", "-": "‐‑", "'": "´’‘", '"': "“”", ".": "。\u2028\u2029",
}  # fmt: skip
TO_ASCII = str.maketrans({fake: plain for plain, fakes in LOOK_ALIKES.items() for fake in fakes})
DIGITS_AS_LETTERS = str.maketrans("013457@$", "oieastas")

# Each mark becomes a full stop, a comma, a question mark or a space. Apostrophes and the marks
# of emphasis vanish, so that "you're" equals "youre".
PUNCTUATION = bytes.maketrans(b'!\n\r;:()[]{}"-/\\|+=<>#%&^~', b"...." + b"," * 7 + b" " * 14)
DROPPED = b"'`*_" + bytes(range(9)) + bytes(range(14, 32)) + b"\x7f"

ENDINGS = ("ness", "ingly", "ing", "edly", "ed", "ly", "es", "s")
ENDINGS_BY_LAST_LETTER = {
    letter: [ending for ending in ENDINGS if ending.endswith(letter)] for letter in "dgsy"
}
SHORTEST_STEM = 3
SHORTEST_MENDED = 4  # Shorter words are one slip away from too many others.
LONGEST_MENDED = 20
SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
STRETCHED_LETTER = re.compile(r"(.)\1{2,}")


def in_ascii(text: str) -> str:
    """Replace look-alike letters and marks with plain ones, and drop whatever has none."""
    if text.isascii():
        return text
    text = unicodedata.normalize("NFKD", text.translate(TO_ASCII)).translate(TO_ASCII)
    return text.encode("ascii", "ignore").decode()


def split_sentences(text: str) -> list[str]:
    """Split text after each full stop, question mark, exclamation mark and line."""
    return [part.strip() for part in SENTENCE_END.split(text) if part.strip()]


def overlapping(items: Sequence[Item], length: int, step: int) -> list[Sequence[Item]]:
    """Cover `items` with runs of `length`, which start `step` apart."""
    last_start = max(len(items) - length, 0)
    return [items[start : start + length] for start in (*range(0, last_start, step), last_start)]


def split_words(text: str) -> list[bytes]:
    """Split text into lower-case ASCII words and the marks `.`, `,` and `?`."""
    plain = in_ascii(text).encode().lower().replace(b" - ", b",")
    plain = plain.translate(PUNCTUATION, DROPPED)
    return plain.replace(b".", b" . ").replace(b",", b" , ").replace(b"?", b" ? ").split()


def stem(word: str) -> str:
    """Strip a word's ending, so that "worry", "worried" and "worrying" agree."""
    for ending in ENDINGS_BY_LAST_LETTER.get(word[-1:], ()):
        if word.endswith(ending) and len(word) - len(ending) >= SHORTEST_STEM:
            if ending != "s" or not word.endswith(("ss", "us")):
                word = word.removesuffix(ending)
            break
    if len(word) > SHORTEST_STEM and (word[-1] in "eyi" or word[-1] == word[-2]):
        return word[:-1]
    return word


def _without_one_letter(word: str) -> list[str]:
    """Typos seldom touch the first letter, so it always stays."""
    return [word[:place] + word[place + 1 :] for place in range(1, len(word))]


class Speller:
    """Mends one slip in a word. Where two words fit, the one listed first wins."""

    def __init__(self, words: Iterable[str]) -> None:
        self._words = dict.fromkeys(words)
        self._stems = {stem(word) for word in self._words}
        self._by_lost_letter = {
            shortened: word
            for word in reversed(self._words)
            for shortened in _without_one_letter(word)
        }

    def mend(self, word: str) -> str:
        """Return the known word that was probably meant, or else the word itself."""
        if word.isdigit() or len(word) > LONGEST_MENDED:
            return word
        if not word.isalpha():
            word = word.translate(DIGITS_AS_LETTERS)
        if STRETCHED_LETTER.search(word):
            doubled = STRETCHED_LETTER.sub(r"\1\1", word)
            word = doubled if doubled in self._words else STRETCHED_LETTER.sub(r"\1", word)
        if len(word) < SHORTEST_MENDED or stem(word) in self._stems:
            return word
        return self._nearest(word)

    def _nearest(self, word: str) -> str:
        for place in range(1, len(word) - 1):
            swapped = word[:place] + word[place + 1] + word[place] + word[place + 2 :]
            if swapped in self._words:
                return swapped
        if word in self._by_lost_letter:
            return self._by_lost_letter[word]
        for shortened in _without_one_letter(word):
            if shortened in self._words and len(shortened) >= SHORTEST_MENDED:
                return shortened
        return word
