"""Nested entities, from one chain for each depth of nesting.

Which chain holds an entity depends on what else is around it, and that may be in doubt where the
entity itself is not. So an entity is judged by its probabilities in all of the chains, and not by
any one chain's best path.
"""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from astral_allennlp.core.chain.chain import Chain


class LikelySpans(NamedTuple):
    #: Rows of (sentence, start, end, type).
    spans: Tensor
    #: Over all the chains.
    probabilities: Tensor
    #: The chain that is likeliest to hold the span.
    depths: Tensor


#: From each layer's probability of an event, along the first axis, to one probability.
OverLayers = Callable[[Tensor], Tensor]


def in_likeliest_layer(probabilities: Tensor) -> Tensor:
    """For layers that may hold the same entity, and so are no separate evidence for it."""
    return probabilities.amax(0)


def in_any_layer(probabilities: Tensor) -> Tensor:
    """For layers that are independent given the words."""
    return 1 - (1 - probabilities).prod(0)


def likely_spans(
    chain: Chain, depth: int, tags: Tensor, threshold: float, over_layers: OverLayers
) -> LikelySpans:
    """Every span whose probability is above `threshold`.

    `chain` holds the whole batch once for each of `depth` layers, the outermost first. `tags` has
    a row for each type: the numbers of its B, I, E and S tags.
    """
    begin, inside, end, single = tags.unbind(1)
    marginals = chain.marginals().unflatten(0, (depth, -1))
    # No span is likelier than its first tag or its last, which leaves few to compute.
    # Shape of each: (batch, length, types)
    begins, ends, singles = (
        over_layers(marginals[..., each]) > threshold for each in (begin, end, single)
    )
    sentence, first, kind = begins.nonzero().unbind(1)
    later = torch.arange(ends.size(1), device=ends.device) > first.unsqueeze(1)
    pair, last = (ends[sentence, :, kind] & later).nonzero().unbind(1)
    longer = torch.stack([sentence[pair], first[pair], last + 1, kind[pair]], 1)
    sentence, first, kind = singles.nonzero().unbind(1)
    spans = torch.cat([longer, torch.stack([sentence, first, first + 1, kind], 1)])

    # Shape: (depth * spans, 4)
    copies = spans.repeat(depth, 1)
    layer = torch.arange(depth, device=spans.device).repeat_interleave(len(spans))
    copies[:, 0] += layer * marginals.size(1)
    _, starts, stops, kinds = copies.unbind(1)

    def tag_at(span: Tensor, position: Tensor) -> Tensor:
        is_first, is_last = position == starts[span], position == stops[span] - 1
        opening = torch.where(is_last, single[kinds[span]], begin[kinds[span]])
        continuing = torch.where(is_last, end[kinds[span]], inside[kinds[span]])
        return torch.where(is_first, opening, continuing)

    by_layer = chain.stretch_marginals(copies[:, :3], tag_at).view(depth, len(spans))
    probabilities = over_layers(by_layer)
    kept = probabilities > threshold
    return LikelySpans(spans[kept], probabilities[kept], by_layer.argmax(0)[kept])
