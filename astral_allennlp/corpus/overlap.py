"""Finds the sentences of unlabelled text that are also in a labelled corpus.

Only letters and digits are compared, so tokenising, spacing, punctuation and letter case make no
difference. The two sides may also split their text into sentences differently.
"""

import html
import unicodedata
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import accumulate

import regex

from astral_allennlp.corpus.counting import sentences_in
from astral_allennlp.text.document import Document, Sentence

# The Penn Treebank writes a bracket as `-LRB-`, or the like.
_NOT_LETTERS = regex.compile(r"^-[lr][rsc]b-$|[^\p{L}\p{N}\p{M}]")
# A shorter sentence can lie inside another by chance, so it counts only if it is matched whole.
_MIN_WORDS, _MIN_BYTES = 6, 30


@lru_cache(maxsize=100_000)
def letters(word: str) -> bytes:
    """A word's letters and digits, in one case and one spelling.

    >>> letters("O’Neil"), letters("&amp;"), letters("-LRB-")
    (b'oneil', b'', b'')
    """
    plain = unicodedata.normalize("NFKC", html.unescape(word)).casefold()
    return _NOT_LETTERS.sub("", plain).encode()


def without_overlap(
    documents: Sequence[Document], labelled: Iterable[Document]
) -> tuple[list[Document], int]:
    """The documents without the sentences that `find_overlap` finds, and how many those were.

    A document keeps its `text`, so that offsets still hold. One left with no sentence is dropped.

    >>> pool = [Document.from_words([["It", "is", "n't", "Lima", "."], ["Ana", "left", "."]])]
    >>> kept, removed = without_overlap(pool, [Document.from_words([["it", "isn't", "LIMA"]])])
    >>> kept[0].words, removed
    (['Ana', 'left', '.'], 1)
    """
    overlaps = find_overlap(sentences_in(documents), labelled)
    in_turn = iter(overlaps)
    kept = (
        replace(document, sentences=tuple(s for s in document.sentences if not next(in_turn)))
        for document in documents
    )
    return [document for document in kept if document.sentences], sum(overlaps)


def find_overlap(sentences: Sequence[Sentence], labelled: Iterable[Document]) -> list[bool]:
    """Whether each of `sentences`, which are in reading order, is also in `labelled`.

    It is if it equals a labelled sentence, lies inside the labelled text, or has any part in a
    stretch of `sentences` that spells out a whole labelled sentence.
    """
    known = _Letters(sentences_in(labelled))
    if not known.text:
        return [False] * len(sentences)
    own = _Letters(sentences)
    shared = {*known.keys, *(key for _, key in known.find(own.long_keys()))} - {b""}
    overlaps = [key in shared for key in own.keys]
    for start, key in own.find(known.long_keys()):
        first, end = bisect_right(own.starts, start) - 1, bisect_left(own.starts, start + len(key))
        overlaps[first:end] = [True] * (end - first)
    return overlaps


class _Letters:
    """The letters of some sentences, run together as one `text`."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._sentences = sentences
        #: Each sentence's letters.
        self.keys = [b"".join(map(letters, sentence.words)) for sentence in sentences]
        self.starts = [0, *accumulate(map(len, self.keys))]
        self.text = b"".join(self.keys)

    def long_keys(self) -> set[bytes]:
        pairs = zip(self._sentences, self.keys, strict=True)
        return {key for s, key in pairs if len(s.words) >= _MIN_WORDS and len(key) >= _MIN_BYTES}

    def find(self, keys: set[bytes]) -> Iterator[tuple[int, bytes]]:
        """Each of `keys` that is in the text from the start of a word, with that position."""
        lengths_by_opening = defaultdict(set)
        for key in keys:
            lengths_by_opening[key[:_MIN_BYTES]].add(len(key))
        words = (word for sentence in self._sentences for word in sentence.words)
        for start in accumulate(map(len, map(letters, words)), initial=0):
            for length in lengths_by_opening.get(self.text[start : start + _MIN_BYTES], ()):
                if (key := self.text[start : start + length]) in keys:
                    yield start, key
