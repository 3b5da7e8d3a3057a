from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

#: Only this many characters at each end of a word are read, or one URL would widen its batch.
EDGE = 7
WIDTH = 2 * EDGE + 2
# Code points are hashed into this many rows, so there is no vocabulary. An alphabet is a short
# run of code points, so no two of its letters share a row.
_ROWS = 4093
_WINDOW = 3


def code_points(words: Sequence[str], length: int) -> Tensor:
    """Each word between a start and an end marker, then zeros. Shape: (length, WIDTH)"""
    rows = (f"\2{word[:EDGE]}{word[EDGE:][-EDGE:]}\3".ljust(WIDTH, "\0") for word in words)
    text = "".join(rows).ljust(length * WIDTH, "\0").encode("utf-32-le", "surrogatepass")
    return torch.from_numpy(np.frombuffer(text, "<i4").astype(np.int64)).view(length, WIDTH)


class CharacterCnn(nn.Module):
    """A word's vector is each filter's best match among its character trigrams."""

    multipliers: Tensor

    def __init__(self, character_dim: int, filters: int) -> None:
        super().__init__()
        self.characters = nn.Embedding(_ROWS, character_dim)
        nn.init.normal_(self.characters.weight, std=0.3)
        self.filters = nn.Linear(_WINDOW * character_dim, filters)
        multipliers = torch.randint(2**62, (WIDTH,), generator=torch.Generator().manual_seed(0))
        self.register_buffer("multipliers", multipliers, persistent=False)

    def forward(self, points: Tensor) -> Tensor:
        """(..., WIDTH) to (..., filters). Each distinct word is computed once."""
        rows = points.flatten(0, -2)
        hashes, word_of_row = (rows * self.multipliers).sum(1).unique(return_inverse=True)
        words = rows.new_empty(len(hashes), WIDTH).index_copy_(0, word_of_row, rows)
        # Shape: (words, trigrams, _WINDOW)
        trigrams = words.unfold(1, _WINDOW, 1)
        matches = self.filters(self.characters(trigrams % _ROWS).flatten(2))
        matches = matches.mul_(trigrams[:, :, -1:] != 0)
        # `amax` has the faster forward pass, and `max` the faster backward pass.
        best = matches.max(1).values if matches.requires_grad else matches.amax(1)
        return best.relu().index_select(0, word_of_row).view(*points.shape[:-1], -1)
