"""The chain's inner loops. They fill zeroed arrays from the caller and check no bounds.

A move is a transition between two tags, and only the legal ones are visited. They are stored like
the rows of a sparse (CSR) matrix: the moves of `tag` are `offsets[tag]` up to `offsets[tag + 1]`,
and `others` holds the tag at the other end of each. A node is one tag at one position.
"""

from heapq import heappop, heappush
from math import inf

import numpy as np
from numpy import ndarray

from astral_allennlp.jit import kernel


@kernel
def forward(
    factors: ndarray,
    steps: ndarray,
    offsets: ndarray,
    others: ndarray,
    weights: ndarray,
    alpha: ndarray,
    totals: ndarray,
) -> None:
    """The forward pass, scaled by `totals` to sum to 1 at every token (Rabiner's scaling).

    Arrays are (tags, tokens), with position t of all sentences side by side from `steps[t]`,
    longest sentence first, so that every inner loop is one vector operation across the batch.
    `factors`, the exponentiated nodes, are scaled likewise, and zeroed where no path arrives.
    """
    for t in range(len(steps) - 1):
        here, before, width = steps[t], steps[max(t - 1, 0)], steps[t + 1] - steps[t]
        for tag in range(len(alpha)):
            for move in range(offsets[tag], offsets[tag + 1] if t > 0 else offsets[tag]):
                source, weight = others[move], weights[move]
                for b in range(width):
                    alpha[tag, here + b] += alpha[source, before + b] * weight
            for token in range(here, here + width):
                alpha[tag, token] = (alpha[tag, token] if t > 0 else 1) * factors[tag, token]
                totals[token] += alpha[tag, token]
        for tag in range(len(alpha)):
            for token in range(here, here + width):
                scale = 1 / totals[token] if alpha[tag, token] > 0 else 0
                alpha[tag, token] *= scale
                factors[tag, token] *= scale


@kernel
def backward(
    factors: ndarray,
    steps: ndarray,
    offsets: ndarray,
    others: ndarray,
    weights: ndarray,
    beta: ndarray,
) -> None:
    """The backward pass, in the layout of `forward`. Multiplies `factors` by `beta`, in place.

    `steps` ends with a position that no sentence reaches.
    """
    for t in range(len(steps) - 3, -1, -1):
        here, after, width = steps[t], steps[t + 1], steps[t + 2] - steps[t + 1]
        for tag in range(len(beta)):
            for move in range(offsets[tag], offsets[tag + 1]):
                target, weight = others[move], weights[move]
                for b in range(width):
                    beta[tag, here + b] += factors[target, after + b] * weight
            for token in range(here + width, after):
                beta[tag, token] = 1
            for token in range(here, after):
                factors[tag, token] *= beta[tag, token]


@kernel
def viterbi(
    nodes: ndarray,
    lengths: ndarray,
    offsets: ndarray,
    others: ndarray,
    scores: ndarray,
    tags: ndarray,
) -> None:
    """Overwrites each node with the score of the best path that ends in it, then walks back.

    Finding each predecessor again on the way back is cheaper than recording them all.
    """
    num_tags = nodes.shape[2]
    for b in range(len(lengths)):
        last = lengths[b] - 1
        for t in range(1, last + 1):
            for tag in range(num_tags):
                best = -inf
                for move in range(offsets[tag], offsets[tag + 1]):
                    score = nodes[b, t - 1, others[move]] + scores[move]
                    best = score if score > best else best
                nodes[b, t, tag] += best

        best = -inf
        for tag in range(num_tags):
            if nodes[b, last, tag] > best:
                best, tags[b, last] = nodes[b, last, tag], tag
        for t in range(last if best > -inf else 0, 0, -1):
            best = -inf
            for move in range(offsets[tags[b, t]], offsets[tags[b, t] + 1]):
                score = nodes[b, t - 1, others[move]] + scores[move]
                if score > best:
                    best, tags[b, t - 1] = score, others[move]


@kernel
def k_best(
    best: ndarray,
    lengths: ndarray,
    offsets: ndarray,
    others: ndarray,
    scores: ndarray,
    tags: ndarray,
    path_scores: ndarray,
) -> None:
    """Finds paths in order of score, lazily, from the forward scores that `viterbi` leaves.

    Every path but the first is a detour from a better one, its parent. Read from the right, it
    follows the parent as far as some position, takes the next best move there, and takes the best
    move at every earlier position. The forward scores give a detour's exact score before it is
    walked, so a heap of detours yields the paths in order, and no node stores k backpointers.

    The moves have one more group than there are tags: from every tag to the sentence's end.
    `path_scores` must be filled with -inf.
    """
    end_group, k = best.shape[2], path_scores.shape[1]
    for b in range(len(lengths)):
        last = lengths[b] - 1
        # Each is (-score, position, parent, move). The first path ends in the best last tag.
        last_tag = best[b, last].argmax()
        detours = [(-best[b, last, last_tag], last, 0, np.int64(offsets[end_group]) + last_tag)]
        for path in range(k):
            if not detours or not detours[0][0] < inf:
                break
            negated_score, fork, parent, move = heappop(detours)
            path_scores[b, path] = -negated_score
            for t in range(fork + 1, last + 1):
                tags[b, path, t] = tags[b, parent, t]

            for t in range(fork, -1, -1):
                group = tags[b, path, t + 1] if t < last else end_group
                first, stop = np.int64(offsets[group]), np.int64(offsets[group + 1])
                if t < fork:
                    taken = -inf
                    for each in range(first, stop):
                        score = best[b, t, others[each]] + scores[each]
                        if score > taken:
                            taken, move = score, each
                tags[b, path, t] = others[move]

                # Moves are ranked by score, and then by index. The next one is a new detour.
                taken, runner_up, next_move = best[b, t, others[move]] + scores[move], -inf, 0
                for each in range(first, stop):
                    score = best[b, t, others[each]] + scores[each]
                    if score > runner_up and (score < taken or (score == taken and each > move)):
                        runner_up, next_move = score, each
                if runner_up > -inf:
                    heappush(detours, (negated_score + (taken - runner_up), t, path, next_move))
