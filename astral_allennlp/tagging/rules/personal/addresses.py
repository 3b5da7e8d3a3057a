"""Finds postal addresses, from the house number to the postcode, in any order of their parts.

Each word becomes one letter that says what part it could play, and the patterns of
`kinds/address_grammar.toml` are sought in those letters.
"""

import tomllib
from collections.abc import Iterator
from functools import lru_cache

import regex

from astral_allennlp.tagging.rules.personal.common_words import COMMON_WORDS
from astral_allennlp.tagging.rules.personal.recognisers import (
    KINDS_FOLDER,
    compile_pattern,
    listed,
)
from astral_allennlp.text.document import Span

_TOKEN = regex.compile(r"(?i:c/|s/n\b|p[. ]o\b)|\d{1,3}[.,]\d{1,3}\b|[^\W_][\w'°/-]*+|[^ ]")
_PUNCTUATION = {
    ",": ",",
    "\n": "/",
    "#": "H",
    ":": ":",
    ".": ".",
    "-": "-",
    "&": "j",
    "(": "(",
    ")": ")",
}
_STATES_THAT_ARE_WORDS = {"AL", "DE", "HI", "IN", "LA", "ME", "OK", "ON", "OR"}
_OTHER = "!"
_LONGEST_WORD = 40
#: The most letters that a word of each role may have, for its full stop to end no sentence.
_ABBREVIATION_LENGTHS = dict.fromkeys("SRsPUBuDo", 3) | dict.fromkeys("WXH", 2)
_LONGER_ABBREVIATIONS = {
    "apto",
    "avda",
    "bldg",
    "blvd",
    "ctra",
    "dcha",
    "dept",
    "depto",
    "edif",
    "izda",
    "pkwy",
}


class AddressFinder:
    def __init__(self) -> None:
        stored = tomllib.loads((KINDS_FOLDER / "address_grammar.toml").read_text(encoding="utf-8"))
        self._word_roles = {
            word: roles for roles, words in stored["words"].items() for word in listed(words)
        }
        self._shape_roles = [(compile_pattern(p, {}), role) for role, p in stored["shapes"].items()]
        self.pattern = compile_pattern("<<address>>", stored["parts"])
        self._role = lru_cache(maxsize=2**14)(self._find_role)

    def find(self, text: str) -> Iterator[Span]:
        roles: list[str] = []
        tokens: list[regex.Match[str]] = []
        for token in _TOKEN.finditer(text):
            word = token[0]
            if word == "." and roles and _is_abbreviation(tokens[-1][0], roles[-1]):
                continue
            if word == ":" and roles and roles[-1] == "W":  # the name of a form's next field
                roles[-1] = "x"
            roles.append(self._role(word) if len(word) <= _LONGEST_WORD else _OTHER)
            tokens.append(token)
        for match in self.pattern.finditer("".join(roles)):
            yield Span(tokens[match.start()].start(), tokens[match.end() - 1].end(), "ADDRESS", 1.0)

    def _find_role(self, word: str) -> str:
        if word in _PUNCTUATION:
            return _PUNCTUATION[word]
        lower = word.lower()
        if word in _STATES_THAT_ARE_WORDS:
            return "T"
        if roles := self._word_roles.get(lower):
            return roles[0] if word[0].isupper() else roles[-1]
        if lower.partition("'")[0] in COMMON_WORDS and word != "A":
            return "X" if word[0].isupper() else "x"
        return next((role for shape, role in self._shape_roles if shape.fullmatch(word)), _OTHER)


def _is_abbreviation(word: str, role: str) -> bool:
    if role == "K":
        return word.lower().endswith("str")
    return len(word) <= _ABBREVIATION_LENGTHS.get(role, 0) or word.lower() in _LONGER_ABBREVIATIONS
