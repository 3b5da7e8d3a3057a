"""Covers a document with overlapping windows."""

from dataclasses import dataclass
from math import ceil


@dataclass(frozen=True)
class Window:
    """The transformer reads pieces `start:end`, and its vectors for `kept` are the ones used."""

    start: int
    end: int
    kept: range


def cover(length: int, size: int, overlap: int) -> list[Window]:
    """The fewest windows of at most `size`, evenly sized, that keep each piece exactly once.

    Neighbours share `overlap` pieces, so a kept piece has half that many on each side as context.
    """
    if not 0 <= overlap < size:
        raise ValueError(f"the overlap must be from 0 to {size - 1}, got {overlap}")
    count = max(1, ceil((length - overlap) / (size - overlap)))
    starts = [(length - overlap) * i // count for i in range(count)]
    ends = [start + overlap for start in starts[1:]] + [length]
    edges = [0] + [start + overlap // 2 for start in starts[1:]] + [length]
    windows = (Window(starts[i], ends[i], range(edges[i], edges[i + 1])) for i in range(count))
    return [window for window in windows if window.kept]
