"""Frozen vectors looked up by key, and a window that concatenates neighbouring vectors."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding, pad


class FrozenVectors(nn.Module):
    """Centred and scaled to unit variance. A key with no vector gets zeros.

    A key is the hash of a unit, such as a word or a bigram. There is no vocabulary, so a unit that
    is not in the training data still has its vector, and the optimiser never sees the table.
    """

    keys: Tensor  # (1 + units,), ascending
    rows: Tensor  # (1 + units, dim)

    def __init__(self, dim: int) -> None:
        super().__init__()
        # Key 0 is padding's, and its row of zeros stands in for every missing key.
        self.register_buffer("keys", torch.zeros(1, dtype=torch.long))
        self.register_buffer("rows", torch.zeros(1, dim, dtype=torch.float16))

    def fill(self, keys: Tensor, rows: Tensor) -> None:
        """`keys` (units,) are positive and distinct, and `rows` is (units, dim)."""
        centred = rows.float() - rows.float().mean(0)
        scaled = centred / centred.square().mean().sqrt().clamp(min=1e-6)
        order = keys.argsort()
        self.keys = torch.cat([self.keys[:1], keys[order]])
        self.rows = torch.cat([self.rows[:1], scaled[order].to(self.rows)])

    def forward(self, keys: Tensor) -> Tensor:
        """(...) to (..., dim), in float16."""
        found = torch.searchsorted(self.keys, keys.contiguous(), right=True) - 1
        return embedding(found * (self.keys[found] == keys), self.rows)

    def _load_from_state_dict(self, state_dict: Any, prefix: str, *args: Any) -> None:
        # A model rebuilt from its archive has read no vectors, so its tables are still empty.
        if (keys := state_dict.get(prefix + "keys")) is not None:
            self.keys = self.keys.new_empty(len(keys))
            self.rows = self.rows.new_empty(len(keys), self.rows.size(1))
        super()._load_from_state_dict(state_dict, prefix, *args)


def with_width(rows: Tensor, dim: int) -> Tensor:
    """Wider rows keep their `dim` principal components, and narrower ones gain zeros."""
    if rows.size(1) <= dim:
        return pad(rows, (0, dim - rows.size(1)))
    centred = rows - rows.mean(0)
    return centred @ torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -dim:]


def window(vectors: Tensor, mask: Tensor, offsets: Sequence[int]) -> Tensor:
    """Joins the vectors at each of `offsets` from a token, with zeros beyond its sentence.

    (batch, length, dim) to (batch, length, offsets * dim).
    """
    reach, length = max(map(abs, offsets)), vectors.size(1)
    padded = pad(vectors * mask.unsqueeze(-1), (0, 0, reach, reach))
    return torch.cat([padded.narrow(1, reach + offset, length) for offset in offsets], -1)
