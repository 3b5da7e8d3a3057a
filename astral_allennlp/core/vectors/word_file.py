"""Reads word vectors from the text files of GloVe, fastText and word2vec."""

import gzip
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from tqdm import tqdm

from astral_allennlp.errors import AstralError

#: In characters.
LONGEST_LINE = 1_000_000


def read_word_vectors(path: Path, most: int) -> dict[str, np.ndarray]:
    """The first `most` words' vectors. Such files list the commonest words first."""
    vectors: dict[str, np.ndarray] = {}
    width = 0
    for number, line in tqdm(_lines(path), desc="reading vectors", unit=" words", delay=2):
        if not width:
            cells = line.split(" ")
            if len(cells) == 2 and all(map(_is_a_count, cells)):  # of words, and of numbers in each
                width = int(cells[1])
                continue
            width = len(cells) - 1
        word, *cells = line.rsplit(" ", width)  # a few of GloVe's words hold a space
        if (row := _numbers(cells)) is None or len(row) != width or _ends_in_a_number(word):
            raise AstralError(f"{path}:{number}: expected a word and {width or 'its'} numbers")
        vectors.setdefault(word, row)
        if len(vectors) == most:
            break
    if not vectors:
        raise AstralError(f"{path} has no word vectors in it")
    return vectors


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig") as text:
            for number, line in enumerate(iter(lambda: text.readline(LONGEST_LINE + 1), ""), 1):
                if len(line) > LONGEST_LINE:
                    raise AstralError(f"{path}:{number}: over {LONGEST_LINE:,} characters long")
                # Not `split()`: fastText's words include a no-break space.
                if spaced := line.replace("\t", " ").rstrip():
                    yield number, spaced
    except FileNotFoundError as error:
        raise AstralError(f"{path}: there is no such file of vectors") from error
    except (OSError, EOFError, UnicodeError, zlib.error) as error:
        raise AstralError(
            f"{path} is not a UTF-8 text file of vectors, such as GloVe's .txt or fastText's .vec, "
            f"plain or gzipped. Unpack a zip first; a .bin is not read. ({error})"
        ) from error


def _is_a_count(cell: str) -> bool:
    return cell.isdecimal() and len(cell) < 10


def _numbers(cells: list[str]) -> np.ndarray | None:
    try:
        row = np.array(cells, np.float32)
    except ValueError:
        return None
    return row if len(row) and np.isfinite(row).all() else None


def _ends_in_a_number(word: str) -> bool:
    """Which is how a row that is too wide looks."""
    start, _, last = word.rpartition(" ")
    return bool(start) and _numbers([last]) is not None
