"""A linear chain over BIOES tags in NumPy: the best paths, and exact probabilities in float64.

It is the part of `core.chain` that tagging needs, without torch and numba, which are slow to
import. The words of all sentences lie in one flat row, with no padding. A loop over positions
advances all the sentences at once, so its cost in Python is that of the longest.
"""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count, pairwise
from typing import Any

import numpy as np
from numpy import ndarray

from astral_allennlp.corpus.schemes import OUTSIDE

#: No tag's emission is taken to be further than this below the best at its word. That is a factor
#: of 1e-87, and it keeps every product that the forward-backward algorithm needs above zero.
_LOWEST_EMISSION = -200.0
#: The most scores of moves, over all sentences, that one step of Viterbi holds in memory.
_MAX_MOVES_AT_ONCE = 1 << 20


@dataclass(frozen=True, eq=False)
class NumpyTransitions:
    """BIOES tags, and the scores of the moves between them. An illegal move scores -inf."""

    tags: tuple[str, ...]
    start: ndarray  # (tags,)
    pairs: ndarray  # (tags, tags), indexed [from, to]
    end: ndarray  # (tags,)

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> "NumpyTransitions":
        """In JSON, an illegal move is null. Raises a ValueError unless the moves are BIOES's."""
        scores = (np.array(stored[name], np.float64) for name in ("start", "pairs", "end"))
        moves = cls(tuple(stored["tags"]), *(np.where(np.isnan(s), -np.inf, s) for s in scores))
        expected = [OUTSIDE, *(f"{role}-{label}" for label in moves.labels for role in "BIES")]
        if sorted(moves.tags) != sorted(expected):
            raise ValueError("its tags are not BIOES")
        types = np.array([tag[2:] for tag in moves.tags])
        goes_on = ~moves.opens & (types[:, None] == types)
        legal = moves.opens, np.where(moves.closes[:, None], moves.opens, goes_on), moves.closes
        finite = map(np.isfinite, (moves.start, moves.pairs, moves.end))
        if not all(map(np.array_equal, finite, legal)):
            raise ValueError("its transitions do not fit its tags")
        return moves

    @cached_property
    def labels(self) -> tuple[str, ...]:
        return tuple(sorted({tag[2:] for tag in self.tags if tag != OUTSIDE}))

    @cached_property
    def opens(self) -> ndarray:
        """True for each tag that continues no entity."""
        return np.array([tag[0] in "OBS" for tag in self.tags])

    @cached_property
    def closes(self) -> ndarray:
        """True for each tag that leaves no entity unfinished."""
        return np.array([tag[0] in "OES" for tag in self.tags])

    @cached_property
    def weights(self) -> tuple[ndarray, ndarray]:
        """Exponentiated scores for reading forward and, stacked beside those, for reading backward.

        Shapes: (2, 1, tags) for the first word read, and (2, tags, tags) for each move.
        """
        start, pairs, end = (np.exp(s - s.max()) for s in (self.start, self.pairs, self.end))
        return np.stack([start, end])[:, None], np.stack([pairs, pairs.T])


