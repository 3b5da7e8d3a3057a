"""Describes a word to a student by its string alone, in the same way for training and tagging."""

import io
import re
import zipfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from astral_allennlp.archive.student import FORMAT_VERSION
from astral_allennlp.encoders.spelling import safe_words
from astral_allennlp.errors import AstralError, check_version

#: The number of hashed features of a word. The first is the whole word, in lower case.
HASHED_FEATURES = 5
#: The number of vectors that a word takes from its wordpieces.
PIECE_VECTORS = 4
#: The tables hold small integers, which compress well, with this standard deviation.
TABLE_SPREAD = 6

_MAX_WORD_CHARACTERS = 40
_MAX_COUNTED_PIECES = 4
_BEFORE_A_PAIR = re.compile(r"(.)\1*(?=\1\1)")


class WordFeatures(NamedTuple):
    dense: np.ndarray  # (words, Lexicon.width), int8
    hashes: np.ndarray  # (words, HASHED_FEATURES), int64, each under 2 ** 32

    @property
    def keys(self) -> np.ndarray:
        """The same for two words that differ only in letter case. Shape: (words,)"""
        return self.hashes[:, 0]


@dataclass(frozen=True, eq=False)
class Lexicon:
    """A student's frozen knowledge of words. A table that the student lacks has no columns."""

    #: In the JSON of the `tokenizers` library, or "" if there are no wordpieces.
    tokenizer_json: str
    piece_vectors: np.ndarray  # (wordpieces, dim), int8
    word_vectors: np.ndarray  # (words, dim), int8
    word_hashes: np.ndarray  # (words,), ascending: the `hash_words` of the rows' words

    @property
    def width(self) -> int:
        # The last column says whether the word is in `word_vectors`.
        return PIECE_VECTORS * self.piece_vectors.shape[1] + self.word_vectors.shape[1] + 1

    def describe(self, words: Sequence[str]) -> WordFeatures:
        """A word is also read in lower case and with a capital, so that `PERU` is like `Peru`."""
        written = safe_words([word[:_MAX_WORD_CHARACTERS] for word in words])
        lower = [word.lower() for word in written]
        titled = [word.title() if word.islower() or word.isupper() else word for word in written]
        numbers: dict[str, int] = {}
        # Each is (words,), and indexes the distinct forms.
        as_written, as_titled, as_lower = (
            np.array([numbers.setdefault(form, len(numbers)) for form in forms], np.int64)
            for forms in (written, titled, lower)
        )
        first, last, mean, counts = self._read_pieces(list(numbers))
        form_hashes = hash_words(numbers)
        vectors = self._look_up(form_hashes, (as_written, as_titled, as_lower))
        dense = np.hstack(
            [first[as_written], last[as_written], mean[as_titled], mean[as_lower], vectors]
        )
        # A name tends to break into more pieces in lower case, and a common word with a capital.
        counts = np.minimum(counts, _MAX_COUNTED_PIECES)
        hashes = [
            form_hashes[as_lower],
            hash_words([f"shape {_shape(word)}" for word in written]),
            hash_words([f"prefix {word[:3]}" for word in lower]),
            hash_words([f"suffix {word[-3:]}" for word in lower]),
            counts[as_titled] * (_MAX_COUNTED_PIECES + 1) + counts[as_lower],
        ]
        return WordFeatures(dense, np.stack(hashes, 1))

    def _read_pieces(self, forms: list[str]) -> tuple[np.ndarray, ...]:
        """The vectors of each form's first and last piece, their mean over all, and their number.

        A form that has no pieces, such as U+200B under BERT, gets zeros.
        """
        table, counts = self.piece_vectors, np.zeros(len(forms), np.int64)
        first, last, mean = np.zeros((3, len(forms), table.shape[1]), np.int8)
        if self.tokenizer_json:
            # Every word gets the leading space that RoBERTa's pieces expect.
            spaced = [f" {form}" for form in forms]
            pieces = self._tokenizer.encode(spaced, is_pretokenized=True, add_special_tokens=False)
            counts = np.bincount(np.array(pieces.word_ids, np.int64), minlength=len(forms))
            rows, found = table[np.array(pieces.ids, np.int64)], counts > 0
            ends, sizes = counts.cumsum()[found], counts[found]
            first[found], last[found] = rows[ends - sizes], rows[ends - 1]
            sums = rows[ends - sizes].astype(np.int16)
            for piece in range(1, sizes.max(initial=0)):  # several times as fast as `reduceat`
                longer = np.flatnonzero(sizes > piece)
                sums[longer] += rows[ends[longer] - piece]
            mean[found] = np.rint(sums / sizes[:, None].astype(np.float32))
        return first, last, mean, counts

    def _look_up(self, hashes: np.ndarray, choices: Sequence[np.ndarray]) -> np.ndarray:
        """For each word, the vector of the first of its forms that has one, then a flag if so."""
        vectors = np.zeros((len(choices[0]), self.word_vectors.shape[1] + 1), np.int8)
        if len(self.word_hashes):
            rows = np.searchsorted(self.word_hashes, hashes.astype(np.uint32), side="right") - 1
            for forms in reversed(choices):
                found = self.word_hashes[rows[forms]] == hashes[forms]
                vectors[found, :-1] = self.word_vectors[rows[forms[found]]]
                vectors[found, -1] = TABLE_SPREAD
        return vectors

    @cached_property
    def _tokenizer(self) -> Any:
        from tokenizers import Tokenizer

        tokenizer = Tokenizer.from_str(self.tokenizer_json)
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer

    def to_bytes(self) -> bytes:
        stream = io.BytesIO()
        np.savez(
            stream,
            format_version=FORMAT_VERSION,
            tokenizer=np.frombuffer(self.tokenizer_json.encode(), np.uint8),
            piece_vectors=self.piece_vectors,
            word_vectors=self.word_vectors,
            word_hashes=self.word_hashes,
        )
        return stream.getvalue()

    @classmethod
    def from_bytes(cls, content: bytes) -> "Lexicon":
        try:
            stored = np.load(io.BytesIO(content), allow_pickle=False)
            check_version("The student's lexicon", int(stored["format_version"]), FORMAT_VERSION)
            tables = (stored[name] for name in ("piece_vectors", "word_vectors", "word_hashes"))
            return cls(stored["tokenizer"].tobytes().decode(), *tables)
        except (ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise AstralError(f"The student's lexicon is damaged: {error!r}") from error


def hash_words(words: Iterable[str]) -> np.ndarray:
    return np.fromiter(map(crc32, map(str.encode, words)), np.int64)


class _CharacterKinds(dict[int, str]):
    """A table for `str.translate`, which fills itself in."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        kinds = {"X": str.isupper, "x": str.islower, "d": str.isdigit, "a": str.isalpha}
        self[code] = next((kind for kind, fits in kinds.items() if fits(character)), character)
        return self[code]


_CHARACTER_KINDS = _CharacterKinds()


def _shape(word: str) -> str:
    """The kinds of its characters. A run of one kind is cut at two, unless the word is short.

    >>> _shape("McAllister"), _shape("1987"), _shape("U.S.")
    ('XxXxx', 'dddd', 'X.X.')
    """
    kinds = word.translate(_CHARACTER_KINDS)
    return kinds if len(kinds) <= 4 else _BEFORE_A_PAIR.sub("", kinds)
