"""The form of a name: what is left of a spelling without its case, accents and punctuation."""

from enum import Enum, auto
from typing import NamedTuple
from unicodedata import normalize

import regex

Words = tuple[str, ...]

# In other scripts a mark makes another letter, so it stays.
_ACCENTS_AND_INVISIBLES = regex.compile(r"(?<=[\p{Latin}\p{Greek}])\p{M}+|\p{Cf}")
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "ё": "е"}
    | dict.fromkeys("’‘ʼ`", "'")
    | dict.fromkeys("‐‑–", "-")
)
_POSSESSIVE = regex.compile(r"(?<=\w\.?) ?['’]s$|(?<=s) ?['’]$", regex.IGNORECASE)


class Form(NamedTuple):
    label: str
    words: Words
    #: A person's sex, or a company's legal form. Forms whose qualifiers differ are never one name.
    qualifier: str = ""
    #: The name that the user's aliases give it.
    alias: str = ""
    #: How many of a person's last words are joined by hyphens, and so are one surname.
    surname_length: int = 1


class Reach(Enum):
    """Where a short form may stand for the fuller one, given that it fits no other."""

    #: Only in a document that has both.
    DOCUMENT = auto()
    #: Anywhere, once some document has had both.
    ONCE_SHOWN = auto()
    #: As `ONCE_SHOWN`, and also where there are too few names for letters to fit by chance.
    ACRONYM = auto()
    ANYWHERE = auto()


class ShortForm(NamedTuple):
    words: Words
    reach: Reach


def without_case_or_accents(spelling: str) -> str:
    """
    >>> without_case_or_accents("Søren NÚÑEZ")
    'soren nunez'
    """
    letters = normalize("NFKD", spelling.casefold().translate(_PLAIN_LETTERS))
    return _ACCENTS_AND_INVISIBLES.sub("", letters).lower()


def without_possessive(spelling: str) -> str:
    return _POSSESSIVE.sub("", spelling)


def plain_spelling(spelling: str) -> str:
    """The same whatever the case, accents and spaces, and with a possessive or a full stop."""
    plain = without_case_or_accents(without_possessive(" ".join(spelling.split())))
    return plain.rstrip(".") or plain
