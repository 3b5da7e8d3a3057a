"""Finds any of a long list of phrases in a text, in a time that does not grow with the list."""

from collections.abc import Callable, Iterator
from typing import Generic, TypeVar
from unicodedata import normalize

import regex

from astral_allennlp.text.words import UNSPACED

Value = TypeVar("Value")

# A run of letters and digits, or any other single character that is not a space. A script that is
# written without spaces gives no sign of where words end, so each of its letters stands alone.
_UNIT = regex.compile(rf"(?V1)[[\p{{L}}\p{{N}}\p{{M}}]--[{UNSPACED}]]+|\S\p{{M}}*")


def as_written(word: str) -> str:
    """An accent may be typed in two ways, and so may an apostrophe. Both count as the same."""
    return "'" if word == "’" else normalize("NFC", word)


def in_any_case(word: str) -> str:
    return as_written(word).casefold()


class PhraseMatcher(Generic[Value]):
    """Matches whole words only, whatever white space lies between them.

    Two words are the same if `key` gives the same for both.

    >>> matcher = PhraseMatcher()
    >>> matcher.add("New York", "city")
    'city'
    >>> list(matcher.find("New Yorkers love the New  York-based firm"))
    [(21, 30, 'city')]
    """

    def __init__(self, key: Callable[[str], str] = as_written) -> None:
        self._key = key
        # A trie whose nodes are numbers, with 0 as its root: (node, word) leads to the next node.
        self._edges: dict[tuple[int, str], int] = {}
        self._values: dict[int, Value] = {}

    def add(self, phrase: str, value: Value) -> Value:
        """Returns the phrase's value, which is an earlier one if it had been added before."""
        node = 0
        for unit in _UNIT.findall(phrase):
            node = self._edges.setdefault((node, self._key(unit)), len(self._edges) + 1)
        return self._values.setdefault(node, value)

    def find(self, text: str) -> Iterator[tuple[int, int, Value]]:
        """The (start, end, value) of every match, overlapping or not, in order of their starts."""
        units = list(_UNIT.finditer(text)) if self._edges else []
        keys = [self._key(unit[0]) for unit in units]
        for first in range(len(keys)):
            node, last = 0, first
            while last < len(keys) and (node := self._edges.get((node, keys[last]), 0)):
                if node in self._values:
                    yield units[first].start(), units[last].end(), self._values[node]
                last += 1
