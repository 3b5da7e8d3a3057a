"""A student's network: from words alone to their emissions."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np
from more_itertools import constrained_batches

from astral_allennlp.archive import student
from astral_allennlp.graphs.running import Graph
from astral_allennlp.tagging.onnx.lexicon import Lexicon
from astral_allennlp.tagging.onnx.sections import lay_out, split_into_sections
from astral_allennlp.tagging.onnx.word_cache import WordCache
from astral_allennlp.text.document import Document

#: So few words that the network's working memory stays in the processor's cache.
_NETWORK_WORDS = 500


class StudentNetwork:
    MEMBERS = student.LEXICON_NAME, student.WORDS_GRAPH_NAME, student.CONTEXT_GRAPH_NAME

    def __init__(self, members: dict[str, bytes]) -> None:
        lexicon = Lexicon.from_bytes(members.pop(student.LEXICON_NAME))
        # Reading its tokenizer takes much memory for a moment, which the graphs can then reuse.
        lexicon.describe(["word"])
        self._words = WordCache(lexicon, Graph(members.pop(student.WORDS_GRAPH_NAME)))
        self._context = Graph(members.pop(student.CONTEXT_GRAPH_NAME))

    def emissions(
        self, documents: Sequence[Document], max_words: int
    ) -> Iterator[tuple[np.ndarray, list[int]]]:
        words: list[str] = []
        sections: list[list[int]] = []
        for document in documents:
            sentences = [sentence.words for sentence in document.sentences]
            words += chain.from_iterable(sentences)
            sections += split_into_sections(map(len, sentences))
        for batch, rows in _in_batches(sections, self._words.look_up(words), max_words):
            emissions = [
                self._context(
                    vectors=self._words.vectors.take(their_rows, 0),
                    **lay_out(some, self._words.keys[their_rows])._asdict(),
                )
                for some, their_rows in _in_batches(batch, rows, _NETWORK_WORDS)
            ]
            yield np.concatenate(emissions), [*chain.from_iterable(batch)]


def _in_batches(
    sections: Sequence[list[int]], rows: np.ndarray, max_words: int
) -> Iterator[tuple[Sequence[list[int]], np.ndarray]]:
    """Whole sections, each a list of its sentences' lengths, with the rows of their words."""
    end = 0
    for batch in constrained_batches(sections, max_words, get_len=sum, strict=False):
        start, end = end, end + sum(map(sum, batch))
        yield batch, rows[start:end]
