"""Reads word vectors from the text files of GloVe, fastText and word2vec.

NumPy parses the numbers. gensim's reader is not used because it refuses files that people have:
GloVe's largest, some of whose words hold spaces, and any that has tabs or blank lines.
"""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from astral_allennlp.errors import AstralError
from astral_allennlp.messages import progress
from astral_allennlp.sources.text_files import decode, open_bytes

MAX_LINE_LENGTH = 1_000_000
#: fastText and word2vec start with the number of words, and the width of a vector.
_HEADER = re.compile(r"\d{1,9} \d{1,9}")
#: The space that ends a word is the first one that a number follows.
_END_OF_WORD = re.compile(r" (?=[-+]?\.?\d[-+.\deE]*(?: |$))")


def read_word_vectors(path: Path, most: int) -> dict[str, np.ndarray]:
    """The vectors of the first `most` words. Such files list the commonest words first."""
    words: list[tuple[str, int]] = []  # each with its line number

    def rows() -> Iterator[str]:
        distinct: set[str] = set()
        for number, line in progress("reading vectors", "words", _lines(path)):
            if not words and _HEADER.fullmatch(line):
                continue
            word, *numbers = _END_OF_WORD.split(line, maxsplit=1)
            words.append((word, number))
            distinct.add(word)
            (row,) = numbers  # a ValueError if there are none
            yield row
            if len(distinct) == most:
                return

    remaining, first = rows(), None
    try:
        if (first := next(remaining, None)) is None:
            raise AstralError(f"{path} has no word vectors in it")
        matrix = np.loadtxt(chain([first], remaining), np.float32, comments=None, ndmin=2)
    except ValueError as error:  # NumPy takes one row at a time, so the last one is at fault
        raise _bad_row(path, words[-1][1], first) from error

    vectors: dict[str, np.ndarray] = {}
    for (word, number), row in zip(words, matrix, strict=True):
        if not np.isfinite(row).all():
            raise _bad_row(path, number, first)
        vectors.setdefault(word, row)
    return vectors


def _bad_row(path: Path, number: int, first_row: str | None) -> AstralError:
    width = len(first_row.split()) if first_row else "its"
    return AstralError(f"{path}:{number}: expected a word and {width} numbers")


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    advice = (
        "vectors are read from a file such as GloVe's .txt or fastText's .vec, plain or gzipped. "
        "Unpack a zip first; a .bin is not read"
    )
    if not path.exists():
        raise AstralError(f"{path}: there is no such file of vectors")
    lines = decode(open_bytes(path), path, piece_length=MAX_LINE_LENGTH + 1, advice=advice)
    for number, line in lines:
        if len(line) > MAX_LINE_LENGTH:
            raise AstralError(f"{path}:{number}: over {MAX_LINE_LENGTH:,} characters long")
        # Not `split()`: fastText's words include a no-break space.
        if spaced := line.replace("\t", " ").rstrip():
            yield number, spaced
