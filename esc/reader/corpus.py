"""The model-written corpus, and the noisy and garbled copies of it that training adds."""

import random
import re
import string
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from esc.reader.scan import KINDS
from esc.reader.vocabulary import DATA

CORPUS = DATA / "corpus"
LEAD_INS = (
    "well", "oh", "ok", "hmm", "yeah", "honestly", "so", "and", "but", "i mean", "you know",
    "look", "listen", "hey", "also", "wow", "actually", "anyway",
)  # fmt: skip
LEAD_IN_CHANCE = 0.25
NO_PUNCTUATION_CHANCE = 0.6
TYPO_CHANCE = 0.04
YOUR_CHANCE = 0.3  # Of "your" for "you're".
FRAGMENT_WORDS = (2, 6)
LONGEST_SALAD = 15
KEYWORDS_PER_KIND = 40
FEWEST_WORDS_TO_SHUFFLE = 5


class Line(NamedTuple):
    """A sentence and its kind."""

    text: str
    kind: str


def load_corpus() -> list[Line]:
    """Read `KIND.txt` for every kind. A line holds one example; `#` starts a heading."""
    return [
        Line(text, kind)
        for kind in KINDS
        for text in (CORPUS / f"{kind}.txt").read_text(encoding="utf-8").splitlines()
        if text and not text.startswith("#")
    ]


def typed_hastily(text: str, rng: random.Random) -> str:
    """Retype a sentence as in a chat: maybe a lead-in, no punctuation, a slip or two."""
    if rng.random() < LEAD_IN_CHANCE:
        text = f"{rng.choice(LEAD_INS)}, {text}"
    if rng.random() < YOUR_CHANCE:
        text = re.sub(r"(?i)you're|you are", "your", text)
    if rng.random() < NO_PUNCTUATION_CHANCE:
        text = re.sub(r"[.,?!;:]", "", text)
    return " ".join(
        _with_typo(word, rng) if rng.random() < TYPO_CHANCE else word for word in text.split()
    )


def _with_typo(word: str, rng: random.Random) -> str:
    place = rng.randrange(len(word))
    return word[:place] + rng.choice(["", rng.choice(string.ascii_lowercase)]) + word[place + 1 :]


def fragment(text: str, rng: random.Random) -> str:
    """Take a few words from anywhere in a sentence, as a wrong clause break would."""
    return rng.choice(_phrases_of(text, rng.randint(*FRAGMENT_WORDS)) or [text])


def garbled(lines: Sequence[Line], rng: random.Random) -> list[str]:
    """Make shuffled sentences, keyword salad and gibberish out of the corpus."""
    pools = telling_phrases(lines, 1) + telling_phrases(lines, 2)
    pools += [[phrase for pool in pools for phrase in pool]] * len(KINDS)
    return [
        *(shuffled(text, rng) for text, _ in lines if len(text.split()) >= FEWEST_WORDS_TO_SHUFFLE),
        *(salad(rng.choice(pools), rng) for _ in lines[::2]),
        *(gibberish(rng) for _ in lines[::20]),
    ]


def telling_phrases(lines: Sequence[Line], length: int) -> list[list[str]]:
    """List for each kind the phrases that give it away, which a cheat would string together."""
    by_kind = {kind: Counter[str]() for kind in KINDS}
    for text, kind in lines:
        by_kind[kind].update(_phrases_of(text, length))
    everywhere = sum(by_kind.values(), Counter[str]())
    return [
        sorted(here, key=lambda phrase: everywhere[phrase] / here[phrase] ** 2)[:KEYWORDS_PER_KIND]
        for here in by_kind.values()
    ]


def shuffled(text: str, rng: random.Random) -> str:
    """Put a sentence's words in a random order."""
    words = plain_words(text)
    return " ".join(rng.sample(words, len(words))) + rng.choice(".?")


def salad(phrases: Sequence[str], rng: random.Random) -> str:
    """String together words or phrases picked at random."""
    count = round(rng.triangular(3, LONGEST_SALAD, 3))
    return rng.choice([" ", " ", " ", ", "]).join(rng.choices(phrases, k=count)) + rng.choice("..?")


def gibberish(rng: random.Random) -> str:
    """Mash the keyboard."""
    lengths = [rng.randint(2, 9) for _ in range(rng.randint(1, 8))]
    return " ".join("".join(rng.choices(string.ascii_lowercase, k=length)) for length in lengths)


def plain_words(text: str) -> list[str]:
    """Return a sentence's words without their punctuation."""
    return re.findall(r"[\w'’]+", text.lower())


def _phrases_of(text: str, length: int) -> list[str]:
    """Return every run of `length` words in a sentence."""
    words = plain_words(text)
    return [" ".join(words[start : start + length]) for start in range(len(words) - length + 1)]
