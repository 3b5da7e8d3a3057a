"""The chain on the CPU: lays tensors out for the kernels, always in float64."""

from functools import cached_property
from math import inf, log

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor

from astral_allennlp.core.chain import kernels, portable
from astral_allennlp.core.chain.types import Paths, Posterior, Transitions

# A forward step multiplies three probabilities, and the cube of this one does not underflow.
_SMALLEST = 1e-100


def posterior(emissions: Tensor, transitions: Transitions, lengths: Tensor) -> Posterior:
    try:
        return _ScaledPosterior(*_lattice(emissions, transitions, lengths))
    except _Underflow:
        return portable.posterior(emissions, transitions, lengths)


def viterbi(emissions: Tensor, transitions: Transitions, lengths: Tensor) -> Tensor:
    nodes, pairs, sizes = _lattice(emissions, transitions, lengths)
    tags = np.zeros(nodes.shape[:2], np.int64)
    kernels.viterbi(nodes, sizes, *_moves(pairs.T, forbidden=-inf), tags)
    return torch.from_numpy(tags)


def k_best(emissions: Tensor, transitions: Transitions, lengths: Tensor, k: int) -> Paths:
    """Runs on the CPU whatever the tensors' device, because the search is sequential."""
    nodes, pairs, sizes = _lattice(emissions, transitions, lengths)
    batch, length, num_tags = nodes.shape
    moves = _moves(np.vstack([pairs.T, np.zeros(num_tags)]), forbidden=-inf)
    kernels.viterbi(nodes, sizes, *moves, np.zeros((batch, length), np.int64))
    tags, scores = np.zeros((batch, k, length), np.int64), np.full((batch, k), -inf)
    kernels.k_best(nodes, sizes, *moves, tags, scores)
    return Paths(torch.from_numpy(tags), torch.from_numpy(scores))


def _copy(scores: Tensor) -> ndarray:
    scores = scores.detach().cpu()
    return scores.to(torch.float64, copy=True, memory_format=torch.contiguous_format).numpy()


def _lattice(
    emissions: Tensor, transitions: Transitions, lengths: Tensor
) -> tuple[ndarray, ndarray, ndarray]:
    """Copies of the emissions with start and end scores folded in, the pairs and the lengths."""
    nodes, sizes = _copy(emissions), lengths.cpu().numpy().copy()
    nodes[:, 0] += _copy(transitions.start)
    nodes[np.arange(len(nodes)), sizes - 1] += _copy(transitions.end)
    return nodes, _copy(transitions.pairs), sizes


def _moves(matrix: ndarray, forbidden: float) -> tuple[ndarray, ndarray, ndarray]:
    """The legal entries, row by row: where each row starts, their columns and their values."""
    rows, columns = matrix.shape
    legal = np.flatnonzero(matrix != forbidden)
    offsets = legal.searchsorted(np.arange(rows + 1) * columns)
    # Unsigned indices spare the inner loops numba's test for negative ones.
    return offsets.astype(np.uint32), (legal % columns).astype(np.uint32), matrix.take(legal)


class _Underflow(Exception):
    """A probability is too small for float64, so the chain must be computed in log space."""


def _exponentiate(scores: ndarray, axis: int | None) -> ndarray:
    """Turns scores into exp(scores - peak) in place, and returns the peak along `axis`."""
    peak = scores.max(axis)
    if not (peak < inf).all():  # NaN too
        raise _Underflow
    peak = np.where(peak == -inf, 0, peak)
    scores -= peak
    if ((scores < log(_SMALLEST)) & (scores > -inf)).any():
        raise _Underflow
    np.exp(scores, out=scores)
    return peak


class _ScaledPosterior:
    """Forward-backward in scaled probabilities.

    That takes one exp for each tag of each token, where log space takes one for each transition.
    """

    def __init__(self, nodes: ndarray, pairs: ndarray, lengths: ndarray) -> None:
        self._shape = batch, length, num_tags = nodes.shape
        # Real tokens are packed by position, longest sentence first. Shapes: (tokens,)
        order = (-lengths).argsort()
        positions, ranks = (np.arange(length)[:, None] < lengths[order]).nonzero()
        steps = positions.searchsorted(np.arange(length + 2))
        self._sentences = order[ranks]
        self._tokens = self._sentences * length + positions
        self._previous = (steps[positions - 1] + ranks)[batch:]
        self._steps = steps.astype(np.uint64)

        # Shapes: (tags, tokens)
        self._factors = nodes.reshape(-1, num_tags).take(self._tokens, 0).T.copy()
        self._alpha = np.zeros(self._factors.shape)
        self._weights = pairs
        node_peaks, pair_peak = _exponentiate(self._factors, 0), _exponentiate(pairs, None)
        totals = np.zeros(len(positions))
        arrivals = _moves(self._weights.T, forbidden=0)
        kernels.forward(self._factors, self._steps, *arrivals, self._alpha, totals)
        if ((self._alpha < _SMALLEST) & (self._alpha > 0)).any():
            raise _Underflow

        with np.errstate(divide="ignore"):
            sums = np.bincount(self._sentences, np.log(totals) + node_peaks, batch)
        self.log_partition = torch.from_numpy(sums + (lengths - 1) * pair_peak)

    @property
    def log_forward(self) -> Tensor:
        return self._unpack(self._alpha).log()

    @property
    def marginals(self) -> Tensor:
        return self._unpack(self._alpha * self._backward[0])

    def expected_moves(self, weights: Tensor) -> Tensor:
        batch = self._shape[0]
        before = self._alpha.take(self._previous, 1)
        before *= weights.numpy()[self._sentences[batch:]]
        after = self._backward[1][:, batch:]
        # In torch, whose thread count the caller controls.
        moves = torch.from_numpy(before) @ torch.from_numpy(after.T)
        return torch.from_numpy(moves.numpy() * self._weights)

    @cached_property
    def _backward(self) -> tuple[ndarray, ndarray]:
        """The backward probabilities, and their product with the factors."""
        beta = np.zeros(self._alpha.shape)
        kernels.backward(self._factors, self._steps, *_moves(self._weights, forbidden=0), beta)
        return beta, self._factors

    def _unpack(self, packed: ndarray) -> Tensor:
        padded = np.zeros(self._shape)
        padded.reshape(-1, len(packed))[self._tokens] = packed.T
        return torch.from_numpy(padded)
