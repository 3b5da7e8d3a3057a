"""Features from a name's other mentions (context aggregation, Ratinov and Roth, 2009)."""

from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor, nn


def other_mentions(words: Sequence[str], most: int) -> Tensor:
    """For each capitalised word, the other positions of that word, in any letter case.

    A word gets up to `most` of the mentions around its own, padded with -1. Shape: (words, most)
    """
    positions = defaultdict(list)
    for position, word in enumerate(words):
        positions[word.casefold()].append(position)
    rows = [[-1] * most] * len(words)
    for same in positions.values():
        for rank, position in enumerate(same):
            if words[position][:1].istitle():
                first = max(0, min(rank - most // 2, len(same) - most - 1))
                others = [each for each in same[first : first + most + 1] if each != position]
                rows[position] = others + [-1] * (most - len(others))
    return torch.tensor(rows, dtype=torch.long).view(len(words), most)


def surroundings(sentences: Sequence[Sequence[int]], reach: int) -> Tensor:
    """Each value with `reach` on either side, and 0 past its sentence. Shape: (words, window)"""
    gap = [0] * reach
    values = torch.tensor(gap + [value for each in sentences for value in (*each, *gap)])
    real = torch.tensor([i < len(each) for each in sentences for i in range(len(each) + reach)])
    return values.unfold(0, 2 * reach + 1, 1)[real[: len(real) - reach]]


class BestMatch(nn.Module):
    """A word's vector is each filter's best match among its mentions, or zeros if it has none."""

    def __init__(self, mention_dim: int, filters: int) -> None:
        super().__init__()
        self.filters = nn.Linear(mention_dim, filters)

    def forward(self, mentions: Tensor, owners: Tensor, words: int) -> Tensor:
        """`mentions` is (n, mention_dim), and `owners` (n,) their words. Shape: (words, filters)"""
        matches = self.filters(mentions).float()
        zeros = matches.new_zeros(words, matches.size(1))
        return zeros.scatter_reduce(0, owners.unsqueeze(1).expand_as(matches), matches, "amax")
