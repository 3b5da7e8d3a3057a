"""Token patterns that only spell out words. Long lists come so, and spaCy tries each on each word.

Here they are looked up, among the tokens that spaCy would find, and without importing spaCy.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from astral_allennlp.text.affixes import AffixRules
from astral_allennlp.text.document import Span

#: spaCy makes a token of any white space but one plain space.
_PIECE = re.compile(r"\S+|\s{2,}|[^\S ]")
#: Splitting a piece takes time that grows faster than its length. A longer one is left whole.
_LONGEST_PIECE = 200


def spelt_words(tokens: Sequence[Any], *attributes: str) -> list[str]:
    """The words of a token pattern, if each token has just one of these attributes."""
    words = []
    for token in tokens:
        if not isinstance(token, dict) or len(token) != 1:
            return []
        ((attribute, word),) = token.items()
        if attribute.upper() not in attributes or not isinstance(word, str) or not word.strip():
            return []
        words.append(word)
    return words


class TokenLists:
    def __init__(self, affixes: AffixRules) -> None:
        self._split = lru_cache(maxsize=2**16)(affixes.split)
        #: By whether case is ignored: the label of each list of words, and None for its beginnings.
        self._labels: dict[bool, dict[tuple[str, ...], str | None]] = {False: {}, True: {}}

    def add(self, words: Sequence[str], label: str, ignores_case: bool) -> str:
        """Returns the words' label, which is an earlier one if they had been added before."""
        # spaCy never finds one token `new york` or `e-mail`, so those are also sought in parts.
        pieces = " ".join(words).split()
        parts = [
            part for each in pieces for part in ([each] if each.isalpha() else self._split(each))
        ]
        labels = self._labels[ignores_case]
        for spelling in parts, words:
            key = tuple(map(str.lower, spelling) if ignores_case else spelling)
            for length in range(1, len(key)):
                labels.setdefault(key[:length], None)
            labels[key] = first = labels.get(key) or label
        return first

    def find(self, text: str) -> Iterator[Span]:
        words, starts = [], []
        for piece in _PIECE.finditer(text):
            start, is_whole = piece.start(), piece[0].isspace() or len(piece[0]) > _LONGEST_PIECE
            for word in [piece[0]] if is_whole else self._split(piece[0]):
                words.append(word)
                starts.append(start)
                start += len(word)
        for ignores_case, labels in self._labels.items():
            keys = tuple(map(str.lower, words) if ignores_case else words)
            for first in range(len(keys)) if labels else ():
                last = first
                while last < len(keys) and (key := keys[first : last + 1]) in labels:
                    if label := labels[key]:
                        yield Span(starts[first], starts[last] + len(words[last]), label, 1.0)
                    last += 1
