"""What a wrong path costs: its wrong tags, and the entities it misses or invents."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf

import numpy as np
import torch
from numpy import ndarray
from torch import Tensor

from astral_allennlp.jit import kernel

_PREFIXES = "OBIES"
_OUTSIDE, _BEGIN, _INSIDE, _END, _SINGLE = range(len(_PREFIXES))


@dataclass(frozen=True)
class Cost:
    """hamming * (number of wrong tags) + f_score * (1 - span F1), from He and Sun's eqs. 3, 5, 6.

    MMNN is (κ, 0), F-Score Driven I is (0, κ), and F-Score Driven II is (β * κ, κ).
    """

    hamming: float
    f_score: float

    def __post_init__(self) -> None:
        if not (0 <= self.hamming < inf and 0 <= self.f_score < inf):
            raise ValueError(f"a cost's weights must be finite and not negative, got {self}")


@dataclass(frozen=True)
class TagRoles:
    """Each tag's place in an entity and its entity type, as numbers. Built by `from_tags`."""

    places: tuple[int, ...]
    types: tuple[int, ...]

    @classmethod
    def from_tags(cls, tags: Sequence[str]) -> "TagRoles":
        """`tags` are BIOES names such as `O` and `B-PER`, in the order of the chain's tags."""
        for tag in tags:
            if tag != "O" and (tag[:2] not in ("B-", "I-", "E-", "S-") or not tag[2:]):
                raise ValueError(f"{tag!r} is not a BIOES tag: O, or B-, I-, E- or S- and a type")
            if tag[0] in "BI" and f"E{tag[1:]}" not in tags:
                raise ValueError(f"the tags are not BIOES: {tag!r} has no 'E{tag[1:]}' to end it")
        types = [tag[2:] for tag in tags]
        return cls(tuple(_PREFIXES.index(tag[0]) for tag in tags), tuple(map(types.index, types)))


def span_f_scores(tags: Tensor, lengths: Tensor, roles: TagRoles) -> Tensor:
    """F1 over typed spans of each sentence's paths (batch, k, length) against its first.

    Only well-formed entities count, and F1 is 1 where neither path has one. The tags and
    lengths are not checked. Shape: (batch, k), in float64 on the CPU.
    """
    paths, scores = tags.cpu().contiguous().numpy(), np.ones(tags.shape[:2])
    sizes = lengths.cpu().contiguous().numpy()
    _f_scores(paths, sizes, np.array(roles.places), np.array(roles.types), scores)
    return torch.from_numpy(scores)


@kernel
def _f_scores(
    tags: ndarray, lengths: ndarray, places: ndarray, types: ndarray, scores: ndarray
) -> None:
    # Where the gold entity that ends at each position starts, or -1.
    gold_starts = np.empty(tags.shape[2], np.int64)
    for b in range(len(lengths)):
        expected = 0
        for path in range(tags.shape[1]):
            found, correct, start = 0, 0, -1
            for t in range(lengths[b]):
                tag = tags[b, path, t]
                place = places[tag]
                if place in (_BEGIN, _SINGLE):
                    start = t
                elif place == _OUTSIDE or start < 0 or types[tag] != types[tags[b, path, start]]:
                    start = -1
                closes = start >= 0 and place in (_END, _SINGLE)
                if path == 0:
                    gold_starts[t] = start if closes else -1
                if closes:
                    found += 1
                    correct += start == gold_starts[t] and tag == tags[b, 0, t]
                    start = -1
            if path == 0:
                expected = found
            if found + expected > 0:
                scores[b, path] = 2 * correct / (found + expected)
