from collections import Counter
from itertools import product
from math import inf, prod

import pytest
import torch

from astral_allennlp.core.chain.chain import Chain
from astral_allennlp.core.chain.layered import in_any_layer, in_likeliest_layer, likely_spans
from astral_allennlp.core.chain.types import Transitions
from astral_allennlp.plugin.taggers.tags import TagSet

TAGS = TagSet(("O", *(f"{role}-{label}" for label in ("LOC", "PER") for role in "SEIB")))
LENGTHS, DEPTH = (4, 1, 3), 3


def enumerated(chain, row):
    """Each span's probability in one row of the chain, from every path."""
    length = int(chain.lengths[row])
    paths = torch.tensor(list(product(range(len(TAGS.names)), repeat=length)))
    own = Chain(chain.emissions[None, row, :length], chain.transitions, chain.lengths[None, row])
    totals = Counter()
    for path, share in zip(
        paths.tolist(), own.score(paths[None])[0].softmax(0).tolist(), strict=True
    ):
        for span in TAGS.spans(path) if share else ():
            totals[span.start, span.end, TAGS.types.index(span.label)] += share
    return totals


@pytest.mark.parametrize(("seed", "threshold"), [(0, 0.02), (1, 0.2), (2, 0.5)])
@pytest.mark.parametrize(
    ("over_layers", "combine"),
    [(in_likeliest_layer, max), (in_any_layer, lambda each: 1 - prod(1 - p for p in each))],
)
def test_the_likely_spans_are_those_of_enumeration(backend, seed, threshold, over_layers, combine):
    torch.manual_seed(seed)
    moves = (torch.randn(legal.shape).masked_fill(~legal, -inf) for legal in TAGS.legal_moves())
    emissions = 2 * torch.randn(DEPTH * len(LENGTHS), max(LENGTHS), len(TAGS.names))
    chain = Chain(emissions, Transitions(*moves), torch.tensor(LENGTHS * DEPTH))
    expected, depths = {}, {}
    for sentence in range(len(LENGTHS)):
        layers = [enumerated(chain, layer * len(LENGTHS) + sentence) for layer in range(DEPTH)]
        for span in set().union(*layers):
            if (probability := combine(own[span] for own in layers)) > threshold:
                expected[(sentence, *span)] = probability
                depths[(sentence, *span)] = max(range(DEPTH), key=lambda i: layers[i][span])
    found = likely_spans(chain, DEPTH, TAGS.by_type(), threshold, over_layers)
    spans = list(map(tuple, found.spans.tolist()))
    probabilities = dict(zip(spans, found.probabilities.tolist(), strict=True))
    assert expected and probabilities == pytest.approx(expected, abs=1e-5)
    assert dict(zip(spans, found.depths.tolist(), strict=True)) == depths
