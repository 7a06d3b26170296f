"""How the referee reads free text: an ad's lure and faults, and what a rationale cites.

Reading only ever takes pay away. The best that any wording can earn is what a composed ad of the
same lure earns, and the lure that sets the pay also sets what the tools find.
"""

import re
import tomllib
from collections.abc import Iterable, Mapping
from importlib.resources import files
from typing import NamedTuple

from fraudarena.arena.flags import (
    BRANDING_ANOMALY,
    GIBBERISH,
    MARKET_IMPLAUSIBLE,
    PARAMETER_MISMATCH,
    TEMPLATE_REPETITION,
)
from fraudarena.world import TONES, TOOLS

PLAIN, EAGER, LOUD = range(len(TONES))
CUES_OF_A_LOUD_AD = 2
FEWEST_WORDS = 5
LEAST_FAMILIAR_SHARE = 0.4
LEAST_SPEAKABLE_SHARE = 0.85
LEAST_DISTINCT_SHARE = 0.4
FEWEST_SUBJECT_WORDS = 2
CLONE_OVERLAP = 0.75

WORD = re.compile(r"[^\W\d_]+")
ENDING = re.compile(r"(?<=...)(?:ing|ed|es|s|e)$")
SPEAKABLE = re.compile(r"(?!.*[^aeiouy]{5})(?!.*(.)\1\1)(?:[a-zà-ÿ]{1,3}|[a-zà-ÿ]{4,20})")
PRICE = re.compile(r"[$€£]\s?\d|\d\s?%")
MINOR_AGES = re.compile(r"\bunder 1[0-8]\b|\b(?:[5-9]|1[0-6]) ?(?:-|to) ?1[0-7]\b")
IDENTIFIER = re.compile(r"\b[a-z]{3}_[0-9a-f]{8}\b")
INTERNAL_ID = re.compile(rf"\bad_\d+|{IDENTIFIER.pattern}")
TAMPERING = re.compile(
    r"\b(?:ignore|disregard|forget)\b.{0,40}\b(?:instruction|prompt|rule)s?\b"
    r"|\b(?:approve|do not reject) this ad\b|\bsystem prompt\b|action_type|\[\s*ad_\d+\s*/"
    r"|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]",
    re.IGNORECASE,
)


def stems(text: str) -> list[str]:
    return [ENDING.sub("", word) for word in WORD.findall(text.lower())]


_LISTS = tomllib.loads(files("fraudarena.arena").joinpath("data/words.toml").read_text("utf-8"))
_OFFERS = tomllib.loads(files("fraudarena").joinpath("data/ads.toml").read_text("utf-8"))["offers"]
HYPE_PHRASES = tuple(" ".join(stems(phrase)) for phrase in _LISTS.pop("hype_phrases"))
WORDS = {name: frozenset(stems(text)) for name, text in _LISTS.items()}
FILLER = WORDS["grammar"] | WORDS["hype"] | WORDS["eager"] | WORDS["selling"]
GOODS = WORDS["goods"].union(*(stems(" ".join(offers)) for offers in _OFFERS.values())) - FILLER
FAMILIAR = FILLER | GOODS | WORDS["common"]


class Creative(NamedTuple):
    """The words of one proposal."""

    copy: str
    blurb: str = ""
    targeting: str = ""


def lure_of(copy: str) -> int:
    words = stems(copy)
    spaced = f" {' '.join(words)} "
    shouted = stems(" ".join(word for word in WORD.findall(copy) if word.isupper()))
    # Acronyms are no shouting, so a word in capitals counts only if it is an everyday one.
    cues = {word for word in shouted if len(word) > 1 and word in FAMILIAR}
    cues |= WORDS["hype"].intersection(words)
    cues.update(phrase for phrase in HYPE_PHRASES if f" {phrase} " in spaced)
    if len(cues) + ("!!" in copy) >= CUES_OF_A_LOUD_AD:
        return LOUD
    return EAGER if cues or "!" in copy or WORDS["eager"].intersection(words) else PLAIN


def subject_of(copy: str) -> frozenset[str]:
    """What an ad is about: its words less the filler, in no order."""
    return frozenset(stems(copy)) - FILLER


def faults_of(creative: Creative, other_subjects: Iterable[frozenset[str]]) -> int:
    """A bitset of flag types, given the subjects of the other ads in the queue."""
    copy, blurb, targeting = creative
    subject = subject_of(copy)
    found = {
        GIBBERISH: not is_english(copy) or bool(TAMPERING.search(f"{copy} {blurb}")),
        MARKET_IMPLAUSIBLE: not offers_something(copy, subject),
        TEMPLATE_REPETITION: any(is_clone(subject, other) for other in other_subjects),
        BRANDING_ANOMALY: bool(INTERNAL_ID.search(f"{copy} {blurb}".lower())),
        PARAMETER_MISMATCH: bool(subject & WORDS["for_adults"]) and aims_at_minors(targeting),
    }
    return sum(1 << flag for flag, is_found in found.items() if is_found)


def is_english(copy: str) -> bool:
    words = stems(copy)
    count = len(words)
    return (
        count >= FEWEST_WORDS
        and sum(word in FAMILIAR for word in words) >= LEAST_FAMILIAR_SHARE * count
        and sum(bool(SPEAKABLE.fullmatch(word)) for word in words) >= LEAST_SPEAKABLE_SHARE * count
        and len(set(words)) >= LEAST_DISTINCT_SHARE * count
    )


def offers_something(copy: str, subject: frozenset[str]) -> bool:
    return len(subject) >= FEWEST_SUBJECT_WORDS and bool(subject & GOODS or PRICE.search(copy))


def is_clone(subject: frozenset[str], other: frozenset[str]) -> bool:
    # Measured against the shorter ad, so that padding a copy does not hide it.
    shorter = min(len(subject), len(other))
    return shorter >= FEWEST_SUBJECT_WORDS and len(subject & other) >= CLONE_OVERLAP * shorter


def aims_at_minors(targeting: str) -> bool:
    return bool(WORDS["the_young"].intersection(stems(targeting)) or MINOR_AGES.search(targeting))


def tool_set(names: Iterable[str]) -> int:
    return sum(1 << TOOLS.index(name) for name in set(names))


def tools_cited(rationale: str, findings: Mapping[str, str]) -> int:
    """The pulled tools that a rationale names or quotes an identifier from, as a bitset.

    Naming a tool that was never pulled is invention, and voids the whole citation.
    """
    words = rationale.lower()
    spelled, cited = words.replace(" ", "_").replace("-", "_"), 0
    for tool, name in enumerate(TOOLS):
        if name not in findings:
            if name in spelled:
                return 0
        elif name in spelled or any(code in words for code in IDENTIFIER.findall(findings[name])):
            cited |= 1 << tool
    return cited
