"""Finds dates by rule, since only one of the corpora marks them, and mixes them with durations."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from astral_allennlp.corpus.schemes import UNKNOWN
from astral_allennlp.text.document import Span

_MONTHS = "January|February|April|June|July|August|September|October|November|December"
_WEEKDAYS = "Monday|Tuesday|Wednesday|Thursday|Friday|Saturday|Sunday"
_ORDINALS = (
    "(four|fif|six|seven|eigh|nin|ten|eleven|twelf|"
    "(thir|four|fif|six|seven|eigh|nine)teen|twentie)th"
)

# Each word becomes one letter, the first that fits, so that a date is a regex over those letters.
_CLASSES = {
    "M": f"(?i:{_MONTHS})|March",
    "m": r"(?i:may|march|(jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\.?)",
    "W": f"(?i:{_WEEKDAYS})",
    "w": r"(Mon|Tues?|Wed|Thu|Thurs?|Fri|Sat|Sun)\.?",
    "N": r"\d\d?/\d\d?/(\d\d|\d{4})|(1[0-9]|20)\d0'?s|(1[0-9]|20)\d\d–\d\d(\d\d)?",
    "Y": r"(1[0-9]|20)\d\d",
    "O": rf"([12]?\d|3[01])(st|nd|rd|th)|(?i:{_ORDINALS})",
    "D": r"[012]?\d|3[01]",
    "n": r"\d{3}",
    "E": "BCE?|AD|CE",
    "C": "(?i:century|centuries)",
    "i": "(?i:in|since|until|till|during|early|late|mid|from)",
    "o": "of",
    ",": ",",
    "-": "[-–]",
    ".": r"\.",
}
_PATTERNS = {letter: re.compile(pattern) for letter, pattern in _CLASSES.items()}
_DATE = re.compile(
    r"""
      ([Ww],?)? ( [DO](-[DO])?o?[Mm] | (M|m\.?)[DO](-[DO])? ) (,?Y|n)? E?   # Monday, 3 May 1990
    | [Mm][o,]?Y | Y-D-D | M | W | N
    | O-?CE? | [YnD]E | (?<=i)[Ym]
    """,
    re.VERBOSE,
)
#: What may be a date, or a quantity, a verb or a name.
_DOUBTFUL = frozenset("Ymw")


def find_dates(words: Sequence[str]) -> Iterator[Span]:
    """`DATE` spans, and an unknown span for each word that the rules cannot settle."""
    letters = "".join(map(_classify, words))
    dated: set[int] = set()
    for found in _DATE.finditer(letters):
        dated.update(range(*found.span()))
        yield Span(*found.span(), "DATE")
    for i, (word, letter) in enumerate(zip(words, letters, strict=True)):
        if letter in _DOUBTFUL and i not in dated and not word.islower():
            yield Span(i, i + 1, UNKNOWN)


@cache
def _classify(word: str) -> str:
    return next((letter for letter, pattern in _PATTERNS.items() if pattern.fullmatch(word)), "x")
