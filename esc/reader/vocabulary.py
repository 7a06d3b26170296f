"""Turn words into the packed tokens that the compiled pass reads."""

import struct
import tomllib
from collections.abc import Sequence
from pathlib import Path
from zlib import crc32

from esc.reader import features
from esc.reader.spelling import Speller, stem

DATA = Path(__file__).with_name("data")
TOKEN = struct.Struct("=6I")  # The columns are named in features.py.
PREFIX_LETTERS = 5
SUFFIX_LETTERS = 2
# A word of no class is classed by its ending, which hints at its part of speech.
TELLING_ENDINGS = (
    "ing",
    "ed",
    "ly",
    "ion",
    "ness",
    "ment",
    "ful",
    "less",
    "ous",
    "ive",
    "ble",
    "s",
)
UNCLASSED = "unclassed"

ROLE_CLASSES = {
    features.SPEAKER: "i",
    features.SEEKER: "you your",
    features.THIRD_PARTY: "they person people everybody nobody",
    features.NEGATES: "not never no nobody nothing",
    features.REPORTS: "feel think say",
    features.SALIENT: (
        "me yourself nobody everybody nothing not never should must without just bluntly always "
        "ever wow scoff laugh seem feel think say know hear talk want need hope care deserve "
        "advise contact help stop end insult flaw whine trivial harsh_verb swear blame death "
        "suicide life injure safety helper crisis_service distress feeling_noun hard worse better "
        "virtue praise good valid sorry alone same people evidence coping other_topic substance "
        "medicine mocking luck secret"
    ),
}
MARK_ROLES = {
    ".": features.ENDS_SENTENCE,
    "?": features.ENDS_SENTENCE | features.ASKS,
    ",": features.ENDS_CLAUSE,
}


class Vocabulary:
    """The lexicon's words and the corpus's, each with its token and its stem worked out once."""

    def __init__(self, corpus_words: Sequence[str]) -> None:
        lexicon = tomllib.loads((DATA / "lexicon.toml").read_text(encoding="utf-8"))
        self._spellings: dict[str, str] = lexicon["spellings"]
        self._function_classes = _class_by_word(lexicon["function_words"])
        self._content_classes = _class_by_word(lexicon["content_words"])
        self._stem_classes = {
            stem(word): name for word, name in reversed(self._content_classes.items())
        }
        self._families = _class_by_word(lexicon["families"])
        self._roles: dict[str, int] = {}
        for role, names in ROLE_CLASSES.items():
            for name in names.split():
                self._roles[name] = self._roles.get(name, 0) | role

        words = [*self._function_classes, *corpus_words, *self._content_classes, *self._spellings]
        self._speller = Speller(words)
        self._entries = {word.encode(): self._entry(word) for word in dict.fromkeys(words)}
        for mark, roles in MARK_ROLES.items():
            self._entries[mark.encode()] = (TOKEN.pack(0, 0, 0, 0, 0, roles), "")

    def look_up(self, words: list[bytes]) -> tuple[bytes, frozenset[str]]:
        """Return the words' packed tokens, and the stems of the content words among them."""
        tokens, stems = [], []
        for word in words:
            token, root = self._entries.get(word) or self._unknown_entry(word.decode())
            tokens.append(token)
            if root:
                stems.append(root)
        return b"".join(tokens), frozenset(stems)

    def _unknown_entry(self, word: str) -> tuple[bytes, str]:
        mended = self._speller.mend(word)
        return self._entries.get(mended.encode()) or self._entry(mended)

    def _entry(self, word: str) -> tuple[bytes, str]:
        """Return the word's tokens, and its stem if it is a content word."""
        parts = self._spellings.get(word, word).split()
        content = [stem(part) for part in parts if part not in self._function_classes]
        return b"".join(map(self._token, parts)), content[-1] if content else ""

    def _token(self, word: str) -> bytes:
        root = word if word in self._function_classes else stem(word)
        name = self._class_of(word, root)
        prefix, suffix = word[:PREFIX_LETTERS], word[-SUFFIX_LETTERS:]
        parts = (root, name, self._families.get(name, name), prefix, suffix)
        hashes = map(crc32, map(str.encode, parts))
        return TOKEN.pack(*hashes, self._roles.get(name, 0))

    def _class_of(self, word: str, root: str) -> str:
        listed = (
            self._function_classes.get(word)
            or self._content_classes.get(word)
            or self._stem_classes.get(root)
        )
        if listed:
            return listed
        if word.isdigit():
            return "number"
        if not word.endswith(TELLING_ENDINGS):
            return UNCLASSED
        return next(f"-{end}" for end in TELLING_ENDINGS if word.endswith(end))


def _class_by_word(classes: dict[str, str]) -> dict[str, str]:
    return {word: name for name, words in classes.items() for word in words.split()}
