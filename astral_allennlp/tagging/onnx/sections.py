"""Arranges a text's words as a student reads them: in one flat row, with no padding.

A section is a run of whole sentences from one document. A word's tags depend on its own section
and on nothing else, so any sections may be run together.
"""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

#: Stored models were trained with this. A longer sentence is a section by itself.
MAX_SECTION_WORDS = 1000


class WordGroups(NamedTuple):
    """Three ways to group words. Each gives every word its group's number, counting from 0."""

    sentences: np.ndarray
    sections: np.ndarray
    #: The occurrences of one word in one section, in any letter case.
    mentions: np.ndarray


def split_into_sections(sentence_lengths: Iterable[int]) -> list[list[int]]:
    """The lengths of one document's sentences, grouped by section.

    >>> split_into_sections([600, 300, 200, 1500, 10])
    [[600, 300], [200], [1500], [10]]
    """
    sections: list[list[int]] = []
    room = 0
    for length in sentence_lengths:
        if length > room or not sections:
            sections.append([])
            room = MAX_SECTION_WORDS
        sections[-1].append(length)
        room -= length
    return sections


def lay_out(sections: Sequence[Sequence[int]], keys: np.ndarray) -> WordGroups:
    """`sections` holds the lengths of their sentences, and `keys` each word's key in the lexicon.

    >>> layout = lay_out([[2, 1], [2]], keys=np.array([7, 8, 7, 7, 9]))
    >>> [groups.tolist() for groups in layout]
    [[0, 0, 1, 2, 2], [0, 0, 0, 1, 1], [0, 1, 0, 2, 3]]
    """
    in_section = _numbered(list(map(sum, sections)))
    _, mentions = np.unique(in_section << 32 | keys, return_inverse=True)
    return WordGroups(_numbered(list(chain(*sections))), in_section, mentions.astype(np.int64))


def _numbered(sizes: list[int]) -> np.ndarray:
    return np.repeat(np.arange(len(sizes), dtype=np.int64), sizes)
