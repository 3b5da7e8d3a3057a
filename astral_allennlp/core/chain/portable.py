"""The chain in plain torch and in log space: right on any device, for scores of any size."""

from functools import cached_property
from math import inf

import torch
from torch import Tensor

from astral_allennlp.core.chain.types import Posterior, Transitions

# The number of positions whose (batch, tags, tags) move probabilities are held in memory at once.
_BLOCK = 32


def posterior(emissions: Tensor, transitions: Transitions, lengths: Tensor) -> Posterior:
    return _LogPosterior(emissions, transitions, lengths)


def viterbi(emissions: Tensor, transitions: Transitions, lengths: Tensor) -> Tensor:
    nodes, pairs = _lattice(emissions, transitions, lengths)
    # The score of the best path that ends in each tag. Shape: (batch, tags)
    best, backpointers = nodes[:, 0], []
    for t in range(1, nodes.size(1)):
        scores, previous = (best.unsqueeze(2) + pairs).max(1)
        best = torch.where((t < lengths).unsqueeze(1), scores + nodes[:, t], best)
        backpointers.append(previous)

    score, tag = best.max(1, keepdim=True)
    tags = lengths.new_zeros(nodes.shape[:2])
    for t in range(nodes.size(1) - 1, 0, -1):
        real = (t < lengths).unsqueeze(1)
        tags[:, t : t + 1] = tag * real
        tag = torch.where(real, backpointers[t - 1].gather(1, tag), tag)
    tags[:, :1] = tag
    return tags.masked_fill(score.isneginf(), 0)


def _lattice(emissions: Tensor, transitions: Transitions, lengths: Tensor) -> tuple[Tensor, Tensor]:
    """The emissions, with start and end scores folded in and -inf on padding, and the pairs."""
    dtype = torch.float32 if emissions.device.type == "mps" else torch.float64
    padding = torch.arange(emissions.size(1), device=lengths.device) >= lengths.unsqueeze(1)
    nodes = emissions.detach().to(dtype).masked_fill(padding.unsqueeze(2), -inf)
    nodes[:, 0] += transitions.start.detach()
    nodes[torch.arange(len(nodes), device=lengths.device), lengths - 1] += transitions.end.detach()
    return nodes, transitions.pairs.detach().to(dtype, copy=True)


class _LogPosterior:
    """Forward-backward, normalised at every step so that precision does not decay with length."""

    def __init__(self, emissions: Tensor, transitions: Transitions, lengths: Tensor) -> None:
        # Each step's normaliser is taken out of the nodes, so the backward pass shares it.
        self._nodes, self._pairs = _lattice(emissions, transitions, lengths)
        self._lengths = lengths
        self.log_forward = torch.empty_like(self._nodes)
        self.log_partition = self._nodes.new_zeros(len(lengths))

        incoming = torch.zeros_like(self._nodes[:, 0])
        for t, nodes in enumerate(self._nodes.unbind(1)):
            total = (incoming + nodes).logsumexp(1)
            self.log_partition += total.masked_fill(t >= lengths, 0)
            nodes -= total.masked_fill(total.isneginf(), 0).unsqueeze(1)
            self.log_forward[:, t] = incoming + nodes
            incoming = (self.log_forward[:, t, :, None] + self._pairs).logsumexp(1)

    @cached_property
    def _log_backward(self) -> Tensor:
        backward = torch.zeros_like(self._nodes)
        for t in range(backward.size(1) - 1, 0, -1):
            outgoing = self._pairs + (self._nodes[:, t] + backward[:, t]).unsqueeze(1)
            backward[:, t - 1] = outgoing.logsumexp(2).masked_fill(t >= self._lengths[:, None], 0)
        return backward

    @cached_property
    def marginals(self) -> Tensor:
        return (self.log_forward + self._log_backward).exp()

    def expected_moves(self, weights: Tensor) -> Tensor:
        before = self.log_forward[:, :-1, :, None].split(_BLOCK, 1)
        after = (self._nodes + self._log_backward)[:, 1:, None, :].split(_BLOCK, 1)
        # Shape: (batch, from, to)
        moves = sum((b + self._pairs + a).exp().sum(1) for b, a in zip(before, after, strict=True))
        return (weights[:, None, None] * moves).sum(0)
