"""Computes a word's vector once, since it depends on the string alone."""

from collections.abc import Sequence
from itertools import count, repeat

import numpy as np
from more_itertools import sliced

from astral_allennlp.tagging.lexicon import Lexicon
from astral_allennlp.tagging.onnx.graphs import Graph

#: When either limit is reached all words are forgotten, which keeps a stream's memory constant.
_MAX_WORDS, _MAX_CHARACTERS = 100_000, 2_000_000
_NEW_WORDS_AT_ONCE = 1000


class WordCache:
    def __init__(self, lexicon: Lexicon, graph: Graph) -> None:
        self._lexicon, self._graph = lexicon, graph
        self._rows: dict[str, int] = {}
        self._characters = 0
        (vector,), _ = self._compute(["word"])
        # The system gives these arrays memory only as their rows are written.
        self.vectors = np.empty((_MAX_WORDS, len(vector)), np.float32)
        #: The same for words that differ only in letter case.
        self.keys = np.empty(_MAX_WORDS, np.int64)

    def look_up(self, words: Sequence[str]) -> np.ndarray:
        """Each word's row in `vectors` and `keys`, which holds until the next call."""
        if len(self._rows) + len(words) > _MAX_WORDS or self._characters > _MAX_CHARACTERS:
            self._forget(max(_MAX_WORDS, len(words)))
        rows = np.fromiter(map(self._rows.get, words, repeat(-1)), np.intp, len(words))
        places = np.flatnonzero(rows < 0).tolist()
        unseen = [words[place] for place in places]
        for new in sliced(list(dict.fromkeys(unseen)), _NEW_WORDS_AT_ONCE):
            free = slice(len(self._rows), len(self._rows) + len(new))
            self.vectors[free], self.keys[free] = self._compute(new)
            self._rows.update(zip(new, count(free.start)))
            self._characters += sum(map(len, new))
        rows[places] = [self._rows[word] for word in unseen]
        return rows

    def _compute(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        features = self._lexicon.describe(words)
        return self._graph(dense=features.dense, hashes=features.hashes), features.keys

    def _forget(self, capacity: int) -> None:
        self._rows, self._characters = {}, 0
        if capacity != len(self.keys):
            self.vectors = np.empty((capacity, self.vectors.shape[1]), np.float32)
            self.keys = np.empty(capacity, np.int64)
