"""Finds any of a long list of phrases in a text, in a time that does not grow with the list."""

from collections.abc import Iterator
from typing import Generic, TypeVar
from unicodedata import normalize

import regex

from astral_allennlp.text.words import UNSPACED

Value = TypeVar("Value")

# A run of letters and digits, or any other single character that is not a space. A script that is
# written without spaces gives no sign of where words end, so each of its letters stands alone.
_UNIT = regex.compile(rf"(?V1)[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]+|\S\p{{M}}*")


class PhraseMatcher(Generic[Value]):
    """Matches whole words only, whatever white space lies between them.

    >>> matcher = PhraseMatcher()
    >>> matcher.add("New York", "city")
    'city'
    >>> list(matcher.find("New Yorkers love the New  York-based firm"))
    [(21, 30, 'city')]
    """

    def __init__(self, ignore_case: bool = False) -> None:
        self._ignore_case = ignore_case
        self._values: dict[tuple[str, ...], Value] = {}
        self._prefixes: set[tuple[str, ...]] = set()

    def add(self, phrase: str, value: Value) -> Value:
        """Returns the phrase's value, which is an earlier one if it had been added before."""
        units = tuple(map(self._key, _UNIT.findall(phrase)))
        self._prefixes.update(units[:length] for length in range(1, len(units) + 1))
        return self._values.setdefault(units, value)

    def find(self, text: str) -> Iterator[tuple[int, int, Value]]:
        """The (start, end, value) of every match, overlapping or not, in order of their starts."""
        if not self._values:
            return
        units = list(_UNIT.finditer(text))
        keys = tuple(self._key(unit[0]) for unit in units)
        for first in range(len(keys)):
            end = first + 1
            while end <= len(keys) and (phrase := keys[first:end]) in self._prefixes:
                if phrase in self._values:
                    yield units[first].start(), units[end - 1].end(), self._values[phrase]
                end += 1

    def _key(self, unit: str) -> str:
        """An accent may be typed in two ways, and so may an apostrophe."""
        unit = "'" if unit == "’" else normalize("NFC", unit)
        return unit.casefold() if self._ignore_case else unit
