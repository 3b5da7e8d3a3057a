"""A batch of sentences as linear chains."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from types import ModuleType

import torch
from torch import Tensor

from astral_allennlp.core.chain import compiled, portable
from astral_allennlp.core.chain.partition import LogPartition
from astral_allennlp.core.chain.types import Paths, Posterior, Transitions


@dataclass(frozen=True, eq=False)
class Chain:
    """Scores every path of tags through each sentence. It holds no weights of its own.

    A path scores the sum of its emissions and transitions, and -inf in either forbids it. Nothing
    on padding has any effect. A sentence with no legal path has a log-partition of -inf, and
    zeros for its marginals, gradients and tags. Results are never less precise than float32.
    """

    emissions: Tensor  # (batch, length, tags)
    transitions: Transitions
    lengths: Tensor  # (batch,), long, each from 1 to length

    def __post_init__(self) -> None:
        shape, moves = tuple(self.emissions.shape), self.transitions
        if len(shape) != 3 or 0 in shape[1:]:
            raise ValueError(f"emissions must have shape (batch, length, tags), got {shape}")
        batch, length, num_tags = shape
        self._check("start transitions", moves.start, (num_tags,))
        self._check("pair transitions", moves.pairs, (num_tags, num_tags))
        self._check("end transitions", moves.end, (num_tags,))
        self._check("lengths", self.lengths, (batch,), torch.long)
        if wrong := [size for size in self.lengths.tolist() if not 1 <= size <= length]:
            raise ValueError(
                f"lengths must be from 1 to {length} for emissions of shape {shape}, got {wrong[0]}"
            )

    @cached_property
    def mask(self) -> Tensor:
        """True on real tokens. Shape: (batch, length)"""
        positions = torch.arange(self.emissions.size(1), device=self.lengths.device)
        return positions < self.lengths.unsqueeze(1)

    def log_partition(self) -> Tensor:
        """The log of the sum of exp(score) over all paths; differentiable. Shape: (batch,)"""
        moves = self.transitions
        scores = self.emissions, moves.start, moves.pairs, moves.end
        return LogPartition.apply(self._posterior(), self.lengths, *scores).to(self._dtype)

    def score(self, tags: Tensor) -> Tensor:
        """Differentiable scores: (batch, length) gives (batch,); (batch, k, length), (batch, k)."""
        batch, length, num_tags = self.emissions.shape
        self._check("tags", tags, (batch, *tags.shape[1:-1][:1], length), torch.long)
        moves, padding = self.transitions, ~self.mask.unsqueeze(2)
        # Shape: (batch, length, k)
        paths = (tags.unsqueeze(2) if tags.dim() == 2 else tags.mT).masked_fill(padding, 0)
        last = paths.gather(1, (self.lengths - 1)[:, None, None].expand(-1, 1, paths.size(2)))

        nodes = self.emissions.gather(2, paths).masked_fill(padding, 0)
        edges = moves.pairs.take(paths[:, :-1] * num_tags + paths[:, 1:])
        total = (
            nodes.sum(1, dtype=self._dtype)
            + edges.masked_fill(padding[:, 1:], 0).sum(1, dtype=self._dtype)
            + moves.start.take(paths[:, 0])
            + moves.end.take(last[:, 0])
        )
        return total.view(tags.shape[:-1])

    def restricted(self, allowed: Tensor) -> "Chain":
        """The chain of only those paths that stay within `allowed`: bool, (batch, length, tags).

        With partial labels, the loss is the log-partition minus the restricted one.
        """
        self._check("allowed", allowed, tuple(self.emissions.shape), torch.bool)
        return replace(self, emissions=self.emissions.masked_fill(~allowed, -inf))

    def marginals(self) -> Tensor:
        """Each tag's probability, zero on padding; no gradient. Shape: (batch, length, tags)"""
        return self._posterior().marginals.to(self._dtype)

    def span_marginals(self, tags: Tensor, spans: Tensor) -> Tensor:
        """The probability that a path carries `tags[sentence, start:end]` there; no gradient.

        `tags` is (batch, length), and `spans` is n rows of (sentence, start, end). BIOES tags mark
        both ends of an entity, so for them this is the entity's marginal. It is in float64 where
        the device has that, because float32 rounds many to 1 and loses their order. Shape: (n,)
        """
        self._check("tags", tags, tuple(self.emissions.shape[:2]), torch.long)
        return self.stretch_marginals(spans, lambda span, position: tags[spans[span, 0], position])

    def stretch_marginals(
        self, spans: Tensor, tag_at: Callable[[Tensor, Tensor], Tensor]
    ) -> Tensor:
        """`span_marginals`, for spans that may overlap and so need tags of their own.

        `tag_at` gives those, from the numbers of rows of `spans` and from positions within them.
        """
        if spans.numel() == 0:
            return self.emissions.new_zeros(0, dtype=self._dtype)
        self._check("spans", spans, (len(spans), 3), torch.long)
        sentence, start, end = spans.unbind(1)
        known = sentence.clamp(0, len(self.lengths) - 1)
        wrong = (sentence != known) | (start < 0) | (start >= end) | (end > self.lengths[known])
        if wrong.any():
            raise ValueError(
                f"(sentence, start, end) = {tuple(spans[wrong][0].tolist())} is not a span "
                f"within sentences of lengths {self.lengths.tolist()}"
            )

        # Read from the right, a span is its last tag's marginal times, for every move within it,
        # P(earlier tag | later tag). Shape of each line: (moves within all spans,)
        posterior, sizes = self._posterior(), end - start - 1
        span = torch.repeat_interleave(sizes)
        position = torch.arange(len(span), device=span.device) + (end - 1 - sizes.cumsum(0))[span]
        row = sentence[span]
        # Shape: (moves within all spans, tags)
        arrivals = self.transitions.pairs.detach().T[tag_at(span, position + 1)]
        alternatives = posterior.log_forward[row, position] + arrivals
        chosen = alternatives.gather(1, tag_at(span, position).unsqueeze(1)).squeeze(1)
        steps = (chosen - alternatives.logsumexp(1)).masked_fill(chosen.isneginf(), -inf)

        last_tags = tag_at(torch.arange(len(spans), device=span.device), end - 1)
        final = posterior.marginals[sentence, end - 1, last_tags]
        return final.log().index_add(0, span, steps).exp().clamp(max=1)

    def viterbi(self) -> Tensor:
        """The best path, 0 on padding. Ties go to the lower tag. Shape: (batch, length)"""
        return self._backend.viterbi(self.emissions, self.transitions, self.lengths)

    def k_best(self, k: int) -> Paths:
        """The exact k best paths; no gradient."""
        if k < 1:
            raise ValueError(f"k must be at least 1, got {k}")
        paths = compiled.k_best(self.emissions, self.transitions, self.lengths, k)
        device = self.emissions.device
        return Paths(paths.tags.to(device), paths.scores.to(self._dtype).to(device))

    def _posterior(self) -> Posterior:
        return self._backend.posterior(self.emissions, self.transitions, self.lengths)

    @property
    def _backend(self) -> ModuleType:
        return compiled if self.emissions.device.type == "cpu" else portable

    @cached_property
    def _dtype(self) -> torch.dtype:
        wide = torch.float64 in (self.emissions.dtype, self.transitions.pairs.dtype)
        return torch.float64 if wide else torch.float32

    def _check(
        self, name: str, tensor: Tensor, shape: tuple[int, ...], dtype: torch.dtype | None = None
    ) -> None:
        emissions = self.emissions
        if tensor.shape != shape:
            raise ValueError(
                f"{name} must have shape {shape} for emissions of shape {tuple(emissions.shape)}, "
                f"got {tuple(tensor.shape)}"
            )
        if dtype is not None and tensor.dtype != dtype:
            raise ValueError(f"{name} must be {dtype}, got {tensor.dtype}")
        if tensor.device != emissions.device:
            raise ValueError(
                f"{name} must be on {emissions.device} with the emissions, got {tensor.device}"
            )
