"""The student's network: a vector for each distinct word, then convolutions and pooling.

It reads the words of many sections of text as one flat row, so it computes nothing on padding.
`graphs.py` writes the same arithmetic as ONNX graphs.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import glu, pad

#: The shares of the pooled width that go to a word's sentence, section and mentions, in quarters.
POOLED_QUARTERS = (1, 1, 2)


class WordNetwork(nn.Module):
    """From a word's frozen vectors and hashed features to one vector, whatever its context."""

    #: Which rows of `hashed` get gradients. Shape: (buckets, 1)
    is_trained: Tensor

    def __init__(
        self,
        dense_dim: int,
        dense_spread: float,
        hashed_features: int,
        hash_buckets: int,
        hash_dim: int,
        hidden_dim: int,
        output_dim: int,
    ) -> None:
        super().__init__()
        self.dense_scale = 1 / dense_spread
        self.hashed = nn.Embedding(hash_buckets, hash_dim)
        nn.init.normal_(self.hashed.weight, std=0.1)
        self.register_buffer("is_trained", torch.ones(hash_buckets, 1).bool(), persistent=False)
        self.from_dense = nn.Linear(dense_dim, hidden_dim)
        self.from_hashed = nn.Linear(hashed_features * hash_dim, hidden_dim, bias=False)
        self.output = nn.Linear(hidden_dim, output_dim)
        self.norm = nn.LayerNorm(output_dim)

    def train_only(self, rows: Iterable[int]) -> None:
        """The other rows of `hashed` are still read, but learn nothing."""
        self.is_trained.fill_(False)[list(rows)] = True

    def forward(self, dense: Tensor, hashes: Tensor, dropout: float = 0.0) -> Tensor:
        """`dense` is (words, dense_dim), and `hashes` (words, features). Shape: (words, dim)"""
        rows = hashes % self.hashed.num_embeddings
        hashed = self.hashed(rows)
        if hashed.requires_grad:
            hashed = torch.where(self.is_trained[rows], hashed, hashed.detach())
        if dropout:  # of whole features, or the training text's words would be learned by heart
            hashed = nn.functional.dropout1d(hashed, dropout)
        frozen = drop(dense.float() * self.dense_scale, dropout)
        hidden = self.from_dense(frozen) + self.from_hashed(hashed.flatten(1))
        return self.norm(self.output(hidden.relu()))


class ContextNetwork(nn.Module):
    """Stages of gated convolutions over three words, with pooling between two stages.

    `stages` gives each convolution's dilation. They reach across sentences, but not sections.
    Pooling gives a word each feature's maximum over its sentence, its section and its
    own mentions there.
    """

    def __init__(self, dim: int, stages: Sequence[Sequence[int]]) -> None:
        super().__init__()
        self.stages = [list(dilations) for dilations in stages]
        self.pooled_dims = [dim // 4 * quarters for quarters in POOLED_QUARTERS]
        #: Added to a word that begins a sentence (row 1), ends one (2), or does both (3).
        self.edges = nn.Parameter(torch.randn(4, dim) / 4)
        self.convolutions: Any = nn.ModuleList(
            nn.ModuleList(nn.Linear(3 * dim, 2 * dim) for _ in dilations) for dilations in stages
        )
        self.to_pooled: Any = nn.ModuleList(
            nn.Linear(dim, sum(self.pooled_dims)) for _ in stages[1:]
        )
        self.from_pooled: Any = nn.ModuleList(
            nn.Linear(sum(self.pooled_dims), dim) for _ in stages[1:]
        )

    def forward(self, vectors: Tensor, groups: Sequence[Tensor], dropout: float = 0.0) -> Tensor:
        """`groups` numbers each word's sentence, section and mentions. (words, dim) to the same."""
        sentences, sections, _ = groups
        is_alone = window(sentences, 1) == len(sentences)
        states = vectors + self.edges.index_select(0, is_alone[:, 0] + 2 * is_alone[:, 2])
        states = drop(states, dropout)
        for stage, dilations in enumerate(self.stages):
            if stage:
                parts = self.to_pooled[stage - 1](states).split(self.pooled_dims, 1)
                pooled = torch.cat(list(map(group_maxima, parts, groups)), 1)
                states = states + self.from_pooled[stage - 1](pooled)
            for dilation, convolution in zip(dilations, self.convolutions[stage], strict=True):
                rows = window(sections, dilation).flatten()
                neighbours = pad(states, (0, 0, 0, 1)).index_select(0, rows).view(len(states), -1)
                states = states + glu(convolution(neighbours))
        return states


def window(groups: Tensor, dilation: int) -> Tensor:
    """The positions of each word's left neighbour, itself and its right neighbour.

    A neighbour outside the word's group is at the position after the last word. Shape: (words, 3)

    >>> window(torch.tensor([0, 0, 1]), dilation=1).tolist()
    [[3, 0, 1], [0, 1, 3], [3, 2, 3]]
    """
    count = len(groups)
    offsets = groups.new_tensor([-dilation, 0, dilation])
    positions = torch.arange(count, device=groups.device).unsqueeze(1) + offsets
    theirs = pad(groups, (dilation, dilation), value=-1)[positions + dilation]
    return positions.masked_fill(theirs != groups.unsqueeze(1), count)


def group_maxima(vectors: Tensor, groups: Tensor) -> Tensor:
    """Each row becomes the maximum of zero and the rows in its group. (words, dim) to the same."""
    zeros = vectors.new_zeros(int(groups.max()) + 1, vectors.size(1))
    maxima = zeros.scatter_reduce(0, groups.unsqueeze(1).expand_as(vectors), vectors, "amax")
    return maxima.index_select(0, groups)


def drop(vectors: Tensor, rate: float) -> Tensor:
    """Dropout in which rows share a few masks. A mask for each would take a third of a step."""
    if not rate:
        return vectors
    masks = nn.functional.dropout(vectors.new_ones(64, vectors.size(1)), rate)
    chosen = torch.randint(len(masks), (len(vectors),), device=vectors.device)
    return vectors * masks.index_select(0, chosen)
