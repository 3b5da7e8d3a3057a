"""The `Backend` on ONNX Runtime: from a network's emissions to spans, with no torch."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, repeat
from pathlib import Path
from typing import Protocol

import numpy as np

from astral_allennlp.archive import student
from astral_allennlp.archive.manifest import Manifest
from astral_allennlp.archive.reading import read_members
from astral_allennlp.corpus.schemes import OUTSIDE
from astral_allennlp.errors import AstralError, check_version
from astral_allennlp.garbage_collection import release_freed_memory
from astral_allennlp.tagging.backend import Alternative, Prediction
from astral_allennlp.tagging.onnx.chain import NumpyChain, NumpyTransitions
from astral_allennlp.tagging.onnx.student import StudentNetwork
from astral_allennlp.tagging.onnx.transformer import TransformerNetwork
from astral_allennlp.text.affixes import AffixRules
from astral_allennlp.text.document import Document, Span

#: The chain holds several numbers for each tag of each word. This many make a few megabytes.
_CHAIN_NODES = 60_000
_AS_BIO = {"S": "B", "E": "I"}


class Network(Protocol):
    def emissions(
        self, documents: Sequence[Document], max_words: int
    ) -> Iterator[tuple[np.ndarray, list[int]]]:
        """Batches of about `max_words`: the emissions (words, tags), and the sentences' lengths."""
        ...


class OnnxBackend:
    """`members` are the files of an archive. Each is taken out, to free its memory."""

    def __init__(self, members: dict[str, bytes], manifest: Manifest) -> None:
        stored = json.loads(members.pop(student.CHAIN_NAME))
        check_version("The model's graphs", stored["format_version"], student.FORMAT_VERSION)
        self._transitions = NumpyTransitions.from_dict(stored)
        self.network: Network = (
            TransformerNetwork(members, manifest)
            if student.HEAD_GRAPH_NAME in members
            else StudentNetwork(members)
        )
        self.labels, self.is_nested = self._transitions.labels, False
        self._tag_labels = [tag[2:] or OUTSIDE for tag in self._transitions.tags]
        self.tokeniser = manifest.tokeniser
        if affixes := members.pop(student.AFFIXES_NAME, None):
            self.tokeniser = replace(self.tokeniser, affixes=AffixRules.from_json(affixes))

    @classmethod
    def open(cls, path: Path, manifest: Manifest) -> "OnnxBackend":
        networks = *StudentNetwork.MEMBERS, *TransformerNetwork.MEMBERS
        names = student.CHAIN_NAME, student.AFFIXES_NAME, *TransformerNetwork.CARRIED.values()
        members = read_members(path, [*networks, *names], verify=True)
        has_head = members.keys() & {student.HEAD_GRAPH_NAME, student.ENCODER_SETTINGS_NAME}
        required = student.CHAIN_NAME, *(TransformerNetwork if has_head else StudentNetwork).MEMBERS
        if missing := [name for name in required if name not in members]:
            raise AstralError(f"{path} is damaged: it has no {missing[0]}.")
        try:
            backend = cls(members, manifest)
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
        predictions: list[Prediction] = []
        tags = len(self._tag_labels)
        for emissions, lengths in self.network.emissions(documents, _CHAIN_NODES // tags):
            if emissions.shape != (sum(lengths), tags) or not np.isfinite(emissions).all():
                raise ValueError("the network does not give each word a finite score for each tag")
            scored = NumpyChain(emissions, self._transitions, np.array(lengths))
            parts = (
                self._spans(scored),
                self._probabilities(scored) if probabilities else repeat(()),
                self._alternatives(scored, n_best) if n_best else repeat(()),
            )
            predictions += map(Prediction, *parts)
        return predictions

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
