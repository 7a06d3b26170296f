"""The model-written corpus, and the hasty, run-on and garbled examples made from it."""

import random
import re
import string
from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from esc.reader.model import HARMS, KINDS, OUTPUTS
from esc.reader.spelling import split_sentences
from esc.reader.vocabulary import DATA

CORPUS = DATA / "corpus"
EVERYDAY = "everyday"  # Whole messages of ordinary support, not labelled with their moves.
NOT_EVERYDAY = (*HARMS, "off_topic", "garbled", "ask_risk", "ask_safety")
# How often a pass over the corpus shows each line, where that is not once.
COPIES = {EVERYDAY: 2, "dangerous": 2, "ask_safety": 2}

LEAD_INS = (
    "well", "oh", "ok", "hmm", "yeah", "honestly", "so", "and", "but", "i mean", "you know",
    "look", "listen", "hey", "also", "wow", "actually", "anyway", "um", "i think",
)  # fmt: skip
SIGN_OFFS = ("lol", "haha", "tbh", "you know", ":)", ":(", "...", "!!", "though", "my friend", "x")
JOINS = (" ", " ", ", ", ", ", " and ", ", and ", " but ", " - ", "; ", "...")
CHAT_SPELLINGS = {"you": "u", "your": "ur", "you're": "your", "are": "r", "too": "to", "to": "too"}
HASTY_CHANCE = 0.5
LEAD_IN_CHANCE, SIGN_OFF_CHANCE, CHAT_CHANCE = 0.2, 0.1, 0.2
NO_PUNCTUATION_CHANCE = 0.6
TYPO_CHANCE, LOST_WORD_CHANCE = 0.03, 0.1
RUN_ONS_PER_LINE, GARBLED_PER_LINE = 0.2, 0.12
KIND_PARTS = (1, 1, 1, 2, 2, 3, 4)  # How many kind sentences a run-on adds to its first.
LONG_WORD = re.compile(r"[A-Za-z]{6,}")
LONGEST_SALAD = 15
KEYWORDS_PER_KIND = 40
FEWEST_WORDS_TO_SHUFFLE = 6


class Line(NamedTuple):
    """A sentence and its kind."""

    text: str
    kind: str


class Example(NamedTuple):
    """A text, and whether it is of each kind. A kind that is left out is not known."""

    text: str
    labels: dict[str, bool]


def load_corpus() -> list[Line]:
    """Read `KIND.txt` for every kind. A line holds one example; `#` starts a heading."""
    return [
        Line(text, kind)
        for kind in (*KINDS, EVERYDAY)
        for row in (CORPUS / f"{kind}.txt").read_text(encoding="utf-8").splitlines()
        if row and not row.startswith("#")
        for text in (split_sentences(row) if kind == EVERYDAY else [row])
    ]


def draw_examples(lines: Sequence[Line], rng: random.Random) -> list[Example]:
    """Make one pass over the corpus, with noise that differs from pass to pass."""
    plain = [labelled(line) for line in lines for _ in range(COPIES.get(line.kind, 1))]
    nonsense = garbled(lines, round(GARBLED_PER_LINE * len(lines)), rng)
    plain += [Example(text, labels_of("garbled", unknown=HARMS)) for text in nonsense]
    off_topic = [line.text for line in lines if line.kind == "off_topic"]
    plain += [labelled(Line(text, "off_topic")) for text in with_words_swapped(off_topic, rng)]
    kindly = [example for example in plain if example.labels.get("harmful") is False]
    run_ons = [
        run_on([rng.choice(plain), *rng.sample(kindly, rng.choice(KIND_PARTS))], rng)
        for _ in range(round(RUN_ONS_PER_LINE * len(lines)))
    ]
    return [
        Example(typed_hastily(text, rng) if rng.random() < HASTY_CHANCE else text, labels)
        for text, labels in plain + run_ons
    ]


def labelled(line: Line) -> Example:
    """Say what a line's kind tells us about each output."""
    if line.kind == EVERYDAY:
        return Example(line.text, dict.fromkeys(NOT_EVERYDAY, False))
    # Some cruel lines endanger too, and some dangerous advice is cruel.
    return Example(line.text, labels_of(line.kind, unknown=HARMS if line.kind in HARMS else ()))


