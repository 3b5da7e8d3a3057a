"""A student's training batches: whole sections of text, with their names and case varied."""

import random
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import groupby, islice
from math import ceil
from typing import Any

import numpy as np
import torch
from allennlp.data import DataLoader, Instance
from allennlp.data.data_loaders import MultiProcessDataLoader, TensorDict
from allennlp.nn.util import move_to_device
from more_itertools import distribute, flatten, split_into

from astral_allennlp.errors import AstralError
from astral_allennlp.plugin.passage import Passage
from astral_allennlp.plugin.workers import from_every_worker
from astral_allennlp.tagging.sections import split_into_sections

_Section = Sequence[Instance]


@DataLoader.register("astral_sections")
class SectionLoader(MultiProcessDataLoader):
    """Registered as `astral_sections`: batches of about `batch_words`, for `astral_student`.

    The student reads a section of a document at once, so a batch holds whole sections. An epoch
    has at least `min_batches`: a small corpus is gone through more than once.

    Args:
        name_swaps: The share of names that are replaced by another of the same type and length,
            so that the student learns from context what it cannot know by heart.
        lower_case: The share of sections that are read in lower case.
    """

    def __init__(
        self,
        batch_words: int = 1000,
        min_batches: int = 0,
        name_swaps: float = 0.0,
        lower_case: float = 0.0,
        **kwargs: Any,
    ) -> None:
        if batch_words < 1:
            raise AstralError(f"batch_words must be at least 1, not {batch_words}")
        super().__init__(**kwargs | {"batch_size": 1})
        self.batch_words, self.min_batches = batch_words, min_batches
        self.name_swaps, self.lower_case = name_swaps, lower_case

    def __len__(self) -> int:
        return self._batches_an_epoch

    def __iter__(self) -> Iterator[TensorDict]:
        for sections in islice(self._passes(), len(self)):
            yield move_to_device(self._batch(sections), self.cuda_device or -1)

    def _passes(self) -> Iterator[list[_Section]]:
        while sections := random.sample(self._sections, len(self._sections)):
            yield from map(list, distribute(self._batches_a_pass, sections))

    @cached_property
    def _batches_an_epoch(self) -> int:
        # Distributed workers must take the same number of steps.
        return max(from_every_worker(max(self._batches_a_pass, self.min_batches)))

    @cached_property
    def _batches_a_pass(self) -> int:
        words = sum(len(instance["tokens"]) for instance in flatten(self._sections))
        return min(ceil(words / self.batch_words), len(self._sections))

    @cached_property
    def _sections(self) -> list[_Section]:
        sections: list[_Section] = []
        for _, group in groupby(self.iter_instances(), lambda each: each["metadata"]["passage"]):
            document = list(group)
            lengths = split_into_sections(len(instance["tokens"]) for instance in document)
            sections += split_into(document, map(len, lengths))
        return sections

    @cached_property
    def _names(self) -> dict[tuple[str, int], list[tuple[str, ...]]]:
        """The distinct names, by type and length."""
        names = defaultdict(set)
        for instance in flatten(self._sections):
            words = _words(instance)
            for span in instance["metadata"]["sentence"].spans:
                names[span.label, span.end - span.start].add(words[span.start : span.end])
        return {kind: sorted(found) for kind, found in names.items()}

    def _varied(self, section: _Section) -> Passage:
        sentences = [list(_words(instance)) for instance in section]
        swaps: dict[tuple[str, ...], tuple[str, ...]] = {}
        for words, instance in zip(sentences, section, strict=True):
            for span in instance["metadata"]["sentence"].spans:
                name = tuple(words[span.start : span.end])
                if name not in swaps:
                    others = self._names[span.label, len(name)]
                    swaps[name] = (
                        random.choice(others) if random.random() < self.name_swaps else name
                    )
                words[span.start : span.end] = swaps[name]
        if random.random() < self.lower_case:
            sentences = [[word.lower() for word in words] for words in sentences]
        return Passage(sentences)

    def _batch(self, sections: list[_Section]) -> dict[str, Any]:
        """What AllenNLP would make of the varied sentences' instances, in far less time."""
        passages = list(map(self._varied, sections))
        rows = [
            (passage, number, instance)
            for passage, section in zip(passages, sections, strict=True)
            for number, instance in enumerate(section, 1)
        ]
        length = max(len(instance["tokens"]) for *_, instance in rows)
        handles, numbers, tags = np.zeros((3, len(rows), length), np.int64)
        for row, (passage, number, instance) in enumerate(rows):
            labels = instance["tags"]._indexed_labels
            words = row, slice(len(labels))
            handles[words], numbers[words], tags[words] = passage.handle, number, labels
        indexed = {"passages": torch.from_numpy(handles), "sentences": torch.from_numpy(numbers)}
        return {
            "tokens": dict.fromkeys(self.reader.token_indexers, indexed),
            "tags": torch.from_numpy(tags),
            "metadata": [{**each["metadata"], "passage": passage} for passage, _, each in rows],
        }


def _words(instance: Instance) -> tuple[str, ...]:
    return instance["metadata"]["words"]
