"""Computes a word's vector once, since it depends on the string alone."""

from collections.abc import Sequence
from itertools import compress, count, repeat

import numpy as np
from more_itertools import sliced

from astral_allennlp.graphs.running import Graph
from astral_allennlp.tagging.onnx.lexicon import Lexicon

#: At this many words, the less used half is forgotten. That keeps a stream's memory constant.
_MAX_WORDS = 32_000
#: A longer word is never in the half that is kept.
_MAX_KEPT_LENGTH = 40
#: Long words can fill the cache too.
_MAX_CHARACTERS = 2_000_000
_WORDS_AT_ONCE = 500


class WordCache:
    def __init__(self, lexicon: Lexicon, graph: Graph) -> None:
        self._lexicon, self._graph = lexicon, graph
        #: In the order of their rows.
        self._rows: dict[str, int] = {}
        self._characters = 0
        (vector,), _ = self._compute(["word"])
        # The system gives these arrays memory only as their rows are written.
        self.vectors = np.empty((_MAX_WORDS, len(vector)), np.float32)
        #: The same for words that differ only in letter case.
        self.keys = np.empty(_MAX_WORDS, np.int64)
        #: In how many calls each word has been asked for, with old calls counting for less.
        self._uses = np.zeros(_MAX_WORDS, np.float32)

    def look_up(self, words: Sequence[str]) -> np.ndarray:
        """Each word's row in `vectors` and `keys`, which holds until the next call."""
        rows, unseen = self._find(words)
        if len(self._rows) + len(unseen) > _MAX_WORDS or self._characters > _MAX_CHARACTERS:
            self._forget_half()
            rows, unseen = self._find(words)
        if (excess := len(self._rows) + len(unseen) - len(self.keys)) > 0:  # a huge sentence
            self.vectors = np.pad(self.vectors, [(0, excess), (0, 0)])
            self.keys, self._uses = np.pad(self.keys, (0, excess)), np.pad(self._uses, (0, excess))
        for new in sliced(list(dict.fromkeys(unseen)), _WORDS_AT_ONCE):
            free = slice(len(self._rows), len(self._rows) + len(new))
            self.vectors[free], self.keys[free] = self._compute(new)
            self._uses[free] = 0
            self._rows.update(zip(new, count(free.start)))
            self._characters += sum(map(len, new))
        rows[rows < 0] = [self._rows[word] for word in unseen]
        self._uses[rows] += 1
        return rows

    def _find(self, words: Sequence[str]) -> tuple[np.ndarray, list[str]]:
        """Each word's row or else -1, and the words that have none."""
        rows = np.fromiter(map(self._rows.get, words, repeat(-1)), np.intp, len(words))
        return rows, [words[place] for place in np.flatnonzero(rows < 0).tolist()]

    def _compute(self, words: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        features = self._lexicon.describe(words)
        return self._graph(dense=features.dense, hashes=features.hashes), features.keys

    def _forget_half(self) -> None:
        is_kept = np.array([len(word) <= _MAX_KEPT_LENGTH for word in self._rows], bool)
        is_kept[(-self._uses[: len(is_kept)]).argsort()[_MAX_WORDS // 2 :]] = False
        # Each row moves up or stays, so they can be moved in place, a few at a time.
        moves = sliced(np.flatnonzero(is_kept).tolist(), _WORDS_AT_ONCE)
        for first, old in zip(count(0, _WORDS_AT_ONCE), moves):
            for table in (self.vectors, self.keys, self._uses):
                table[first : first + len(old)] = table[old]
        self._uses /= 2
        self._rows = dict(zip(compress(self._rows, is_kept), count()))
        self._characters = sum(map(len, self._rows))
