"""From documents to a student's emissions, and from those to spans."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise, repeat
from pathlib import Path

import numpy as np
from more_itertools import constrained_batches

from astral_allennlp.archive import student
from astral_allennlp.archive.manifest import Manifest
from astral_allennlp.archive.reading import read_members
from astral_allennlp.corpus.schemes import OUTSIDE
from astral_allennlp.errors import AstralError, check_version
from astral_allennlp.garbage_collection import release_freed_memory
from astral_allennlp.tagging.backend import Alternative, Prediction
from astral_allennlp.tagging.onnx.chain import NumpyChain, NumpyTransitions
from astral_allennlp.tagging.onnx.graphs import Graph
from astral_allennlp.tagging.onnx.lexicon import Lexicon
from astral_allennlp.tagging.onnx.sections import lay_out, split_into_sections
from astral_allennlp.tagging.onnx.word_cache import WordCache
from astral_allennlp.text.affixes import AffixRules
from astral_allennlp.text.document import Document, Span
from astral_allennlp.text.tokeniser import Tokeniser

_REQUIRED = (
    student.CHAIN_NAME,
    student.LEXICON_NAME,
    student.WORDS_GRAPH_NAME,
    student.CONTEXT_GRAPH_NAME,
)
#: So few words that the network's working memory stays in the processor's cache.
_NETWORK_WORDS = 500
#: The chain holds several numbers for each tag of each word. This many make a few megabytes.
_CHAIN_NODES = 60_000
_AS_BIO = {"S": "B", "E": "I"}


class OnnxBackend:
    """`members` are the files of a student's archive. Each is taken out, to free its memory."""

    def __init__(self, members: dict[str, bytes], tokeniser: Tokeniser) -> None:
        stored = json.loads(members.pop(student.CHAIN_NAME))
        check_version("The student", stored["format_version"], student.FORMAT_VERSION)
        self._transitions = NumpyTransitions.from_dict(stored)
        lexicon = Lexicon.from_bytes(members.pop(student.LEXICON_NAME))
        # Reading its tokenizer takes much memory for a moment, which the graphs can then reuse.
        lexicon.describe(["word"])
        self._words = WordCache(lexicon, Graph(members.pop(student.WORDS_GRAPH_NAME)))
        self._context = Graph(members.pop(student.CONTEXT_GRAPH_NAME))
        self.labels, self.is_nested = self._transitions.labels, False
        self._tag_labels = [tag[2:] or OUTSIDE for tag in self._transitions.tags]
        self.tokeniser = tokeniser
        if affixes := members.pop(student.AFFIXES_NAME, None):
            self.tokeniser = replace(tokeniser, affixes=AffixRules.from_json(affixes))

    @classmethod
    def open(cls, path: Path, manifest: Manifest) -> "OnnxBackend":
        members = read_members(path, [*_REQUIRED, student.AFFIXES_NAME], verify=True)
        if missing := [name for name in _REQUIRED if name not in members]:
            raise AstralError(f"{path} is damaged: it has no {missing[0]}.")
        try:
            backend = cls(members, manifest.tokeniser)
            backend.predict([backend.tokeniser("Ready")])  # shows whether its parts fit together
        except (AstralError, ImportError, MemoryError):
            raise
        except Exception as error:  # ONNX Runtime's and the tokenizer's have no narrower base
            reason = " ".join(str(error).split())[:300]
            raise AstralError(
                f"{path} is damaged, or is not one of our models: {reason}"
            ) from error
        release_freed_memory()
        return backend

    def predict(
        self, documents: Sequence[Document], *, probabilities: bool = False, n_best: int = 0
    ) -> list[Prediction]:
        words: list[str] = []
        sections: list[list[int]] = []
        for document in documents:
            sentences = [sentence.words for sentence in document.sentences]
            words += chain.from_iterable(sentences)
            sections += split_into_sections(map(len, sentences))
        rows = self._words.look_up(words)
        predictions: list[Prediction] = []
        for some, their_rows in _in_batches(sections, rows, _CHAIN_NODES // len(self._tag_labels)):
            scored = self._chain(some, their_rows)
            parts = (
                self._spans(scored),
                self._probabilities(scored) if probabilities else repeat(()),
                self._alternatives(scored, n_best) if n_best else repeat(()),
            )
            predictions += map(Prediction, *parts)
        return predictions

    def _chain(self, sections: Sequence[list[int]], rows: np.ndarray) -> NumpyChain:
        emissions = np.concatenate(
            [
                self._context(
                    vectors=self._words.vectors.take(their_rows, 0),
                    **lay_out(some, self._words.keys[their_rows])._asdict(),
                )
                for some, their_rows in _in_batches(sections, rows, _NETWORK_WORDS)
            ]
        )
        if (
            emissions.shape != (len(rows), len(self._tag_labels))
            or not np.isfinite(emissions).all()
        ):
            raise ValueError("the network does not give each word a finite score for each tag")
        return NumpyChain(emissions, self._transitions, np.array([*chain.from_iterable(sections)]))

    def _spans(self, scored: NumpyChain) -> Iterator[tuple[Span, ...]]:
        """The entities of the best tagging, each with its probability over all taggings."""
        starts, ends, scores = scored.segments()
        is_entity = scored.best[starts] != self._tag_labels.index(OUTSIDE)
        starts, ends, scores = starts[is_entity], ends[is_entity], scores[is_entity]
        origins = scored.starts[scored.starts.searchsorted(starts, "right") - 1]
        labels = map(self._tag_labels.__getitem__, scored.best[starts].tolist())
        places = (starts - origins).tolist(), (ends - origins).tolist()
        spans = tuple(map(Span, *places, labels, scores.tolist()))
        edges = [*starts.searchsorted(scored.starts).tolist(), len(spans)]
        return (spans[first:last] for first, last in pairwise(edges))

    def _probabilities(self, scored: NumpyChain) -> Iterator[tuple[dict[str, float], ...]]:
        """A word's probability of a type is the sum of the marginals of that type's tags."""
        labels = [OUTSIDE, *self.labels]
        # Shape: (tags, labels)
        membership = np.array(self._tag_labels)[:, None] == np.array(labels)
        for sentence in np.split(scored.marginals @ membership, scored.starts[1:]):
            yield tuple(dict(zip(labels, word, strict=True)) for word in sentence.tolist())

    def _alternatives(self, scored: NumpyChain, n_best: int) -> Iterator[tuple[Alternative, ...]]:
        bio = [_AS_BIO.get(tag[0], tag[0]) + tag[1:] for tag in self._transitions.tags]
        for paths in scored.n_best(n_best):
            yield tuple(Alternative(tuple([bio[tag] for tag in path]), log) for path, log in paths)


def _in_batches(
    sections: Sequence[list[int]], rows: np.ndarray, max_words: int
) -> Iterator[tuple[Sequence[list[int]], np.ndarray]]:
    """Whole sections, each a list of its sentences' lengths, with the rows of their words."""
    end = 0
    for batch in constrained_batches(sections, max_words, get_len=sum, strict=False):
        start, end = end, end + sum(map(sum, batch))
        yield batch, rows[start:end]
