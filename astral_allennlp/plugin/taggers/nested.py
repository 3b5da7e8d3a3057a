from collections.abc import Iterable, Sequence
from typing import Any

import torch
from allennlp.data import Vocabulary
from allennlp.models import Model
from more_itertools import padded
from torch import Tensor, nn

from astral_allennlp.core.chain.chain import Chain
from astral_allennlp.core.chain.layered import in_any_layer, in_likeliest_layer, likely_spans
from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.taggers.crf import CrfTagger
from astral_allennlp.plugin.wiring.reader_defaults import DEFAULT_DEPTH, MAX_DEPTH
from astral_allennlp.text.document import Sentence, Span
from astral_allennlp.text.nesting import layers

#: An entity is reported if its probability is above this. The second is for layers that do not
#: repeat entities.
_THRESHOLD, _THRESHOLD_WITHOUT_REPEATS = 0.5, 0.4


@Model.register("astral_nested_tagger")
class NestedTagger(CrfTagger):
    """Registered as `astral_nested_tagger`: a CRF for each of `depth` layers of nested entities.

    The first layer has the outermost entities. In each further one, an entity gives way to those
    just inside it, and one that holds no other is repeated. So every layer learns from all the
    names of a corpus, and not only from the few that happen to be nested.

    The layers share the network and the transitions, and each has its own emissions. They are run
    as one chain, which holds the batch once for each layer, the outermost first.
    """

    #: False for stored weights that learned each entity in just one layer.
    inner_layers_repeat: Tensor

    def __init__(self, vocab: Vocabulary, depth: int = DEFAULT_DEPTH, **kwargs: Any) -> None:
        if not 2 <= depth <= MAX_DEPTH:
            raise AstralError(
                f"astral_nested_tagger: depth must be from 2 to {MAX_DEPTH}, not {depth}"
            )
        self.depth = depth
        super().__init__(vocab, **kwargs)

    def over_layers(self, probabilities: Tensor) -> Tensor:
        """From each layer's probability of an entity, along the first axis, to the model's."""
        return (in_likeliest_layer if self.inner_layers_repeat else in_any_layer)(probabilities)

    def loss(self, chain: Chain, tags: Tensor, sentences: Sequence[Sentence]) -> Tensor:
        by_layer = zip(*map(self._as_flat_sentences, sentences), strict=True)
        flat = [sentence for layer in by_layer for sentence in layer]
        inner = self.tags.paths(flat[len(sentences) :], tags.size(1)).to(tags.device)
        # Shape: (depth, batch)
        losses = super().loss(chain, torch.cat([tags, inner]), flat).view(self.depth, -1)
        # The inner layers are mostly alike, so together they count as much as the outermost.
        return losses[0] + losses[1:].mean(0) if self.inner_layers_repeat else losses.sum(0)

    def entities(self, chain: Chain, scored: bool = True) -> list[tuple[Span, ...]]:
        """In reading order, and each before those that are inside it."""
        tags = self.tags.by_type().to(chain.lengths.device)
        threshold = _THRESHOLD if self.inner_layers_repeat else _THRESHOLD_WITHOUT_REPEATS
        likely = likely_spans(chain, self.depth, tags, threshold, self.over_layers)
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
        self.register_buffer("inner_layers_repeat", torch.tensor(True))

    def _load_from_state_dict(self, state_dict: Any, prefix: str, *args: Any) -> None:
        if f"{prefix}inner_emissions.0.bias" in state_dict:
            state_dict.setdefault(f"{prefix}inner_layers_repeat", torch.tensor(False))
        super()._load_from_state_dict(state_dict, prefix, *args)

    def _chain(self, encoded: Tensor, mask: Tensor) -> Chain:
        emissions = torch.cat([layer(encoded) for layer in (self.emissions, *self.inner_emissions)])
        return Chain(emissions, self.transitions(), mask.sum(1).repeat(self.depth))

    def _as_flat_sentences(self, sentence: Sentence) -> list[Sentence]:
        """One for each layer. Where the outermost entity is in doubt, so is all that it holds."""
        _, *inner = padded(layers(sentence), (), self.depth)
        known, doubtful = sentence.known_types, sentence.doubtful
        lacks_types = known is not None and not known.issuperset(self.tags.types)
        flat, unknown = [sentence], doubtful
        for spans in inner[: self.depth - 1]:
            taken = _words_of(spans)
            above = flat[-1].spans if self.inner_layers_repeat else ()
            repeated = [span for span in above if (taken | doubtful).isdisjoint(_words_of([span]))]
            if lacks_types:  # each may hold an entity that nobody looked for
                repeated, unknown = [], unknown | _words_of(repeated)
            spans = tuple(sorted([*spans, *repeated]))
            flat.append(Sentence(sentence.words, spans, unknown=unknown, known_types=known))
        return flat


def _words_of(spans: Iterable[Span]) -> frozenset[int]:
    return frozenset(word for span in spans for word in range(span.start, span.end))
