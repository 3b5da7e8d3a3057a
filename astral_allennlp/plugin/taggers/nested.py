from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from allennlp.data import Vocabulary
from allennlp.models import Model
from more_itertools import padded
from torch import Tensor, nn

from astral_allennlp.core.chain.chain import Chain
from astral_allennlp.core.chain.layered import likely_spans
from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.taggers.crf import CrfTagger
from astral_allennlp.plugin.wiring.reader_defaults import DEFAULT_DEPTH, MAX_DEPTH
from astral_allennlp.text.document import Sentence, Span
from astral_allennlp.text.nesting import layers

#: An entity is reported if its probability is above this. For F1, the best threshold is about half
#: of the F1 that a model reaches.
_THRESHOLD = 0.4


@Model.register("astral_nested_tagger")
class NestedTagger(CrfTagger):
    """Registered as `astral_nested_tagger`: a CRF for each of `depth` layers of nested entities.

    The layers share the network and the transitions, and each has its own emissions. They are run
    as one chain, which holds the batch once for each layer, the outermost first.
    """

    def __init__(self, vocab: Vocabulary, depth: int = DEFAULT_DEPTH, **kwargs: Any) -> None:
        if not 2 <= depth <= MAX_DEPTH:
            raise AstralError(
                f"astral_nested_tagger: depth must be from 2 to {MAX_DEPTH}, not {depth}"
            )
        self.depth = depth
        super().__init__(vocab, **kwargs)

    def loss(self, chain: Chain, tags: Tensor, sentences: Sequence[Sentence]) -> Tensor:
        by_layer = zip(*map(self._as_flat_sentences, sentences), strict=True)
        flat = [sentence for layer in by_layer for sentence in layer]
        inner = self.tags.paths(flat[len(sentences) :], tags.size(1)).to(tags.device)
        return super().loss(chain, torch.cat([tags, inner]), flat).view(self.depth, -1).sum(0)

    def entities(self, chain: Chain, scored: bool = True) -> list[tuple[Span, ...]]:
        """In reading order, and each before those that are inside it."""
        tags = self.tags.by_type().to(chain.lengths.device)
        likely = likely_spans(chain, self.depth, tags, _THRESHOLD)
        rows = zip(*(each.tolist() for each in likely), strict=True)
        found: list[list[Span]] = [[] for _ in range(len(chain.lengths) // self.depth)]
        for (sentence, start, end, kind), probability, _ in sorted(
            rows, key=lambda row: (row[0][1], -row[0][2], row[2], -row[1])
        ):
            found[sentence].append(Span(start, end, self.tags.types[kind], probability))
        return list(map(tuple, found))

    def _add_emission_layers(self) -> None:
        super()._add_emission_layers()
        dim, tags = self.emissions.in_features, self.emissions.out_features
        self.inner_emissions = nn.ModuleList(nn.Linear(dim, tags) for _ in range(self.depth - 1))

    def _chain(self, encoded: Tensor, mask: Tensor) -> Chain:
        emissions = torch.cat([layer(encoded) for layer in (self.emissions, *self.inner_emissions)])
        return Chain(emissions, self.transitions(), mask.sum(1).repeat(self.depth))

    def _as_flat_sentences(self, sentence: Sentence) -> list[Sentence]:
        """One for each layer. Where the outermost entity is in doubt, so is all that it holds."""
        _, *inner = padded(layers(sentence), (), self.depth)
        blank = Sentence(
            sentence.words, unknown=sentence.doubtful, known_types=sentence.known_types
        )
        return [sentence, *(replace(blank, spans=spans) for spans in inner[: self.depth - 1])]
