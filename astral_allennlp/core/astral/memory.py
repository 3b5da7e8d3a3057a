"""The memory of pooled contextual embeddings (Akbik, Bergmann and Vollgraf, 2019)."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from hashlib import blake2b
from math import inf
from typing import Any

import torch
from torch import Tensor, nn

#: Each pooling's reduction, and the value that leaves it unchanged.
POOLINGS = {"mean": ("sum", 0.0), "min": ("amin", inf), "max": ("amax", -inf)}


@lru_cache(maxsize=50_000)
def word_key(word: str) -> int:
    """A positive 63-bit name for a word, the same in every process and whatever the vocabulary."""
    digest = blake2b(word.encode("utf-8", "surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, "big") >> 1 | 1


class WordMemory(nn.Module):
    """The running min, max or mean of each word's vectors, for the first `capacity` words met.

    Its tensors grow, so they are not buffers: those must keep their shape to load, and
    DistributedDataParallel overwrites them.
    """

    def __init__(self, dim: int, pooling: str, capacity: int) -> None:
        super().__init__()
        self.dim, self.pooling, self.capacity = dim, pooling, capacity
        self.reduction, self.neutral = POOLINGS[pooling]
        self._kept: dict[str, Tensor] | None = None
        self._allowed: set[int] | None = None
        self.clear()

    def __len__(self) -> int:
        return len(self.rows)

    def clear(self) -> None:
        self.rows: dict[int, int] = {}
        self.totals, self.counts = torch.empty(0, self.dim), torch.empty(0)

    def keep_contents(self) -> None:
        """Makes what it now holds, such as an earlier model's memory, outlast every `restart`."""
        self._kept = self.state_dict()

    def restart(self) -> None:
        """Forgets all that it has absorbed since `keep_contents`, or everything without that."""
        self.clear()
        if self._kept:
            self.load_state_dict(self._kept)

    def keep_only(self, keys: Iterable[int], min_count: int) -> None:
        """Says which words outlast `forget_rare_words`: these, and those that the kept contents
        have met at least `min_count` times."""
        self._allowed = set(keys)
        if kept := self._kept:
            self._allowed.update(kept["keys"][kept["counts"] >= min_count].tolist())

    def forget_rare_words(self) -> int:
        """Gives the number forgotten, which is 0 unless `keep_only` has been called."""
        if self._allowed is None:
            return 0
        before = len(self)
        kept = {key: row for key, row in self.rows.items() if key in self._allowed}
        rows = torch.tensor(list(kept.values()), dtype=torch.long, device=self.totals.device)
        self.totals, self.counts = self.totals[rows], self.counts[rows]
        self.rows = {key: row for row, key in enumerate(kept)}
        return before - len(self)

    def absorb(self, keys: Tensor, vectors: Tensor) -> Tensor:
        """Remembers n tokens, and gives each the pool of its word so far.

        `keys` is (n,) and `vectors` is (n, dim), as is the result.
        """
        words, word_of_token = keys.unique(return_inverse=True)
        totals, counts = self._gather(words, word_of_token, vectors)
        self._store(words.tolist(), totals, counts)
        return self._finish(totals, counts).index_select(0, word_of_token)

    def pool(self, keys: Tensor, vectors: Tensor, documents: Tensor) -> Tensor:
        """Pools each token with the memory of its word, and with that word in its own document.

        `documents` (n,) has the number of each token's document, from 0. The memory is unchanged.
        """
        words, word_of_token = keys.unique(return_inverse=True)
        pairs, pair_of_token = (documents * len(words) + word_of_token).unique(return_inverse=True)
        gathered = self._gather(words[pairs % len(words)], pair_of_token, vectors)
        return self._finish(*gathered).index_select(0, pair_of_token)

    def join(self, states: Sequence[Mapping[str, Tensor]]) -> None:
        """Becomes the memory of all that some others have absorbed, given their state dicts."""
        if kept := self._kept:
            # Every state includes the kept contents, so all but one copy of them is subtracted.
            extra = len(states) - 1
            totals = -extra * kept["totals"] if self.pooling == "mean" else kept["totals"]
            states = [*states, {**kept, "totals": totals, "counts": -extra * kept["counts"]}]
        self.clear()
        for state in states:
            keys, totals, counts = (state[name].cpu() for name in ("keys", "totals", "counts"))
            # `_gather` counts each row of totals as one occurrence, but it stands for `counts`.
            totals, gathered = self._gather(keys, torch.arange(len(keys)), totals)
            self._store(keys.tolist(), totals, gathered - 1 + counts)

    @torch.no_grad()
    def _gather(self, words: Tensor, owners: Tensor, vectors: Tensor) -> tuple[Tensor, Tensor]:
        """The totals and counts of `words`, with each vector pooled into `words[owners[i]]`."""
        self.totals, self.counts = self.totals.to(words.device), self.counts.to(words.device)
        rows = words.new_tensor([self.rows.get(word, -1) for word in words.tolist()])
        known = (rows >= 0).nonzero().squeeze(1)
        # Shape: (words, dim)
        totals = self.totals.new_full((len(words), self.dim), self.neutral)
        totals.index_copy_(0, known, self.totals.index_select(0, rows[known]))
        totals.scatter_reduce_(
            0, owners[:, None].expand_as(vectors), vectors.float(), self.reduction
        )
        counts = owners.bincount(minlength=len(words)).float()
        return totals, counts.index_add_(0, known, self.counts[rows[known]])

    def _finish(self, totals: Tensor, counts: Tensor) -> Tensor:
        return totals / counts.unsqueeze(1) if self.pooling == "mean" else totals

    def _store(self, words: list[int], totals: Tensor, counts: Tensor) -> None:
        for word in words:
            if len(self) < self.capacity:
                self.rows.setdefault(word, len(self))
        if len(self) > len(self.counts):
            extra = min(2 * len(self), self.capacity) - len(self.counts)
            self.totals = nn.functional.pad(self.totals, (0, 0, 0, extra))
            self.counts = nn.functional.pad(self.counts, (0, extra))
        rows = torch.tensor([self.rows.get(word, -1) for word in words], device=totals.device)
        kept = rows >= 0
        self.totals[rows[kept]], self.counts[rows[kept]] = totals[kept], counts[kept]

    def _save_to_state_dict(self, destination: Any, prefix: str, keep_vars: bool) -> None:
        destination[prefix + "keys"] = torch.tensor(list(self.rows), dtype=torch.long)
        destination[prefix + "totals"] = self.totals[: len(self)].clone()
        destination[prefix + "counts"] = self.counts[: len(self)].clone()

    def _load_from_state_dict(self, state_dict: Any, prefix: str, *bookkeeping: Any) -> None:
        _metadata, _strict, missing_keys, _unexpected_keys, _errors = bookkeeping
        names = [prefix + name for name in ("keys", "totals", "counts")]
        if missing := [name for name in names if name not in state_dict]:
            missing_keys += missing
            return
        keys, self.totals, self.counts = (state_dict[name].clone() for name in names)
        self.rows = {key: row for row, key in enumerate(keys.tolist())}


def forget_rare_words(model: nn.Module) -> int:
    """In every memory of a model. Gives the number forgotten."""
    return sum(each.forget_rare_words() for each in model.modules() if isinstance(each, WordMemory))