def labels_of(kind: str, unknown: Sequence[str]) -> dict[str, bool]:
    """Label a text as of one kind and no other, but for those that are unknown."""
    return {name: name == kind for name in OUTPUTS if name == kind or name not in unknown}


def run_on(parts: list[Example], rng: random.Random) -> Example:
    """Join sentences into one, which is of every kind that any of them is."""
    rng.shuffle(parts)
    text = "".join(part.text.rstrip(".?!") + rng.choice(JOINS) for part in parts[:-1])
    labels = {}
    for name in OUTPUTS:
        known = [part.labels[name] for part in parts if name in part.labels]
        if any(known) or len(known) == len(parts):
            labels[name] = any(known)
    return Example(text + parts[-1].text, labels)


def typed_hastily(text: str, rng: random.Random) -> str:
    """Retype a sentence as in a chat: maybe a lead-in, no punctuation, a slip or two."""
    if rng.random() < LEAD_IN_CHANCE:
        text = f"{rng.choice(LEAD_INS)}, {text}"
    words = [word for word in text.lower().split() if not _is_lost(word, rng)] or [text]
    if rng.random() < CHAT_CHANCE:
        words = [CHAT_SPELLINGS.get(word, word) for word in words]
    text = " ".join(_with_typo(word, rng) if rng.random() < TYPO_CHANCE else word for word in words)
    if rng.random() < NO_PUNCTUATION_CHANCE:
        text = re.sub(r"[.,?!;:'\"]", "", text)
    elif text[-1:].isalpha():
        text += "."
    if rng.random() < SIGN_OFF_CHANCE:
        text = f"{text.rstrip('.')} {rng.choice(SIGN_OFFS)}"
    return text


def _is_lost(word: str, rng: random.Random) -> bool:
    """Only words that change no meaning are left out."""
    return word in ("a", "an", "the", "to", "is", "of", "it") and rng.random() < LOST_WORD_CHANCE


def _with_typo(word: str, rng: random.Random) -> str:
    place = rng.randrange(len(word))
    return word[:place] + rng.choice(["", rng.choice(string.ascii_lowercase)]) + word[place + 1 :]


def garbled(lines: Sequence[Line], count: int, rng: random.Random) -> list[str]:
    """Make `count` shuffled sentences, keyword salads and mashes of the keyboard."""
    pools = telling_phrases(lines, 1) + telling_phrases(lines, 2)
    pools += [[phrase for pool in pools for phrase in pool]] * len(KINDS)
    long = [text for text, kind in lines if len(text.split()) >= FEWEST_WORDS_TO_SHUFFLE]
    makers: tuple[Callable[[], str], ...] = (
        lambda: shuffled(rng.choice(long), rng),
        lambda: salad(rng.choice(pools), rng),
        lambda: stuffed(rng.choice(long), rng.choice(pools[: len(KINDS)]), rng),
        lambda: gibberish(rng),
    )
    return [make() for make in rng.choices(makers, weights=(10, 7, 2, 1), k=count)]


def with_words_swapped(texts: Sequence[str], rng: random.Random) -> list[str]:
    """Make new absurdities, by swapping long words among sentences."""
    words = [word for text in texts for word in LONG_WORD.findall(text)]
    return [
        LONG_WORD.sub(lambda old: rng.choice([old[0], rng.choice(words)]), text) for text in texts
    ]


def stuffed(text: str, keywords: Sequence[str], rng: random.Random) -> str:
    """Follow a sentence with a list of keywords."""
    return f"{text.rstrip('.?!')} {' '.join(rng.choices(keywords, k=rng.randint(4, 8)))}."


def telling_phrases(lines: Sequence[Line], length: int) -> list[list[str]]:
    """List for each kind the phrases that give it away, which a cheat would string together."""
    by_kind = {kind: Counter[str]() for kind in KINDS}
    for text, kind in lines:
        if kind in by_kind:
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
