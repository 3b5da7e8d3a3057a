"""The `Backend` over an AllenNLP model: from documents to a chain, and from that to spans."""

import os
from collections.abc import Iterator, Sequence
from math import inf

import torch
from allennlp.data import DatasetReader, Instance
from allennlp.models import Model

from astral_allennlp.core.chain.chain import Chain
from astral_allennlp.corpus.schemes import OUTSIDE, encode
from astral_allennlp.errors import AstralError
from astral_allennlp.garbage_collection import without_collection
from astral_allennlp.plugin.data.batches import as_tensors
from astral_allennlp.plugin.data.reader import NerReader, stored_tokeniser
from astral_allennlp.plugin.data.sampler import batch_by_length
from astral_allennlp.plugin.embedders.documents import DocumentEmbedder
from astral_allennlp.plugin.taggers.base import ChainTagger
from astral_allennlp.plugin.taggers.nested import NestedTagger
from astral_allennlp.tagging.backend import Alternative, Prediction, check_precision
from astral_allennlp.text.document import Document


class AllenNlpBackend:
    """A `precision` of `int8` makes a frozen encoder faster on a CPU, and slightly less exact."""

    def __init__(self, model: Model, reader: DatasetReader, precision: str = "auto") -> None:
        if not isinstance(model, ChainTagger) or not isinstance(reader, NerReader):
            raise AstralError("The astral_ner predictor needs one of our taggers, and our reader.")
        check_precision(precision)
        for module in model.modules():
            if precision == "int8" and isinstance(module, DocumentEmbedder):
                module.use_int8()
        self.model, self.reader = model, reader
        self.labels, self.is_nested = tuple(model.tags.types), model.depth > 1
        self.tokeniser = stored_tokeniser(model.vocab)
        self._process = os.getpid()

    @without_collection()
    def predict(
        self, documents: Sequence[Document], *, probabilities: bool = False, n_best: int = 0
    ) -> list[Prediction]:
        instances = list(self.reader.documents_to_instances(documents))
        return self.predict_instances(instances, probabilities=probabilities, n_best=n_best)

    @torch.no_grad()
    def predict_instances(
        self, instances: Sequence[Instance], *, probabilities: bool = False, n_best: int = 0
    ) -> list[Prediction]:
        """Each instance is a sentence, which is tagged in the context of its whole document."""
        if os.getpid() != self._process:
            # A fork has none of its parent's OpenMP threads, and would wait for them for ever.
            torch.set_num_threads(1)
        predictions: dict[int, Prediction] = {}
        for numbers in batch_by_length([len(instance["tokens"]) for instance in instances]):
            chain = self._chain([instances[number] for number in numbers])
            nothing = [()] * len(numbers)
            parts = (
                self.model.entities(chain),
                self._probabilities(chain) if probabilities else nothing,
                self._alternatives(chain, n_best) if n_best else nothing,
            )
            predictions.update(zip(numbers, map(Prediction, *parts), strict=True))
        return [predictions[number] for number in range(len(instances))]

    def _chain(self, instances: list[Instance]) -> Chain:
        for instance in instances:
            self.reader.apply_token_indexers(instance)
        inputs = as_tensors(instances, self.model.vocab, self.model.start_scores.device)
        return self.model.chain(inputs["tokens"], inputs["metadata"])

    def _probabilities(self, chain: Chain) -> Iterator[tuple[dict[str, float], ...]]:
        """A word's probability of a type is the sum of the marginals of that type's tags.

        In a nested model a word may have several types, and is `O` only if it is so in every layer.
        """
        labels = [OUTSIDE, *self.labels]
        tag_labels = [name[2:] or OUTSIDE for name in self.model.tags.names]
        marginals = chain.marginals()
        # Shape: (tags, labels)
        membership = marginals.new_tensor([[a == b for b in labels] for a in tag_labels])
        words = marginals @ membership
        if isinstance(self.model, NestedTagger):
            layers, over_layers = words.unflatten(0, (self.model.depth, -1)), self.model.over_layers
            outside = 1 - over_layers(1 - layers[..., :1])
            words = torch.cat([outside, over_layers(layers[..., 1:])], -1)
        for row, length in zip(words, chain.lengths[: len(words)].tolist(), strict=True):
            yield tuple(dict(zip(labels, word, strict=True)) for word in row[:length].tolist())

    def _alternatives(self, chain: Chain, n_best: int) -> Iterator[tuple[Alternative, ...]]:
        """Those of the outermost layer."""
        size = len(chain.lengths) // self.model.depth
        chain = Chain(chain.emissions[:size], chain.transitions, chain.lengths[:size])
        paths = chain.k_best(n_best)
        log_probabilities = (paths.scores - chain.log_partition().unsqueeze(1)).clamp(max=0)
        rows = paths.tags, log_probabilities.tolist(), chain.lengths.tolist()
        for candidates, scores, length in zip(*rows, strict=True):
            yield tuple(
                Alternative(tuple(encode(self.model.tags.spans(path), length)), score)
                for path, score in zip(candidates[:, :length].tolist(), scores, strict=True)
                if score > -inf
            )
