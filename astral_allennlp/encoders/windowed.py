"""From a document's words to wordpieces in windows, and from the pieces' vectors back to words."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from more_itertools import constrained_batches

from astral_allennlp.cache import cache_folder
from astral_allennlp.encoders.cache import FeatureCache
from astral_allennlp.encoders.spelling import ATTACHED, Speller
from astral_allennlp.encoders.windows import cover
from astral_allennlp.errors import AstralError
from astral_allennlp.messages import progress

if TYPE_CHECKING:
    from tokenizers import Tokenizer

#: A network that pads its windows does so to a multiple of this, with at least one piece.
LENGTH_STEP = 8
_MAX_GROUP_WORDS = 10_000


@dataclass(frozen=True, eq=False)
class Pieces:
    """A document as wordpieces."""

    opening: list[int]  # the special tokens that start every window, such as `<s>`
    ids: list[int]
    closing: list[int]
    owners: np.ndarray  # (pieces,): the word that each belongs to, or ends in
    #: (pieces,): the word that each begins in. Only attached words can share a piece.
    first_owners: np.ndarray


class WindowedEncoder(ABC):
    """Encodes each document once, in windows of `window` wordpieces that share `overlap`.

    Layers are normalised and averaged into `bands`, and a word is the mean of its pieces. With
    no bands, there is instead a row for each piece, which is its state after the last layer.
    A subclass runs the network.
    """

    def __init__(
        self, tokenizer: "Tokenizer", window: int, overlap: int, bands: int | None, dim: int
    ) -> None:
        if window < 16 or overlap < 0:
            raise AstralError("An encoder needs window >= 16 and overlap >= 0.")
        self._tokenizer, self.respell = tokenizer, Speller(tokenizer)
        self.window, self.bands, self.word_shape = window, bands, (bands or 1, dim)
        padded = window // LENGTH_STEP * LENGTH_STEP
        self.size = padded - 1 - tokenizer.num_special_tokens_to_add(False)
        self.overlap = min(overlap, self.size // 2)

    @property
    @abstractmethod
    def settings(self) -> bytes:
        """Everything that the features depend on, other than the text."""

    @abstractmethod
    def _run(self, windows: Sequence[list[int]]) -> Iterator[tuple[int, np.ndarray]]:
        """In any order, each window's index and its vectors. Shape: (length, bands, dim)

        A window's vectors must not depend on the other windows.
        """

    @cached_property
    def cache(self) -> FeatureCache:
        return FeatureCache(cache_folder() / "features", self.settings)

    def encode(
        self,
        documents: Sequence[Sequence[str]],
        advance: Callable[[float], object] = lambda words: None,
    ) -> Iterator[np.ndarray]:
        """Each document's features, in float16. Shape: (words, bands, dim)

        `advance` is called after each window with the number of words in it, to show progress.
        """
        for group in constrained_batches(documents, _MAX_GROUP_WORDS, strict=False):
            split = list(map(self.split, group))
            sums = [
                np.zeros((len(words if self.bands else each.ids), *self.word_shape), np.float32)
                for words, each in zip(group, split, strict=True)
            ]
            places, windows = [], []
            for number, each in enumerate(split):
                for window in cover(len(each.ids), self.size, self.overlap):
                    places.append((number, window))
                    windows.append(
                        each.opening + each.ids[window.start : window.end] + each.closing
                    )
            rows = [self._rows(each) for each in split]
            for index, vectors in self._run(windows):
                number, window = places[index]
                kept = vectors[len(split[number].opening) + window.kept.start - window.start :]
                their_rows = rows[number][window.kept.start : window.kept.stop]
                # A plain loop is several times as fast as NumPy's `add.at` or `add.reduceat`.
                for own_rows, vector in zip(their_rows, kept, strict=False):
                    for row in own_rows:
                        sums[number][row] += vector
                advance(len(window.kept) * len(group[number]) / len(split[number].ids))
            for total, their_rows in zip(sums, rows, strict=True):
                # A word with no pieces, such as U+200B under BERT, is all zeros.
                counts = np.bincount([*chain(*their_rows)], minlength=len(total)).clip(min=1)
                total /= counts.astype(np.float32).reshape(-1, 1, 1)
                yield total.astype(np.float16)

    def _rows(self, pieces: Pieces) -> list[range]:
        """For each piece, the rows of the features that it has a share in."""
        if not self.bands:
            return [range(row, row + 1) for row in range(len(pieces.ids))]
        return list(map(range, pieces.first_owners.tolist(), (pieces.owners + 1).tolist()))

    def encode_to_cache(self, documents: Sequence[Sequence[str]]) -> list[Path]:
        """Each document's file in `cache`. Only those that it lacks are encoded."""
        paths = [self.cache.path(self.respell(words)) for words in documents]
        by_path = dict(zip(paths, documents, strict=True))
        # Progress is counted in fractions of a word, whose rounding must not pass the total.
        total = sum(len(words) for path, words in by_path.items() if not path.exists()) + 0.5
        with progress("encoding", "words", total=total, hidden=total < 1) as bar:
            for shard in self.cache.claim(by_path):
                encoded = self.encode([by_path[path] for path in shard], bar.update)
                for path, features in zip(shard, encoded, strict=True):
                    self.cache.write(path, features)
        return paths

    def split(self, words: Sequence[str]) -> Pieces:
        words = self.respell(words)
        # Even the first word gets the leading space that RoBERTa's pieces expect.
        spelt = [word[1:] if word.startswith(ATTACHED) else f" {word}" for word in words]
        encoding = self._tokenizer.encode("".join(spelt))
        ids = encoding.ids
        text = [i for i, sequence in enumerate(encoding.sequence_ids) if sequence is not None]
        first, last = (text[0], text[-1] + 1) if text else (0, 0)
        word_ends, offsets = np.cumsum(list(map(len, spelt))), encoding.offsets[first:last]
        owners = word_ends.searchsorted([end for _, end in offsets])
        first_owners = word_ends.searchsorted([start for start, _ in offsets], "right")
        is_attached = np.array([word.startswith(ATTACHED) for word in words], bool)[owners]
        first_owners = np.where(is_attached, np.minimum(first_owners, owners), owners)
        return Pieces(ids[:first], ids[first:last], ids[last:], owners, first_owners)