class NumpyChain:
    """`emissions` is (words, tags). `lengths` parts the words into sentences; none is empty."""

    def __init__(self, emissions: ndarray, transitions: NumpyTransitions, lengths: ndarray) -> None:
        self._moves, self._lengths = transitions, lengths
        self._ends = lengths.cumsum()
        #: The number of each sentence's first word.
        self.starts = self._ends - lengths
        nodes = emissions.astype(np.float64)
        nodes -= emissions.max(1, keepdims=True)
        self._nodes = np.maximum(nodes, _LOWEST_EMISSION, out=nodes)
        self._forward, self._arriving, leaving = self._forward_backward()
        #: Each tag's probability at each word. Shape: (words, tags)
        self.marginals = _normalise(self._forward * leaving)
        # A path that is likelier than all the others together is the best. Most sentences have one,
        # and it is then made of each word's likeliest tag, so only the rest need Viterbi.
        #: The tags of each sentence's best path. Shape: (words,)
        self.best = self.marginals.argmax(1)
        shares = np.multiply.reduceat(self._factors(self._ends), self.starts)
        for sentence, scores, previous in self._viterbi(np.flatnonzero(shares <= 0.5)):
            last = int((scores[-1] + transitions.end).argmax())
            self.best[self._words_of(sentence)] = _walk_back(previous, len(scores) - 1, last)

    def segments(self) -> tuple[ndarray, ndarray, ndarray]:
        """The best paths, cut into entities and single words outside them.

        Gives each one's start and end, and the probability that a path has just its tags there.
        """
        starts = np.flatnonzero(self._moves.opens[self.best])
        ends = np.flatnonzero(self._moves.closes[self.best]) + 1
        return starts, ends, np.minimum(np.multiply.reduceat(self._factors(ends), starts), 1)

    def n_best(self, n: int) -> Iterator[list[tuple[list[int], float]]]:
        """For each sentence, up to `n` paths with their log-probabilities, best first."""
        logs = np.minimum(np.add.reduceat(np.log(self._factors(self._ends)), self.starts), 0)
        if n == 1:
            for sentence, log_probability in enumerate(logs.tolist()):
                yield [(self.best[self._words_of(sentence)].tolist(), log_probability)]
            return
        for sentence, scores, previous in self._viterbi(np.arange(len(self._lengths))):
            paths = self._ranked_paths(scores, previous, self.best[self._words_of(sentence)], n)
            yield [(path.tolist(), float(logs[sentence] - loss)) for path, loss in paths]

    def _words_of(self, sentence: int) -> slice:
        return slice(self.starts[sentence], self._ends[sentence])

    def _forward_backward(self) -> tuple[ndarray, ndarray, ndarray]:
        """Both passes in one loop, scaled to sum to 1 at every word (Rabiner's scaling).

        For each word and tag, it gives the weight of the paths up to and including that word, of
        those up to it but without its emission, and of those after it. Shapes: (words, tags)
        """
        forward, backward, steps = _by_position(self._lengths)
        first, moves = self._moves.weights
        weights = np.empty((2, *self._nodes.shape))
        weights[0, forward] = weights[1, backward] = np.exp(self._nodes)
        arriving = np.empty_like(weights)
        arriving[:, : steps[1]] = first
        before = None
        for begin, end in pairwise(steps):
            here, arrived = weights[:, begin:end], arriving[:, begin:end]
            if before is not None:
                np.matmul(before[:, : end - begin], moves, out=arrived)
            here *= arrived
            before = _normalise(here)
        return (
            weights[0].take(forward, 0),
            arriving[0].take(forward, 0),
            arriving[1].take(backward, 0),
        )

    def _factors(self, ends: ndarray) -> ndarray:
        """Parts the words at `ends`. A part's factors multiply to the probability of its tags.

        Read from the right, that is its last tag's marginal times, for every move within it,
        P(earlier tag | later tag). Shape: (words,)
        """
        tags, words = self.best, np.arange(len(self.best))
        inside = np.ones(len(tags), bool)
        inside[ends - 1] = False
        factors, earlier = self.marginals[words, tags], words[inside]
        tag, next_tag = tags[earlier], tags[earlier + 1]
        through_tag = self._forward[earlier, tag] * self._moves.weights[1][0, tag, next_tag]
        factors[earlier] = through_tag / self._arriving[earlier + 1, next_tag]
        return factors

    def _viterbi(self, sentences: ndarray) -> Iterator[tuple[int, ndarray, ndarray]]:
        """For each word and tag of these sentences: the score of the best path that ends there,
        and the tag before it on that path. Ties go to the lower tag. Shapes: (length, tags)"""
        into = np.ascontiguousarray(self._moves.pairs.T)
        at_once = max(1, _MAX_MOVES_AT_ONCE // into.size)
        for offset in range(0, len(sentences), at_once):
            group = sentences[offset : offset + at_once]
            places, _, steps = _by_position(self._lengths[group])
            scores = np.empty((len(places), len(into)))
            scores[places] = np.concatenate([self._nodes[self._words_of(each)] for each in group])
            scores[: steps[1]] += self._moves.start
            previous = np.zeros(scores.shape, np.intp)
            rows = np.arange(len(group) * len(into)).reshape(len(group), -1) * len(into)
            for before, begin, end in zip(steps, steps[1:], steps[2:], strict=False):
                # Shape: (sentences, to, from)
                choices = scores[before : before + end - begin, None] + into
                chosen = choices.argmax(2, out=previous[begin:end])
                scores[begin:end] += choices.take(rows[: end - begin] + chosen)
            edges = pairwise([0, *self._lengths[group].cumsum().tolist()])
            for sentence, (start, end) in zip(group.tolist(), edges, strict=True):
                yield sentence, scores[places[start:end]], previous[places[start:end]]

    def _ranked_paths(
        self, scores: ndarray, previous: ndarray, best: ndarray, n: int
    ) -> Iterator[tuple[ndarray, float]]:
        """One sentence's `n` best paths, each with how far its score is below the best.

        Every other path is a detour from a better one. Read from the right, it follows that path as
        far as a fork, takes another tag there, and then takes the best tag at every earlier word.
        Viterbi's scores say what a detour loses before it is walked, so a heap puts them in order.
        """
        path, loss, fork = best, 0.0, len(best)
        detours: list[tuple[float, int, int, int, ndarray]] = []
        tie_breaker = count()
        yield path, loss
        for wanted in range(n - 1, 0, -1):
            onward = np.vstack([self._moves.pairs.T[path[1:]], self._moves.end])
            options, taken = (scores + onward)[:fork], (np.arange(fork), path[:fork])
            losses = np.maximum(options[taken][:, None] - options, 0)
            losses[taken] = np.inf
            for choice in losses.argsort(None)[:wanted].tolist():
                if (extra := losses.item(choice)) < np.inf:
                    word, tag = divmod(choice, scores.shape[1])
                    heapq.heappush(detours, (loss + extra, next(tie_breaker), word, tag, path))
            if not detours:
                return
            loss, _, fork, tag, parent = heapq.heappop(detours)
            path = np.concatenate([_walk_back(previous, fork, tag), parent[fork + 1 :]])
            yield path, loss


def _by_position(lengths: ndarray) -> tuple[ndarray, ndarray, Sequence[int]]:
    """Orders words by their position in their sentence, and then longest sentence first.

    Gives each word's place in that order, its place if every sentence is read from its end, and
    the place at which each position begins. So each step of a loop over positions is one slice.

    >>> forward, backward, steps = _by_position(np.array([2, 3]))
    >>> forward.tolist(), backward.tolist(), steps
    ([1, 3, 0, 2, 4], [3, 1, 4, 2, 0], [0, 2, 4, 5])
    """
    ends = lengths.cumsum()
    rank = (-lengths).argsort(kind="stable").argsort().repeat(lengths)
    position = np.arange(ends[-1]) - (ends - lengths).repeat(lengths)
    steps = np.concatenate([[0], np.bincount(position).cumsum()])
    from_end = lengths.repeat(lengths) - 1 - position
    return steps[position] + rank, steps[from_end] + rank, steps.tolist()


def _walk_back(previous: ndarray, position: int, tag: int) -> list[int]:
    """The best path from a sentence's start to this tag at this position."""
    path = [tag]
    for word in range(position, 0, -1):
        path.append(tag := previous.item(word, tag))
    return path[::-1]


def _normalise(weights: ndarray) -> ndarray:
    """In place, so that the last axis sums to 1."""
    weights /= np.add.reduce(weights, -1, keepdims=True)
    return weights
