import random
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from math import ceil
from typing import List

from allennlp.data import Instance
from allennlp.data.samplers import BatchSampler
from more_itertools import split_into

from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.workers import from_every_worker

#: This includes padding. A longer sentence has a batch to itself.
_MAX_WORDS_IN_BATCH = 4096
_MIN_BATCH_SIZE = 8


def batch_by_length(lengths: Sequence[float], max_size: int = 128) -> list[list[int]]:
    """Positions in `lengths`, in batches of at most `max_size` that need little padding."""
    batches: list[list[int]] = []
    for i in sorted(range(len(lengths)), key=lengths.__getitem__):
        if not batches or len(batches[-1]) >= min(
            max_size, _MAX_WORDS_IN_BATCH // max(lengths[i], 1)
        ):
            batches.append([])
        batches[-1].append(i)
    return batches


@BatchSampler.register("astral_by_length")
class ByLengthSampler(BatchSampler):
    """Registered as `astral_by_length`: batches of sentences of similar length.

    A small corpus would give too few updates to learn from. So an epoch has at least `min_batches`:
    first the batches shrink, then the corpus is gone through more than once.
    """

    def __init__(self, batch_size: int, min_batches: int = 0, shuffle: bool = True) -> None:
        if batch_size < 1:
            raise AstralError(f"batch_size must be at least 1, not {batch_size}")
        self.batch_size, self.min_batches, self.shuffle = batch_size, min_batches, shuffle
        self._agreed_counts: dict[int, int] = {}

    def get_batch_indices(self, instances: Sequence[Instance]) -> Iterable[List[int]]:
        return islice(self._passes(instances), self.get_num_batches(instances))

    def _passes(self, instances: Sequence[Instance]) -> Iterator[List[int]]:
        lengths = [len(instance["tokens"]) for instance in instances]
        sizes, _ = self._plan(lengths)
        while sizes:
            # Noise changes a sentence's batch from one epoch to the next.
            noisy = [n * random.uniform(0.9, 1.1) for n in lengths] if self.shuffle else lengths
            batches = list(split_into(sorted(range(len(lengths)), key=noisy.__getitem__), sizes))
            if self.shuffle:
                random.shuffle(batches)
            yield from batches

    def get_num_batches(self, instances: Sequence[Instance]) -> int:
        sizes, passes = self._plan([len(instance["tokens"]) for instance in instances])
        count = len(sizes) * passes
        # Distributed workers must take the same number of steps, or their learning rates differ.
        if self.shuffle and count not in self._agreed_counts:
            self._agreed_counts[count] = max(from_every_worker(count))
        return self._agreed_counts.get(count, count)

    def get_batch_size(self) -> int:
        return self.batch_size

    def _plan(self, lengths: Sequence[int]) -> tuple[list[int], int]:
        """The size of each batch from the shortest sentences up, and how many passes to make."""
        enough = len(lengths) // self.min_batches if self.min_batches else self.batch_size
        batches = batch_by_length(lengths, min(self.batch_size, max(enough, _MIN_BATCH_SIZE)))
        return list(map(len, batches)), max(1, ceil(self.min_batches / max(len(batches), 1)))
